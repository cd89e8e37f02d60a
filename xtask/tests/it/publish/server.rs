//! A real server on a loopback port, for as long as a test needs it.

use std::{
    net::{TcpListener, TcpStream},
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use camino::Utf8Path;

pub struct Server(Child);

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

impl Server {
    /// Returns when the port answers. The server's output goes to `log`.
    pub fn start(command: &mut Command, port: u16, log: &Utf8Path) -> Self {
        let file = std::fs::File::create(log).unwrap();
        let mut server =
            Self(command.stdin(Stdio::null()).stdout(file.try_clone().unwrap()).stderr(file).spawn().unwrap());
        let deadline = Instant::now() + Duration::from_secs(300);
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            let is_starting = server.0.try_wait().unwrap().is_none() && Instant::now() < deadline;
            assert!(is_starting, "{command:?} did not start:\n{}", fs_err::read_to_string(log).unwrap());
            std::thread::sleep(Duration::from_millis(100));
        }
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // It may have ended by itself.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

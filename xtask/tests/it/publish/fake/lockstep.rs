//! Several publishers on one repository, with the test choosing whose request is answered next.

use std::{
    io::{Read, Seek, Write},
    net::{TcpListener, TcpStream},
    process::{Child, Command, Stdio},
    time::Duration,
};

use super::{
    REPO, TOKEN,
    api::{Hosts, Kind, Repository},
    http::Request,
};
use crate::support::Ran;

/// A process with three ports of its own, by which its requests are known.
pub struct Publisher {
    child: Child,
    output: std::fs::File,
    listeners: [TcpListener; 3],
    hosts: Hosts,
    waiting: Option<(TcpStream, Request)>,
}

impl Publisher {
    pub fn start(command: &mut Command, kind: Kind) -> Self {
        let listeners = [(); 3].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        listeners.iter().for_each(|listener| listener.set_nonblocking(true).unwrap());
        let [api, uploads, storage] = listeners.each_ref().map(|port| format!("http://{}", port.local_addr().unwrap()));
        let output = tempfile::tempfile().unwrap();
        command
            .args(["--api-url", &format!("{api}{}", kind.api_path()), "--repo", REPO, "--pace", "0"])
            .env("GITHUB_TOKEN", TOKEN);
        command.stdin(Stdio::null()).stdout(output.try_clone().unwrap()).stderr(output.try_clone().unwrap());
        let child = command.spawn().unwrap();
        Self { child, output, listeners, hosts: Hosts { api, uploads, storage }, waiting: None }
    }

    /// Waits for its next request, and leaves that unanswered. `None` if the process has ended instead.
    pub fn next_request(&mut self) -> Option<&Request> {
        while self.waiting.is_none() && self.child.try_wait().unwrap().is_none() {
            match self.listeners.iter().find_map(|listener| listener.accept().ok()) {
                Some((stream, _)) => {
                    stream.set_nonblocking(false).unwrap();
                    self.waiting = Request::read(&stream).ok().map(|request| (stream, request));
                }
                None => std::thread::sleep(Duration::from_millis(1)),
            }
        }
        self.waiting.as_ref().map(|(_, request)| request)
    }

    /// Answers one request. False if there are no more.
    pub fn step(&mut self, repository: &mut Repository) -> bool {
        self.next_request();
        let Some((mut stream, request)) = self.waiting.take() else { return false };
        // The process may have been killed.
        let _ = stream.write_all(&repository.answer(&request, &self.hosts).to_bytes());
        true
    }

    /// Answers up to `count` requests. False if there were fewer.
    pub fn steps(&mut self, count: usize, repository: &mut Repository) -> bool {
        (0..count).all(|_| self.step(repository))
    }

    /// A request that it has sent can still be answered.
    pub fn kill(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }

    pub fn finish(mut self, repository: &mut Repository) -> Ran {
        while self.step(repository) {}
        let mut said = String::new();
        self.output.rewind().unwrap();
        self.output.read_to_string(&mut said).unwrap();
        let status = self.child.wait().unwrap().code();
        Ran { command: "slipway publish".to_owned(), status, stdout: said, stderr: String::new() }
    }
}

impl Drop for Publisher {
    fn drop(&mut self) {
        // It has ended by itself, unless the test has failed.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

//! A client of the Debug Adapter Protocol, which does to `lldb-dap` what VS Code would.

use std::{
    io::{BufRead, BufReader, Read, Write},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver},
    time::Duration,
};

use serde_json::{Value, json};

pub struct Client {
    adapter: Child,
    incoming: Receiver<Value>,
    /// What has arrived and has not been asked for yet.
    backlog: Vec<Value>,
    sent: u64,
}

impl Client {
    pub fn start() -> Self {
        let mut adapter = Command::new("lldb-dap-19").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(adapter.stdout.take().unwrap());
        let (sender, incoming) = mpsc::channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read(&mut output)).try_for_each(|message| sender.send(message))
        });
        let mut client = Self { adapter, incoming, backlog: Vec::new(), sent: 0 };
        client.ask("initialize", json!({ "adapterID": "lldb-dap", "linesStartAt1": true, "pathFormat": "path" }));
        client
    }

    /// Returns the body of the response.
    pub fn ask(&mut self, command: &str, arguments: Value) -> Value {
        self.sent += 1;
        let seq = self.sent;
        let text = json!({ "type": "request", "seq": seq, "command": command, "arguments": arguments }).to_string();
        write!(self.adapter.stdin.as_ref().unwrap(), "Content-Length: {}\r\n\r\n{text}", text.len()).unwrap();
        let mut response = self.wait(|message| message["request_seq"] == seq);
        assert_eq!(response["success"], true, "{response}\n{:?}", self.backlog);
        response["body"].take()
    }

    pub fn wait(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(at) = self.backlog.iter().position(&wanted) {
                return self.backlog.remove(at);
            }
            match self.incoming.recv_timeout(Duration::from_secs(120)) {
                Ok(message) => self.backlog.push(message),
                Err(error) => panic!("lldb-dap: {error}, after {:#?}", self.backlog),
            }
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.adapter.kill();
        let _ = self.adapter.wait();
    }
}

fn read(output: &mut impl BufRead) -> Option<Value> {
    let header: Vec<String> =
        output.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = header.iter().find_map(|line| line.strip_prefix("Content-Length: "))?.parse().ok()?;
    serde_json::from_reader(output.take(length)).ok()
}

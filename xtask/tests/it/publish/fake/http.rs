//! Just enough HTTP/1.1 to cut a connection at a chosen moment, and to take a body of any size.

use std::{
    collections::BTreeMap,
    io::{self, BufRead, BufReader, Read, Write},
    net::TcpStream,
};

use reqwest::Url;
use serde_json::Value;
use slipway::unstable::{Hashing, Sha256};

/// Of a larger body, only the size and the digest are kept.
const MAX_KEPT: u64 = 200_000_000;

#[derive(Clone)]
pub struct Blob {
    pub bytes: Vec<u8>,
    pub size: u64,
    pub sha256: Sha256,
}

impl Blob {
    pub fn of(bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = bytes.into();
        Self { size: bytes.len() as u64, sha256: Sha256::of(&bytes), bytes }
    }
}

pub struct Request {
    pub method: String,
    pub url: Url,
    headers: BTreeMap<String, String>,
    pub body: Blob,
}

impl Request {
    pub fn read(stream: &TcpStream) -> io::Result<Self> {
        let mut reader = BufReader::with_capacity(1 << 18, stream);
        let mut lines = (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let first = lines.next().ok_or(io::ErrorKind::UnexpectedEof)?;
        let pair = |line: String| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()));
        let headers: BTreeMap<_, _> = lines.filter_map(pair).collect();
        let words: Vec<&str> = first.split(' ').collect();

        let size = headers.get("content-length").map_or(0, |length| length.parse().unwrap());
        let (mut bytes, mut discard) = (Vec::new(), io::sink());
        let mut hashing = Hashing::<&mut dyn Write>::new(if size <= MAX_KEPT { &mut bytes } else { &mut discard });
        if io::copy(&mut reader.take(size), &mut hashing)? < size {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let sha256 = hashing.finish().1;
        let url = format!("http://{}{}", stream.local_addr()?, words[1]).parse().unwrap();
        Ok(Self { method: words[0].to_owned(), url, headers, body: Blob { bytes, size, sha256 } })
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }

    pub fn query(&self, name: &str) -> Option<String> {
        self.url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body.bytes).unwrap_or_default()
    }
}

pub struct Response {
    pub status: u16,
    headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
}

impl Response {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, headers: Vec::new(), body: body.into() }
    }

    pub fn json(status: u16, body: Value) -> Self {
        Self::new(status, body.to_string()).with("Content-Type", "application/json")
    }

    pub fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.push((name, value.to_string()));
        self
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let headers: String = self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let (status, length) = (self.status, self.body.len());
        let head = format!("HTTP/1.1 {status} -\r\n{headers}Content-Length: {length}\r\nConnection: close\r\n\r\n");
        [head.as_bytes(), &self.body].concat()
    }
}

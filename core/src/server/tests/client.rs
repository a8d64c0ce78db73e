//! A blocking client that sends URLs and headers exactly as it is given them.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

/// Long enough for a loaded machine. Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub const UPGRADE: [(&str, &str); 4] = [
    ("Connection", "Upgrade"),
    ("Upgrade", "websocket"),
    ("Sec-WebSocket-Version", "13"),
    ("Sec-WebSocket-Key", "dGhlIHNhbXBsZSBub25jZQ=="),
];

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    head: String,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        let mut fields = self.head.lines().filter_map(|line| line.split_once(": "));
        fields.find(|(field, _)| field.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }
}

fn split(url: &str) -> (&str, &str) {
    let rest = url.strip_prefix("http://").unwrap();
    rest.split_at(rest.find('/').unwrap_or(rest.len()))
}

pub fn connect(url: &str) -> TcpStream {
    let stream = TcpStream::connect(split(url).0).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream
}

pub fn is_listening(url: &str) -> bool {
    TcpStream::connect(split(url).0).is_ok()
}

pub fn get(url: &str) -> Reply {
    request("GET", url, &[])
}

pub fn request(method: &str, url: &str, headers: &[(&str, &str)]) -> Reply {
    let mut stream = connect(url);
    let mut reply = begin(&mut stream, method, url, headers);
    if method != "HEAD" {
        reply.body = vec![0; reply.header("content-length").map_or(0, |n| n.parse().unwrap())];
        stream.read_exact(&mut reply.body).unwrap();
    }
    reply
}

/// Sends a request, and reads the reply up to its body.
pub fn begin(stream: &mut TcpStream, method: &str, url: &str, headers: &[(&str, &str)]) -> Reply {
    let (authority, path) = split(url);
    let host = [("Host", authority)].into_iter().filter(|_| !headers.iter().any(|h| h.0 == "Host"));
    let fields = host.chain(headers.iter().copied());
    let fields: String = fields.map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    stream.write_all(format!("{method} {path} HTTP/1.1\r\n{fields}\r\n").as_bytes()).unwrap();
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        let mut byte = [0];
        stream.read_exact(&mut byte).unwrap();
        head.extend(byte);
    }
    let head = String::from_utf8(head).unwrap();
    Reply { status: head[9..12].parse().unwrap(), head, body: Vec::new() }
}

/// Waits for the server to close `stream`.
pub fn assert_closed(stream: &mut TcpStream) {
    if let Err(error) = stream.read_to_end(&mut Vec::new()) {
        assert_eq!(error.kind(), std::io::ErrorKind::ConnectionReset);
    }
}

pub struct Socket(pub WebSocket<TcpStream>);

impl Socket {
    pub fn open(url: &str) -> Self {
        Self(tungstenite::client(url.replacen("http", "ws", 1), connect(url)).unwrap().0)
    }

    pub fn send(&mut self, text: impl ToString) {
        self.0.send(Message::text(text.to_string())).unwrap();
    }

    pub fn text(&mut self) -> String {
        self.0.read().unwrap().into_text().unwrap().to_string()
    }

    pub fn json(&mut self) -> serde_json::Value {
        serde_json::from_str(&self.text()).unwrap()
    }

    pub fn assert_closed(&mut self) {
        assert_closed(self.0.get_mut());
    }
}

pub fn until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE, "the condition never held");
        std::thread::yield_now();
    }
}

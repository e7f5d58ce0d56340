//! A local hub that misbehaves as it is told to.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

/// How one request is answered.
#[derive(Clone, Copy)]
pub enum Reply {
    Honest,
    Redirect,
    /// Closes the connection after this many bytes of the body.
    Drop(usize),
    /// Keeps the connection open and silent after this many.
    Stall(usize),
    IgnoreRange,
    WrongBytes,
    SignInPage,
    Status(u16),
}

pub struct Server {
    pub address: String,
    /// The path and first byte of each request.
    pub requests: Arc<Mutex<Vec<(String, usize)>>>,
}

/// The content of every file.
pub fn content() -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(3);
    (0..1_000_000).map(|_| random.u8(..)).collect()
}

impl Server {
    /// Gives these replies in turn, and then honest ones.
    pub fn start(replies: &[Reply]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { address: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let (requests, replies) = (server.requests.clone(), replies.to_vec());
        std::thread::spawn(move || {
            let mut stalled = Vec::new();
            for (number, stream) in listener.incoming().enumerate() {
                let mut stream = stream.unwrap();
                let (path, start) = read_request(&stream);
                requests.lock().unwrap().push((path, start));
                let reply = replies.get(number).copied().unwrap_or(Reply::Honest);
                let _ = stream.write_all(&response(reply, start));
                stalled.extend(matches!(reply, Reply::Stall(_)).then_some(stream));
            }
        });
        server
    }

    pub fn starts(&self) -> Vec<usize> {
        self.requests.lock().unwrap().iter().map(|(_, start)| *start).collect()
    }
}

fn read_request(stream: &TcpStream) -> (String, usize) {
    let lines: Vec<_> =
        BufReader::new(stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let start = lines
        .iter()
        .find_map(|line| line.to_lowercase().strip_prefix("range: bytes=")?.trim_end_matches('-').parse().ok());
    (lines[0].split(' ').nth(1).unwrap().into(), start.unwrap_or(0))
}

fn response(reply: Reply, start: usize) -> Vec<u8> {
    let whole = content();
    let (head, mut body) = match reply {
        Reply::Redirect => ("302 Found\r\nLocation: /elsewhere".into(), Vec::new()),
        Reply::Status(status) => (format!("{status} No\r\nRetry-After: 0"), b"no".to_vec()),
        Reply::SignInPage => ("200 OK\r\nContent-Type: text/html".into(), b"<html>Sign in</html>".to_vec()),
        _ if start == 0 || matches!(reply, Reply::IgnoreRange) => ("200 OK".into(), whole),
        _ => (format!("206 Part\r\nContent-Range: bytes {start}-999999/1000000"), whole[start..].to_vec()),
    };
    let head = format!("HTTP/1.1 {head}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len());
    match reply {
        Reply::Drop(bytes) | Reply::Stall(bytes) => body.truncate(bytes),
        Reply::WrongBytes => body[5] ^= 1,
        _ => {}
    }
    [head.into_bytes(), body].concat()
}

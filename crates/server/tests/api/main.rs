//! The server over loopback, speaking with the miniature.

mod refusals;
mod speaking;

use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::mpsc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use cosy_server::{Config, Server};
use cosy_studio::Home;
use cosy_studio::models::{MINI, Models};
use cosy_studio::speech::{Cancel, Speaker};
use cosyvoice::{DeviceChoice, Options};
use serde_json::Value;
use ureq::http::{HeaderMap, Request};

const SPEECH: &str = "/v1/audio/speech";

struct Running {
    address: SocketAddr,
    home: Home,
    speaker: &'static Speaker,
    cancel: Cancel,
    thread: Option<JoinHandle<()>>,
    _folder: tempfile::TempDir,
}

struct Answer {
    status: u16,
    headers: HeaderMap,
    body: Vec<u8>,
    /// Whether the body ended as HTTP says it should.
    ending: io::Result<usize>,
}

fn start(config: Config) -> Running {
    let folder = tempfile::tempdir().unwrap();
    let home = Home::at(folder.path());
    let model = Models::new(&home).resolve(Some(MINI)).unwrap();
    let options = Options { device: DeviceChoice::Cpu, threads: Some(1), steps: 2, ..Options::default() };
    let speaker = &*Box::leak(Box::new(Speaker::load(&home, &model, &options).unwrap()));
    let server = Server::bind(Config { address: ([127, 0, 0, 1], 0).into(), ..config }).unwrap();
    let (address, cancel, (ready, is_ready)) = (server.address(), Cancel::default(), mpsc::channel());
    let (own_home, own_cancel) = (home.clone(), cancel.clone());
    let thread =
        thread::spawn(move || server.run(&own_home, speaker, &own_cancel, || ready.send(()).unwrap()).unwrap());
    is_ready.recv().unwrap();
    Running { address, home, speaker, cancel, thread: Some(thread), _folder: folder }
}

impl Running {
    fn ask(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> Answer {
        let agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().new_agent();
        let request = Request::builder().method(method).uri(format!("http://{}{path}", self.address));
        let request = headers.iter().fold(request, |request, &(name, value)| request.header(name, value));
        let response =
            if body.is_empty() { agent.run(request.body(()).unwrap()) } else { agent.run(request.body(body).unwrap()) };
        let ((head, reader), mut body) = (response.unwrap().into_parts(), Vec::new());
        let ending = reader.into_reader().read_to_end(&mut body);
        Answer { status: head.status.as_u16(), headers: head.headers, body, ending }
    }

    fn get(&self, path: &str) -> Value {
        self.ask("GET", path, &[], "").json()
    }

    fn speak(&self, order: &Value) -> Answer {
        self.ask("POST", SPEECH, &[], &order.to_string())
    }

    /// Sends an order and leaves the answer unread.
    fn open(&self, version: &str, order: &Value) -> TcpStream {
        let (mut stream, body) = (TcpStream::connect(self.address).unwrap(), order.to_string());
        let head = format!("POST {SPEECH} HTTP/{version}\r\nHost: localhost\r\nContent-Length: {}", body.len());
        stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).unwrap();
        stream
    }

    #[track_caller]
    fn wait_for(&self, requests: usize, speaking: usize) {
        let started = Instant::now();
        while self.get("/health") != serde_json::json!({ "status": "ok", "requests": requests, "speaking": speaking }) {
            assert!(started.elapsed() < Duration::from_secs(300), "stuck at {}", self.get("/health"));
            thread::sleep(Duration::from_millis(10));
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.cancel.cancel();
        _ = self.thread.take().map(JoinHandle::join);
    }
}

impl Answer {
    fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    #[track_caller]
    fn audio(self) -> Vec<u8> {
        assert_eq!(self.status, 200, "{}", String::from_utf8_lossy(&self.body));
        self.ending.unwrap();
        self.body
    }

    fn events(&self) -> Vec<Value> {
        let events = std::str::from_utf8(&self.body).unwrap().split_terminator("\n\n");
        events.map(|event| serde_json::from_str(event.strip_prefix("data: ").unwrap()).unwrap()).collect()
    }

    #[track_caller]
    fn refused(&self, status: u16, code: &str) -> Value {
        let error = self.json()["error"].take();
        assert_eq!((self.status, error["code"].as_str()), (status, Some(code)), "{error}");
        assert!(error["message"].is_string() && error["type"].is_string());
        error
    }
}

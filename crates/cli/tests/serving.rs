//! `cosy serve` and `cosy completions`. The API itself is tested in the server's crate.

mod common;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use common::Sandbox;

#[test]
fn serve_prints_its_address_and_takes_its_key_from_the_environment() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&["serve", "--port", "0", "--steps", "1", "--json"]);
    let mut server = command.env("COSY_API_KEY", "secret").spawn().unwrap();
    let line = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let ready: serde_json::Value = serde_json::from_str(&line).unwrap();
    let address = ready["url"].as_str().unwrap().trim_start_matches("http://").trim_end_matches("/v1");
    let answers = ["secret", "guess"].map(|key| {
        let (mut stream, mut answer) = (TcpStream::connect(address)?, String::new());
        write!(stream, "GET /v1/models HTTP/1.0\r\nHost: {address}\r\nAuthorization: Bearer {key}\r\n\r\n")?;
        stream.read_to_string(&mut answer).map(|_| answer)
    });
    server.kill().and_then(|()| server.wait()).unwrap();

    assert!(address.starts_with("127.0.0.1:"));
    let [accepted, refused] = answers.map(Result::unwrap);
    assert!(accepted.starts_with("HTTP/1.0 200") && accepted.contains("\"mini\""), "{accepted}");
    assert!(refused.starts_with("HTTP/1.0 401"), "{refused}");
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(Sandbox::new().run(&["completions", shell]).succeeds().text().contains("allow-origin"), "{shell}");
    }
}

//! What the server's owner chooses.

use std::net::{Ipv4Addr, SocketAddr};

use cosy_studio::voices::DEFAULT_VOICE;
use cosy_studio::{Code, Error};

/// How a [`Server`](crate::Server) listens, and whom it answers.
#[derive(Clone)]
pub struct Config {
    /// Any but a loopback address needs a key.
    pub address: SocketAddr,
    /// What clients must send as their bearer token.
    pub key: Option<String>,
    /// Names besides `localhost` that clients may reach the server by.
    pub hosts: Vec<String>,
    /// The web pages that may call it, each as `https://example.com`.
    pub origins: Vec<String>,
    /// The voice, or voice file, that OpenAI's stock names stand for.
    pub default_voice: String,
    /// How many requests are spoken at once.
    pub parallel: usize,
    /// How many more may wait.
    pub queue: usize,
    /// Is told of each failure on the server's side.
    pub log: fn(&str),
}

impl Default for Config {
    fn default() -> Self {
        Self {
            address: (Ipv4Addr::LOCALHOST, 8880).into(),
            key: None,
            hosts: Vec::new(),
            origins: Vec::new(),
            default_voice: DEFAULT_VOICE.into(),
            parallel: 8,
            queue: 32,
            log: |_| {},
        }
    }
}

impl Config {
    pub(crate) fn is_loopback(&self) -> bool {
        self.address.ip().to_canonical().is_loopback()
    }

    pub(crate) fn check(&self) -> Result<(), StartError> {
        match &self.key {
            None if !self.is_loopback() => Err(StartError::KeyNeeded(self.address)),
            Some(key) if key.is_empty() || !key.bytes().all(|byte| byte.is_ascii_graphic()) => Err(StartError::BadKey),
            _ if self.parallel == 0 => Err(StartError::NoLanes),
            _ => Ok(()),
        }
    }
}

/// Why a server cannot start.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    /// Other computers could connect.
    #[error("other computers can reach {0}, so a key is needed; set COSY_API_KEY to a long secret")]
    KeyNeeded(SocketAddr),
    /// The key could not be sent in a header.
    #[error("the key is empty, or has spaces or characters outside ASCII; choose another")]
    BadKey,
    /// Nothing could ever be spoken.
    #[error("at least one request must be spoken at a time")]
    NoLanes,
    /// The system refused.
    #[error("cannot listen on {address} ({cause}); choose another --port or --host")]
    Listen {
        /// What was asked for.
        address: SocketAddr,
        /// What the system said.
        cause: std::io::Error,
    },
}

impl From<StartError> for Error {
    fn from(error: StartError) -> Self {
        Self::new(if matches!(error, StartError::Listen { .. }) { Code::Io } else { Code::InvalidInput }, error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_goes_without_a_key() {
        let check = |address: &str, key: Option<&str>| {
            Config { address: address.parse().unwrap(), key: key.map(Into::into), ..Config::default() }.check()
        };
        for address in ["127.0.0.1:1", "[::1]:1", "[::ffff:127.0.0.1]:1"] {
            check(address, None).unwrap();
        }
        for address in ["0.0.0.0:1", "[::]:1", "192.0.2.7:1"] {
            assert!(matches!(check(address, None), Err(StartError::KeyNeeded(_))));
            assert!(matches!(check(address, Some("")), Err(StartError::BadKey)));
            check(address, Some("secret")).unwrap();
        }
    }
}

//! Fetching one file over HTTP, through drops and restarts, and proving it by its hash.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};
use ureq::tls::{RootCerts, TlsConfig};

use super::staging::{Meter, size};
use super::{ModelError, RemoteFile};
use crate::{Error, Result};

const POLL: Duration = Duration::from_millis(100);
const NETWORK_TIMEOUT: Duration = Duration::from_secs(30);
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// How many tries in a row may bring nothing new.
const MAX_FRUITLESS_TRIES: u32 = 5;

const TRY_AGAIN: &str = "check the connection and try again, which goes on from where it stopped";
const TRY_LATER: &str = "try again later, or set HF_ENDPOINT to a mirror";
const TRY_ELSEWHERE: &str = "check any proxy, set HF_ENDPOINT to a mirror, or use `cosy model import`";

/// Where Hugging Face is reached, and how patiently.
#[derive(Clone, Debug)]
pub struct Hub {
    /// The address of the hub or a mirror.
    pub endpoint: String,
    /// The wait after a first failure. It doubles with each further one.
    pub first_wait: Duration,
}

/// Why one request ended early.
enum Setback {
    /// No server answered.
    Unreachable(String),
    /// The connection broke or stalled.
    Dropped(String),
    /// An HTTP error, with the wait that the server asks for.
    Status(u16, Option<Duration>),
    /// The answer is not the file, as when a network shows its sign-in page.
    WrongContent,
}

impl Setback {
    fn may_pass(&self, has_received: bool) -> bool {
        match self {
            Self::Unreachable(_) => has_received,
            Self::Dropped(_) => true,
            Self::Status(status, wait) => matches!(status, 408 | 429 | 500..) && *wait <= Some(LONGEST_WAIT),
            Self::WrongContent => false,
        }
    }

    fn into_error(self, url: String) -> Error {
        let (reason, way_out) = match self {
            Self::Unreachable(reason) => (reason, TRY_ELSEWHERE),
            Self::Dropped(reason) => (reason, TRY_AGAIN),
            Self::Status(status @ (408 | 429 | 500..), _) => (format!("the server answered {status}"), TRY_LATER),
            Self::Status(status, _) => (format!("the server answered {status}"), TRY_ELSEWHERE),
            Self::WrongContent => ("what arrived has the wrong size or SHA-256".into(), TRY_ELSEWHERE),
        };
        ModelError::Download { url, reason, way_out }.into()
    }
}

impl Hub {
    /// Hugging Face itself, or the mirror in `HF_ENDPOINT`.
    pub fn from_environment() -> Self {
        let endpoint = std::env::var("HF_ENDPOINT").ok().filter(|endpoint| !endpoint.trim().is_empty());
        Self {
            endpoint: endpoint.unwrap_or_else(|| "https://huggingface.co".into()),
            first_wait: Duration::from_secs(1),
        }
    }

    /// Completes the file at `path`, which may hold its start. On success it is whole and on disk.
    pub(super) fn download(&self, file: &RemoteFile, path: &Path, meter: &mut Meter) -> Result<()> {
        let url = file.url(self.endpoint.trim().trim_end_matches('/'));
        let is_resumed = size(path) > 0;
        let is_whole = self.complete(&url, file, path, meter)?;
        // The damage may lie in what an earlier run left, so one fresh start is worth the time.
        if is_whole || is_resumed && self.complete(&url, file, path, meter)? {
            return Ok(());
        }
        Err(Setback::WrongContent.into_error(url))
    }

    /// Brings the file to its full length, and removes it if its hash is then wrong.
    fn complete(&self, url: &str, file: &RemoteFile, path: &Path, meter: &mut Meter) -> Result<bool> {
        let unwritable = |cause| Error::io("write", path, cause);
        let mut output = File::options().create(true).append(true).open(path).map_err(unwritable)?;
        let (first, mut hasher): (u64, Sha256) = meter.hash(path)?;
        let (mut length, mut fruitless) = (first, 0);
        while length < file.bytes {
            let blocks = request(url, length, file.bytes);
            let setback = loop {
                match blocks.recv_timeout(POLL) {
                    Ok(Ok(block)) => {
                        output.write_all(&block).map_err(unwritable)?;
                        hasher.update(&block);
                        (length, fruitless) = (length + block.len() as u64, 0);
                    }
                    Ok(Err(setback)) => break Some(setback),
                    Err(RecvTimeoutError::Disconnected) => break None,
                    Err(RecvTimeoutError::Timeout) => {}
                }
                meter.reach(length)?;
            };
            if length < file.bytes {
                let setback = setback.unwrap_or_else(|| Setback::Dropped("the connection closed early".into()));
                fruitless += 1;
                if fruitless == MAX_FRUITLESS_TRIES || !setback.may_pass(length > first) {
                    return Err(setback.into_error(url.into()));
                }
                let asked = if let Setback::Status(_, Some(wait)) = setback { wait } else { Duration::ZERO };
                let until = Instant::now() + asked.max(self.first_wait * (1 << (fruitless - 1)));
                while let Some(left) = until.checked_duration_since(Instant::now()) {
                    std::thread::sleep(left.min(POLL));
                    meter.reach(length)?;
                }
            }
        }
        output.sync_all().map_err(unwritable)?;
        drop(output);
        let is_whole = hex::encode(hasher.finalize()) == file.sha256;
        if !is_whole {
            fs::remove_file(path).map_err(unwritable)?;
        }
        Ok(is_whole)
    }
}

type Block = Result<Vec<u8>, Setback>;

/// Yields the bytes from `offset` on. The network is on its own thread, so that a stall never delays a pause.
fn request(url: &str, offset: u64, total: u64) -> Receiver<Block> {
    let (sender, receiver) = mpsc::sync_channel(8);
    let url = url.to_owned();
    std::thread::spawn(move || {
        if let Err(setback) = open(&url, offset, total).and_then(|body| forward(body, &sender)) {
            let _ = sender.send(Err(setback));
        }
    });
    receiver
}

fn open(url: &str, offset: u64, total: u64) -> Result<impl Read + use<>, Setback> {
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, which public, hash-checked files do not need")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut request = ureq::get(url)
        .config()
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .user_agent(concat!("cosy/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
        .timeout_connect(Some(NETWORK_TIMEOUT))
        .timeout_per_read(Some(NETWORK_TIMEOUT))
        .build();
    if offset > 0 {
        request = request.header("Range", format!("bytes={offset}-"));
    }
    let response = request.call().map_err(|error| match &error {
        ureq::Error::Io(cause)
            if matches!(cause.kind(), io::ErrorKind::ConnectionReset | io::ErrorKind::UnexpectedEof) =>
        {
            Setback::Dropped(error.to_string())
        }
        _ => Setback::Unreachable(error.to_string()),
    })?;
    let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok());
    let start = match response.status().as_u16() {
        200 => Some(0),
        206 => header("Content-Range").and_then(|range| range.strip_prefix("bytes ")?.split('-').next()?.parse().ok()),
        status => {
            let wait = header("Retry-After").and_then(|seconds| seconds.parse().ok()).map(Duration::from_secs);
            return Err(Setback::Status(status, wait));
        }
    };
    let is_other_size = response.status() == 200 && response.body().content_length().is_some_and(|size| size != total);
    let is_page = response.body().mime_type() == Some("text/html");
    let start = start.filter(|&start| start <= offset && !is_other_size && !is_page).ok_or(Setback::WrongContent)?;
    let mut body = response.into_body().into_reader();
    // A server that ignores Range sends again what is already on disk.
    io::copy(&mut body.by_ref().take(offset - start), &mut io::sink()).map_err(dropped)?;
    Ok(body.take(total - offset))
}

fn forward(mut body: impl Read, sender: &SyncSender<Block>) -> Result<(), Setback> {
    const BLOCK_BYTES: u64 = 1 << 18;
    loop {
        let mut block = Vec::with_capacity(BLOCK_BYTES as usize);
        let outcome = body.by_ref().take(BLOCK_BYTES).read_to_end(&mut block);
        let is_over = block.is_empty() || sender.send(Ok(block)).is_err();
        outcome.map_err(dropped)?;
        if is_over {
            return Ok(());
        }
    }
}

fn dropped(cause: io::Error) -> Setback {
    Setback::Dropped(cause.to_string())
}

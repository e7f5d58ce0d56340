//! From the speaking thread to the client.
//!
//! The status waits for the first audio, so an early failure is an ordinary error. After that, a body ends properly
//! only if the whole text was spoken: anything else breaks the connection, which every HTTP client reports.

use std::io::{self, Write};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use cosy_audio::Format;
use cosy_studio::speech::Cancel;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::failure::Failure;
use crate::order::{Framing, Order};
use crate::queue::Place;

/// The header that tells a client how to repeat a take.
pub const SEED: &str = "x-cosy-seed";
/// A client that reads nothing for this long loses its place.
const MOST_STALL: Duration = Duration::from_secs(300);
const PIECE_BYTES: usize = 64 << 10;

pub struct Usage {
    pub input_tokens: usize,
    pub output_tokens: usize,
}

enum News {
    Audio(Vec<u8>),
    End(Result<Usage, Failure>),
}

/// The speaking thread's end. It never blocks, so a slow reader holds nobody else up.
pub struct Outlet {
    news: mpsc::UnboundedSender<News>,
    cancel: Cancel,
}

/// The client's end. Dropping it cancels the work.
pub struct Reply {
    news: mpsc::UnboundedReceiver<News>,
    cancel: Cancel,
    framing: Framing,
    format: Format,
    seed: u64,
    _place: Place,
}

enum Piece {
    Bytes(Bytes),
    Complete,
}

pub fn open(order: &Order, place: Place) -> (Outlet, Reply) {
    let ((sender, news), cancel) = (mpsc::unbounded_channel(), Cancel::default());
    let Order { framing, format, seed, .. } = *order;
    (Outlet { news: sender, cancel: cancel.clone() }, Reply { news, cancel, framing, format, seed, _place: place })
}

impl Outlet {
    /// Cancelled once nobody is listening.
    pub fn cancel(&self) -> &Cancel {
        &self.cancel
    }

    pub fn send(&self, audio: Vec<u8>) {
        if !audio.is_empty() {
            _ = self.news.send(News::Audio(audio));
        }
    }

    pub fn close(self, outcome: Result<Usage, Failure>) {
        _ = self.news.send(News::End(outcome));
    }
}

impl Write for &Outlet {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.send(bytes.into());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Reply {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

impl Reply {
    pub async fn begin(mut self) -> Result<Response, Failure> {
        let first = match self.next().await {
            News::Audio(audio) => audio,
            News::End(outcome) => return Err(outcome.err().unwrap_or_else(Failure::internal)),
        };
        let kind = if self.framing == Framing::Events { "text/event-stream" } else { self.format.mime_type() };
        let length = (self.framing == Framing::Whole).then_some([(header::CONTENT_LENGTH, first.len())]);
        let headers = [(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "no-store")];
        let seed = [(SEED, self.seed)];
        let (sender, pieces) = mpsc::channel(1);
        tokio::spawn(async move {
            tokio::select! {
                _ = self.relay(first, &sender) => {}
                () = sender.closed() => {}
            }
        });
        Ok((headers, seed, length, body(pieces)).into_response())
    }

    async fn next(&mut self) -> News {
        self.news.recv().await.unwrap_or_else(|| News::End(Err(Failure::internal())))
    }

    /// A task of its own, since a body is not polled while its client is not reading.
    async fn relay(&mut self, first: Vec<u8>, pieces: &mpsc::Sender<Piece>) -> Option<()> {
        let send = |piece| async move { pieces.send_timeout(piece, MOST_STALL).await.ok() };
        let (mut news, has_events) = (News::Audio(first), self.framing == Framing::Events);
        let outcome = loop {
            let audio = match news {
                News::Audio(audio) => audio,
                News::End(outcome) => break outcome,
            };
            for part in audio.chunks(PIECE_BYTES) {
                let delta = || json!({ "type": "speech.audio.delta", "audio": BASE64_STANDARD.encode(part) });
                send(if has_events { event(&delta()) } else { Piece::Bytes(Bytes::copy_from_slice(part)) }).await?;
            }
            news = self.next().await;
        };
        if has_events {
            send(event(&last_event(&outcome))).await?;
        }
        send(outcome.ok().map(|_| Piece::Complete)?).await
    }
}

fn event(data: &Value) -> Piece {
    Piece::Bytes(format!("data: {data}\n\n").into())
}

fn last_event(outcome: &Result<Usage, Failure>) -> Value {
    match outcome {
        Ok(Usage { input_tokens, output_tokens }) => json!({
            "type": "speech.audio.done",
            "usage": {
                "input_tokens": input_tokens,
                "output_tokens": output_tokens,
                "total_tokens": input_tokens + output_tokens,
            },
        }),
        Err(failure) => json!({ "type": "error", "error": failure.to_json()["error"] }),
    }
}

/// Ends in an error unless it is told that it is complete.
fn body(pieces: mpsc::Receiver<Piece>) -> Body {
    Body::from_stream(futures_util::stream::unfold(pieces, |mut pieces| async move {
        match pieces.recv().await {
            Some(Piece::Bytes(bytes)) => Some((Ok(bytes), pieces)),
            Some(Piece::Complete) => None,
            None => {
                // Lets the connection send what it holds, which may be the reason.
                tokio::task::yield_now().await;
                Some((Err(Failure::internal()), pieces))
            }
        }
    }))
}

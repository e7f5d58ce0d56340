//! OpenAI's speech API, answered by a local model.
//!
//! A request passes the `guard`, is read into an `order`, waits in the `queue`, and is spoken by studio's render path
//! on a thread of its own while its `reply` is sent.

mod config;
mod failure;
mod guard;
mod order;
mod queue;
mod reply;
mod routes;
mod speech;
mod voices;

use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use axum::serve::ListenerExt;
use cosy_studio::models::Model;
use cosy_studio::speech::{Cancel, Planner, SharedSpeaker, Speaker};
use cosy_studio::{Home, Result};

pub use config::{Config, StartError};
use queue::Queue;
use voices::Voices;

const CANCEL_POLL: Duration = Duration::from_millis(25);

/// A server that has its address. Connections wait until it [runs](Self::run).
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    config: Config,
}

/// What all requests share.
struct Service {
    config: Config,
    home: Home,
    model: Model,
    speaker: SharedSpeaker<'static>,
    voices: Voices,
    queue: Queue,
}

impl Server {
    /// Takes the address, so that a mistake shows before a model is loaded.
    pub fn bind(config: Config) -> Result<Self, StartError> {
        config.check()?;
        let failed = |cause| StartError::Listen { address: config.address, cause };
        let listener = TcpListener::bind(config.address).map_err(failed)?;
        listener.set_nonblocking(true).map_err(failed)?;
        Ok(Self { address: listener.local_addr().map_err(failed)?, listener, config })
    }

    /// Where it listens, with the port that the system chose if none was given.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Prepares the default voice, calls `ready`, and answers requests until `cancel` breaks off all that are open.
    pub fn run(self, home: &Home, speaker: &'static Speaker, cancel: &Cancel, ready: impl FnOnce()) -> Result<()> {
        let Self { listener, address, config } = self;
        let model = speaker.model().clone();
        let voices = Voices::new(home, &model, &config.default_voice);
        speaker.prepare(&*voices.load(None)?, cancel)?;
        Planner::new(home, &model)?;
        let queue = Queue::new(config.parallel, config.queue);
        let speaker = SharedSpeaker::new(speaker, config.parallel);
        let router = routes::router(Arc::new(Service { config, home: home.clone(), model, speaker, voices, queue }));

        let failed = |cause| StartError::Listen { address, cause };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?;
        let served = runtime.block_on(async {
            // Otherwise the first audio may wait for the headers to be acknowledged.
            let listener = tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| _ = stream.set_nodelay(true));
            ready();
            tokio::select! {
                served = axum::serve(listener, router).into_future() => served,
                () = cancelled(cancel) => Ok(()),
            }
        });
        Ok(served.map_err(failed)?)
    }
}

async fn cancelled(cancel: &Cancel) {
    while !cancel.is_cancelled() {
        tokio::time::sleep(CANCEL_POLL).await;
    }
}

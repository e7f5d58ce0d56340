//! What the window can ask for. Each command hands its arguments to the session and nothing more.

pub mod playback;
pub mod projects;
pub mod settings;
pub mod speech;
pub mod voices;

use cosy_studio::session::{Failure, FailureCode, Session};
use serde::Serialize;
use tauri::ipc::Channel;
use tauri::{AppHandle, Manager};

pub type Reply<T = ()> = Result<T, Failure>;

/// Runs blocking work on tokio's pool for it, so that neither the window nor another command waits.
async fn work<T: Send + 'static>(
    app: AppHandle,
    job: impl FnOnce(&Session) -> cosy_studio::Result<T> + Send + 'static,
) -> Reply<T> {
    Ok(answer(app, job).await??)
}

/// [`work`] that has no error of its own.
async fn answer<T: Send + 'static>(app: AppHandle, job: impl FnOnce(&Session) -> T + Send + 'static) -> Reply<T> {
    tauri::async_runtime::spawn_blocking(move || job(&app.state::<Session>())).await.map_err(unexpected)
}

/// Sends progress to the window. Work goes on if the window no longer listens.
fn reporter<T: Serialize>(channel: Channel<T>) -> impl FnMut(T) {
    move |news| drop(channel.send(news))
}

pub fn unexpected(cause: impl std::fmt::Display) -> Failure {
    Failure { code: FailureCode::Other, message: cause.to_string() }
}

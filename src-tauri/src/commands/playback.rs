//! The one sound output.

use cosy_studio::session::Playback;
use tauri::AppHandle;

use super::{Reply, answer, work};

#[tauri::command]
#[specta::specta]
pub async fn playback(app: AppHandle) -> Reply<Playback> {
    work(app, |session| session.deck.playback()).await
}

#[tauri::command]
#[specta::specta]
pub async fn set_paused(app: AppHandle, paused: bool) -> Reply {
    answer(app, move |session| session.deck.set_paused(paused)).await
}

#[tauri::command]
#[specta::specta]
pub async fn seek(app: AppHandle, seconds: f64) -> Reply {
    answer(app, move |session| session.deck.seek(seconds)).await
}

#[tauri::command]
#[specta::specta]
pub async fn stop_playing(app: AppHandle) -> Reply {
    answer(app, |session| session.deck.stop()).await
}

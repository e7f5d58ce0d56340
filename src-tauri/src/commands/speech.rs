//! The Speak screen and its takes.

use std::path::PathBuf;

use cosy_studio::session::TakeProgress;
use cosy_studio::takes::{SpeechRequest, Take};
use tauri::AppHandle;
use tauri::ipc::Channel;

use super::{Reply, answer, reporter, work};

#[tauri::command]
#[specta::specta]
pub async fn prepare_voice(app: AppHandle, name: String) -> Reply {
    work(app, move |session| session.prepare_voice(&name)).await
}

#[tauri::command]
#[specta::specta]
pub async fn preview(app: AppHandle, request: SpeechRequest) -> Reply<Vec<String>> {
    work(app, move |session| session.preview(&request)).await
}

#[tauri::command]
#[specta::specta]
pub async fn speak(app: AppHandle, request: SpeechRequest, progress: Channel<TakeProgress>) -> Reply<Take> {
    work(app, move |session| session.speak(request, &mut reporter(progress))).await
}

#[tauri::command]
#[specta::specta]
pub async fn convert(
    app: AppHandle,
    recording: PathBuf,
    voice: String,
    progress: Channel<TakeProgress>,
) -> Reply<Take> {
    work(app, move |session| session.convert(&recording, voice, &mut reporter(progress))).await
}

#[tauri::command]
#[specta::specta]
pub async fn stop_speaking(app: AppHandle) -> Reply {
    answer(app, |session| session.stop_speaking()).await
}

#[tauri::command]
#[specta::specta]
pub async fn takes(app: AppHandle) -> Reply<Vec<Take>> {
    answer(app, |session| session.takes.list()).await
}

#[tauri::command]
#[specta::specta]
pub async fn play_take(app: AppHandle, id: String, from: f64) -> Reply {
    work(app, move |session| session.play_take(&id, from)).await
}

#[tauri::command]
#[specta::specta]
pub async fn export_take(app: AppHandle, id: String, path: PathBuf) -> Reply<PathBuf> {
    work(app, move |session| session.takes.export(&id, &path)).await
}

#[tauri::command]
#[specta::specta]
pub async fn remove_take(app: AppHandle, id: String) -> Reply {
    work(app, move |session| session.takes.remove(&id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn restore_take(app: AppHandle, id: String) -> Reply {
    work(app, move |session| session.takes.restore(&id)).await
}

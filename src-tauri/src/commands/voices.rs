//! The library of voices, and adding to it.

use std::path::PathBuf;

use cosy_studio::session::{ClipDraft, Failure, InputLevel, VoiceSummary};
use tauri::AppHandle;

use super::{Reply, answer, work};

#[tauri::command]
#[specta::specta]
pub async fn voices(app: AppHandle) -> Reply<Vec<VoiceSummary>> {
    work(app, |session| session.list_voices()).await
}

#[tauri::command]
#[specta::specta]
pub async fn play_voice(app: AppHandle, name: String) -> Reply {
    work(app, move |session| session.play_voice(&name)).await
}

#[tauri::command]
#[specta::specta]
pub async fn edit_voice(app: AppHandle, name: String, new_name: String, transcript: String) -> Reply<String> {
    work(app, move |session| session.edit_voice(&name, &new_name, &transcript)).await
}

#[tauri::command]
#[specta::specta]
pub async fn remove_voice(app: AppHandle, name: String) -> Reply {
    work(app, move |session| session.voices.remove(&name)).await
}

#[tauri::command]
#[specta::specta]
pub async fn restore_voice(app: AppHandle, name: String) -> Reply {
    work(app, move |session| session.voices.restore(&name).map(drop)).await
}

#[tauri::command]
#[specta::specta]
pub async fn import_voice(app: AppHandle, path: PathBuf) -> Reply<String> {
    work(app, move |session| Ok(session.voices.import(&path, None, false)?.name)).await
}

#[tauri::command]
#[specta::specta]
pub async fn export_voice(app: AppHandle, name: String, path: PathBuf) -> Reply {
    work(app, move |session| session.voices.export(&name, &path)).await
}

#[tauri::command]
#[specta::specta]
pub async fn open_clip(app: AppHandle, path: PathBuf) -> Reply<ClipDraft> {
    work(app, move |session| session.cloning.open(&path)).await
}

#[tauri::command]
#[specta::specta]
pub async fn start_recording(app: AppHandle) -> Reply {
    work(app, |session| session.cloning.start_recording()).await.map_err(Failure::while_recording)
}

#[tauri::command]
#[specta::specta]
pub async fn recording_level(app: AppHandle) -> Reply<InputLevel> {
    work(app, |session| session.cloning.level()).await.map_err(Failure::while_recording)
}

#[tauri::command]
#[specta::specta]
pub async fn finish_recording(app: AppHandle, sentence: String) -> Reply<ClipDraft> {
    work(app, move |session| session.cloning.finish_recording(sentence)).await.map_err(Failure::while_recording)
}

#[tauri::command]
#[specta::specta]
pub async fn trim_clip(app: AppHandle, start: f64, end: f64) -> Reply<ClipDraft> {
    work(app, move |session| session.cloning.trim(start, end)).await
}

#[tauri::command]
#[specta::specta]
pub async fn play_clip(app: AppHandle) -> Reply {
    work(app, |session| session.play_draft()).await
}

#[tauri::command]
#[specta::specta]
pub async fn save_voice(app: AppHandle, name: String, transcript: String) -> Reply<String> {
    work(app, move |session| session.save_voice(&name, &transcript)).await
}

#[tauri::command]
#[specta::specta]
pub async fn discard_clip(app: AppHandle) -> Reply {
    answer(app, |session| session.cloning.discard()).await
}

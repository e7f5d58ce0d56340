//! Preferences, models, devices and the pronunciation dictionary.

use cosy_studio::preferences::Preferences;
use cosy_studio::session::{ModelSummary, SoundDevices};
use cosy_studio::{Settings, dictionary as words};
use serde::Serialize;
use tauri::AppHandle;
use tauri::ipc::Channel;

use super::{Reply, answer, reporter, work};

/// One entry of the dictionary.
#[derive(Serialize, specta::Type)]
pub struct Pronunciation {
    word: String,
    pronunciation: String,
}

#[tauri::command]
#[specta::specta]
pub async fn preferences(app: AppHandle) -> Reply<Preferences> {
    work(app, |session| Preferences::load(&session.home)).await
}

#[tauri::command]
#[specta::specta]
pub async fn save_preferences(app: AppHandle, preferences: Preferences) -> Reply {
    work(app, move |session| preferences.save(&session.home)).await
}

#[tauri::command]
#[specta::specta]
pub async fn models(app: AppHandle) -> Reply<Vec<ModelSummary>> {
    work(app, |session| session.list_models()).await
}

#[tauri::command]
#[specta::specta]
pub async fn load_model(app: AppHandle) -> Reply<String> {
    work(app, |session| session.load_model()).await
}

#[tauri::command]
#[specta::specta]
pub async fn use_model(app: AppHandle, name_or_path: String) -> Reply {
    work(app, move |session| session.models.set_default(&name_or_path)).await
}

#[tauri::command]
#[specta::specta]
pub async fn download_model(app: AppHandle, name: String, progress: Channel<f64>) -> Reply {
    work(app, move |session| session.download_model(&name, &mut reporter(progress))).await
}

#[tauri::command]
#[specta::specta]
pub async fn pause_download(app: AppHandle, name: String) -> Reply {
    answer(app, move |session| session.pause_download(&name)).await
}

#[tauri::command]
#[specta::specta]
pub async fn remove_model(app: AppHandle, name: String) -> Reply {
    work(app, move |session| session.remove_model(&name)).await
}

#[tauri::command]
#[specta::specta]
pub async fn chosen_device(app: AppHandle) -> Reply<Option<String>> {
    work(app, |session| Ok(Settings::load(&session.home)?.device)).await
}

#[tauri::command]
#[specta::specta]
pub async fn choose_device(app: AppHandle, device: String) -> Reply {
    work(app, move |session| Settings::update(&session.home, |saved| saved.device = Some(device)).map(drop)).await
}

#[tauri::command]
#[specta::specta]
pub async fn examine(app: AppHandle) -> Reply<String> {
    work(app, |session| session.examine()).await
}

#[tauri::command]
#[specta::specta]
pub async fn device_notices() -> Vec<String> {
    cosy_studio::doctor::take_notices()
}

#[tauri::command]
#[specta::specta]
pub async fn sound_devices(app: AppHandle) -> Reply<SoundDevices> {
    work(app, |session| session.sound_devices()).await
}

#[tauri::command]
#[specta::specta]
pub async fn choose_sound_devices(app: AppHandle, output: Option<String>, input: Option<String>) -> Reply {
    work(app, move |session| {
        Settings::update(&session.home, |saved| (saved.audio_output, saved.audio_input) = (output, input)).map(drop)
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn dictionary(app: AppHandle) -> Reply<Vec<Pronunciation>> {
    let entries = work(app, |session| words::entries(&session.home)).await?;
    Ok(entries
        .into_iter()
        .map(|entry| Pronunciation { word: entry.word, pronunciation: entry.pronunciation })
        .collect())
}

#[tauri::command]
#[specta::specta]
pub async fn set_pronunciation(app: AppHandle, word: String, pronunciation: String) -> Reply {
    work(app, move |session| words::set(&session.home, &word, &pronunciation)).await
}

#[tauri::command]
#[specta::specta]
pub async fn remove_pronunciation(app: AppHandle, word: String) -> Reply {
    work(app, move |session| words::remove(&session.home, &word)).await
}

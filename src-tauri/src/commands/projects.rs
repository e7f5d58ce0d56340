//! Projects and their lines. A change answers with the whole project as it now stands.

use std::path::PathBuf;

use cosy_studio::projects::{LineEdit, ProjectExport, ProjectExported, ProjectSettings, ProjectSummary, ProjectView};
use cosy_studio::session::ProjectProgress;
use tauri::AppHandle;
use tauri::ipc::Channel;

use super::{Reply, answer, reporter, unexpected, work};

#[tauri::command]
#[specta::specta]
pub async fn projects(app: AppHandle) -> Reply<Vec<ProjectSummary>> {
    answer(app, |session| session.projects.list()).await
}

#[tauri::command]
#[specta::specta]
pub async fn import_project(app: AppHandle, path: PathBuf) -> Reply<ProjectView> {
    work(app, move |session| session.projects.import(&path)).await
}

#[tauri::command]
#[specta::specta]
pub async fn paste_project(app: AppHandle, title: String, text: String) -> Reply<ProjectView> {
    work(app, move |session| session.projects.paste(&title, &text)).await
}

#[tauri::command]
#[specta::specta]
pub async fn open_project(app: AppHandle, id: String) -> Reply<ProjectView> {
    work(app, move |session| session.projects.open(&id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn remove_project(app: AppHandle, id: String) -> Reply {
    work(app, move |session| session.projects.remove(&id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn restore_project(app: AppHandle, id: String) -> Reply {
    work(app, move |session| session.projects.restore(&id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn configure_project(app: AppHandle, id: String, settings: ProjectSettings) -> Reply<ProjectView> {
    work(app, move |session| session.projects.configure(&id, settings)).await
}

#[tauri::command]
#[specta::specta]
pub async fn edit_line(app: AppHandle, id: String, line: String, edit: LineEdit) -> Reply<ProjectView> {
    work(app, move |session| session.projects.edit_line(&id, &line, edit)).await
}

#[tauri::command]
#[specta::specta]
pub async fn insert_line(app: AppHandle, id: String, after: String) -> Reply<ProjectView> {
    work(app, move |session| session.projects.insert_line(&id, &after)).await
}

#[tauri::command]
#[specta::specta]
pub async fn remove_line(app: AppHandle, id: String, line: String) -> Reply<ProjectView> {
    work(app, move |session| session.projects.remove_line(&id, &line)).await
}

#[tauri::command]
#[specta::specta]
pub async fn restore_line(app: AppHandle, id: String, line: String) -> Reply<ProjectView> {
    work(app, move |session| session.projects.restore_line(&id, &line)).await
}

#[tauri::command]
#[specta::specta]
pub async fn redo_line(app: AppHandle, id: String, line: String) -> Reply<ProjectView> {
    work(app, move |session| session.projects.redo(&id, &line)).await
}

#[tauri::command]
#[specta::specta]
pub async fn play_line(app: AppHandle, id: String, line: String) -> Reply {
    work(app, move |session| session.play_line(&id, &line)).await
}

#[tauri::command]
#[specta::specta]
pub async fn run_project(
    app: AppHandle,
    id: String,
    only: Option<String>,
    progress: Channel<ProjectProgress>,
) -> Reply {
    work(app, move |session| session.run_project(&id, only, &mut reporter(progress))).await
}

#[tauri::command]
#[specta::specta]
pub async fn pause_project(app: AppHandle) -> Reply {
    answer(app, |session| session.pause_project()).await
}

#[tauri::command]
#[specta::specta]
pub async fn export_project(
    app: AppHandle,
    id: String,
    choice: ProjectExport,
    folder: PathBuf,
) -> Reply<ProjectExported> {
    work(app, move |session| session.export_project(&id, &choice, &folder)).await
}

#[tauri::command]
#[specta::specta]
pub async fn cancel_export(app: AppHandle) -> Reply {
    answer(app, |session| session.cancel_export()).await
}

#[tauri::command]
#[specta::specta]
pub async fn show_folder(folder: PathBuf) -> Reply {
    // The system would run a file, but only shows a folder.
    if !folder.is_dir() {
        return Err(unexpected(format!("{} is no longer there", folder.display())));
    }
    open::that_detached(folder).map_err(unexpected)
}

//! The native menu. The window supplies its words, so they follow the chosen language.

use serde::{Deserialize, Serialize};
use specta::Type;
use tauri::AppHandle;
use tauri::menu::{Menu, MenuEvent, MenuItem, SubmenuBuilder};
use tauri_specta::Event;

use crate::commands::{Reply, unexpected};

const QUIT: &str = "quit";

/// One of the app's pages.
#[derive(Clone, Copy, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum Screen {
    Speak,
    Voices,
    Projects,
    Settings,
}

/// What the user chose from the menu. Its JSON is the menu item's id.
#[derive(Clone, Copy, Serialize, Deserialize, Type, Event)]
#[serde(rename_all = "camelCase")]
pub enum MenuAction {
    AddVoice,
    OpenScript,
    Export,
    Speak,
    Stop,
    Show(Screen),
}

#[derive(Deserialize, Type)]
pub struct ScreenWords {
    speak: String,
    voices: String,
    projects: String,
    settings: String,
}

#[derive(Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct MenuWords {
    file: String,
    add_voice: String,
    open_script: String,
    export: String,
    quit: String,
    edit: String,
    undo: String,
    redo: String,
    cut: String,
    copy: String,
    paste: String,
    select_all: String,
    view: String,
    speech: String,
    speak: String,
    stop: String,
    window: String,
    screens: ScreenWords,
}

#[tauri::command]
#[specta::specta]
pub fn set_menu(app: AppHandle, words: MenuWords) -> Reply {
    build(&app, &words).and_then(|menu| app.set_menu(menu)).map(drop).map_err(unexpected)
}

/// Passes the user's choice to the window.
pub fn chosen(app: &AppHandle, event: MenuEvent) {
    if event.id() == QUIT {
        app.exit(0);
    } else if let Ok(action) = serde_json::from_str::<MenuAction>(event.id().as_ref()) {
        // This fails only when the window has gone, and the app with it.
        let _ = action.emit(app);
    }
}

fn build(app: &AppHandle, words: &MenuWords) -> tauri::Result<Menu<tauri::Wry>> {
    let item = |action: MenuAction, text: &str, key: &str| {
        MenuItem::with_id(app, serde_json::to_string(&action)?, text, true, Some(format!("CmdOrCtrl+{key}")))
    };
    let quit = MenuItem::with_id(app, QUIT, &words.quit, true, Some("CmdOrCtrl+Q"))?;
    let settings = item(MenuAction::Show(Screen::Settings), &words.screens.settings, ",")?;
    let file = SubmenuBuilder::new(app, &words.file)
        .item(&item(MenuAction::AddVoice, &words.add_voice, "N")?)
        .item(&item(MenuAction::OpenScript, &words.open_script, "O")?)
        .item(&item(MenuAction::Export, &words.export, "E")?);
    let view = SubmenuBuilder::new(app, &words.view)
        .item(&item(MenuAction::Show(Screen::Speak), &words.screens.speak, "1")?)
        .item(&item(MenuAction::Show(Screen::Voices), &words.screens.voices, "2")?)
        .item(&item(MenuAction::Show(Screen::Projects), &words.screens.projects, "3")?)
        .build()?;
    let speech = SubmenuBuilder::new(app, &words.speech)
        .item(&item(MenuAction::Speak, &words.speak, "Enter")?)
        .item(&item(MenuAction::Stop, &words.stop, ".")?)
        .build()?;
    if !cfg!(target_os = "macos") {
        let file = file.separator().item(&settings).item(&quit).build()?;
        return Menu::with_items(app, &[&file, &view, &speech]);
    }

    let cosy = SubmenuBuilder::new(app, "Cosy").about(None).separator().item(&settings).separator();
    let cosy = cosy.hide().hide_others().separator().item(&quit).build()?;
    // On macOS, the editing keys work only through these items.
    let edit = SubmenuBuilder::new(app, &words.edit)
        .undo_with_text(&words.undo)
        .redo_with_text(&words.redo)
        .separator()
        .cut_with_text(&words.cut)
        .copy_with_text(&words.copy)
        .paste_with_text(&words.paste)
        .select_all_with_text(&words.select_all)
        .build()?;
    let window = SubmenuBuilder::new(app, &words.window).minimize().fullscreen().close_window().build()?;
    Menu::with_items(app, &[&cosy, &file.build()?, &edit, &view, &speech, &window])
}

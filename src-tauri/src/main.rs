//! Cosy's desktop app: a window and thin commands over [`cosy_studio::session`].

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod bindings;
mod commands;
mod menu;

use cosy_studio::Home;
use cosy_studio::session::Session;
use tauri::{Manager, RunEvent};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    cosy_studio::disable_telemetry();
    cosy_studio::doctor::serve_self_check();
    let bindings = bindings::builder();
    let app = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .manage(Session::new(Home::locate()?))
        .invoke_handler(bindings.invoke_handler())
        .on_menu_event(menu::chosen)
        .setup(move |app| {
            bindings.mount_events(app);
            Ok(())
        })
        .build(tauri::generate_context!())?;
    app.run(|app, event| {
        // Tauri ends the process without dropping its state.
        if let RunEvent::Exit = event {
            app.state::<Session>().close();
        }
    });
    Ok(())
}

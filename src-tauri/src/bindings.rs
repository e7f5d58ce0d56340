//! The list of commands, events and constants from which `ui/src/lib/bindings.ts` is generated.

use cosy_studio::preferences::Preferences;
use cosy_studio::{models, voices as library};
use cosy_text::Language;
use specta_typescript::semantic::Configuration;
use tauri_specta::{Builder, ErrorHandlingMode, collect_commands, collect_events};

use crate::commands::{playback, projects, settings, speech, voices};
use crate::menu;

pub fn builder() -> Builder<tauri::Wry> {
    Builder::new()
        .commands(collect_commands![
            menu::set_menu,
            playback::playback,
            playback::set_paused,
            playback::seek,
            playback::stop_playing,
            speech::prepare_voice,
            speech::preview,
            speech::speak,
            speech::convert,
            speech::stop_speaking,
            speech::takes,
            speech::play_take,
            speech::export_take,
            speech::remove_take,
            speech::restore_take,
            voices::voices,
            voices::play_voice,
            voices::edit_voice,
            voices::remove_voice,
            voices::restore_voice,
            voices::import_voice,
            voices::export_voice,
            voices::open_clip,
            voices::start_recording,
            voices::recording_level,
            voices::finish_recording,
            voices::trim_clip,
            voices::play_clip,
            voices::save_voice,
            voices::discard_clip,
            projects::projects,
            projects::import_project,
            projects::paste_project,
            projects::open_project,
            projects::remove_project,
            projects::restore_project,
            projects::configure_project,
            projects::edit_line,
            projects::insert_line,
            projects::remove_line,
            projects::restore_line,
            projects::redo_line,
            projects::play_line,
            projects::run_project,
            projects::pause_project,
            projects::export_project,
            projects::cancel_export,
            projects::show_folder,
            settings::preferences,
            settings::save_preferences,
            settings::models,
            settings::load_model,
            settings::use_model,
            settings::download_model,
            settings::pause_download,
            settings::remove_model,
            settings::chosen_device,
            settings::choose_device,
            settings::examine,
            settings::device_notices,
            settings::sound_devices,
            settings::choose_sound_devices,
            settings::dictionary,
            settings::set_pronunciation,
            settings::remove_pronunciation,
        ])
        .events(collect_events![menu::MenuAction])
        .constant("DEFAULT_MODEL", models::DEFAULT_MODEL)
        .constant("DEFAULT_PREFERENCES", Preferences::default())
        .constant("LANGUAGES", Language::ALL.iter().map(|language| language.code()).collect::<Vec<_>>())
        .constant("SCRIPT_EXTENSIONS", cosy_script::EXTENSIONS)
        .constant("VOICE_EXTENSION", library::EXTENSION)
        .error_handling(ErrorHandlingMode::Throw)
        .disable_serde_phases()
        // No command gives NaN or infinity, so a float need not be typed as possibly null.
        .semantic_types(Configuration::empty().enable_lossless_floats())
}

#[cfg(test)]
mod tests {
    use std::fs;

    const CHECKED_IN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../ui/src/lib/bindings.ts");

    #[test]
    fn the_checked_in_bindings_are_current() {
        let folder = tempfile::tempdir().unwrap();
        let fresh = folder.path().join("bindings.ts");
        super::builder().export(specta_typescript::Typescript::default(), &fresh).unwrap();
        if std::env::var_os("UPDATE_BINDINGS").is_some() {
            fs::copy(&fresh, CHECKED_IN).unwrap();
        }
        let [fresh, checked_in] = [fresh, CHECKED_IN.into()].map(|path| fs::read_to_string(path).unwrap());
        assert!(fresh.lines().eq(checked_in.lines()), "run `UPDATE_BINDINGS=1 cargo test -p cosy-desktop`");
    }
}

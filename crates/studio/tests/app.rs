//! The desktop app's session, without its window.

#![cfg(feature = "app")]

use std::fs;
use std::path::Path;

use cosy_studio::preferences::{Locale, Preferences, Theme};
use cosy_studio::projects::{LineEdit, LineStatus, ProjectView};
use cosy_studio::session::{FailureCode, ProjectProgress, Session, TakeProgress};
use cosy_studio::takes::SpeechRequest;
use cosy_studio::{Code, Home, Settings};
use tempfile::TempDir;

/// A session on the miniature with one thread and an output that does not exist, so that tests are silent.
fn session() -> (Session, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let home = Home::at(folder.path());
    Settings::update(&home, |saved| (saved.model, saved.audio_output) = (Some("mini".into()), Some("gone".into())))
        .unwrap();
    Settings::update(&home, |saved| saved.threads = Some(1)).unwrap();
    (Session::new(home), folder)
}

fn request(text: &str) -> SpeechRequest {
    SpeechRequest { text: text.into(), seed: Some(1), ..SpeechRequest::default() }
}

fn done(project: &ProjectView) -> Vec<bool> {
    project.lines.iter().map(|line| matches!(line.state, LineStatus::Done { .. })).collect()
}

#[test]
fn files_of_format_1_still_open() {
    let (session, folder) = session();
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/app-v1");
    for file in ["app.json", "takes/00000000000000000001/take.json", "projects/00000000000000000002/project.json"] {
        cosy_studio::files::write(&folder.path().join(file), &fs::read(fixtures.join(file)).unwrap()).unwrap();
    }
    let preferences = Preferences::load(&session.home).unwrap();
    assert_eq!((preferences.theme, preferences.locale), (Theme::Dark, Locale::Chinese));
    assert_eq!((preferences.draft.text.as_str(), preferences.draft.speed), ("Half a thought", 1.25));
    assert_eq!(session.takes.list()[0].request.seed, Some(7));
    let project = session.projects.open(&preferences.open_project.unwrap()).unwrap();
    let lines: Vec<_> = project.lines.iter().map(|line| (line.spoken_by.as_deref(), line.speed)).collect();
    assert_eq!((lines, project.blocked), (vec![(Some("bass"), 1.0), (Some("alto"), 1.5)], None));
}

#[test]
fn a_take_is_kept_though_it_cannot_be_heard_and_its_sentences_count_as_javascript_does() {
    let (session, _folder) = session();
    let text = "The ferry 😀 leaves the harbour at dawn.\n\nBring a warm coat and some bread.";
    let mut news = Vec::new();
    let take = session.speak(request(text), &mut |progress| news.push(progress)).unwrap();
    assert!(matches!(&news[0], TakeProgress::Muted { failure } if failure.code == FailureCode::Speaker));
    let units: Vec<_> = text.encode_utf16().collect();
    let second = String::from_utf16(&units[take.sentences[1].from as usize..take.sentences[1].to as usize]).unwrap();
    assert_eq!(second.trim(), "Bring a warm coat and some bread.");

    let ids = || session.takes.list().into_iter().map(|take| take.id).collect::<Vec<_>>();
    session.takes.remove(&take.id).unwrap();
    assert!(ids().is_empty());
    session.takes.restore(&take.id).unwrap();
    assert_eq!(ids(), [take.id]);
}

#[test]
fn a_stopped_take_leaves_nothing() {
    let (session, _folder) = session();
    let stopped =
        session.speak(request("The ferry leaves the harbour at dawn.\n\nBring a warm coat."), &mut |progress| {
            if matches!(progress, TakeProgress::Audio { .. }) {
                session.stop_speaking();
            }
        });
    assert_eq!(stopped.unwrap_err().code(), Code::Cancelled);
    assert_eq!(fs::read_dir(session.home.takes()).unwrap().count(), 0);
}

#[test]
fn a_run_takes_up_an_edit_and_a_fault_spares_the_other_lines() {
    let (session, _folder) = session();
    let ProjectView { id, lines, .. } = session.projects.paste("Trip", "Good morning.\n\nGood night.").unwrap();
    let edit = |text: &str, voice: Option<&str>| {
        let edit = LineEdit { text: text.into(), voice: voice.map(Into::into), instruction: String::new(), speed: 1.0 };
        session.projects.edit_line(&id, &lines[0].id, edit).unwrap()
    };
    let mut edited = None;
    let mut edit_once = |progress| {
        if matches!(progress, ProjectProgress::Line { .. }) {
            edited.get_or_insert_with(|| edit("Good evening.", None));
        }
    };
    session.run_project(&id, None, &mut edit_once).unwrap();
    assert!(!done(&edited.unwrap())[0]);
    assert_eq!(done(&session.projects.open(&id).unwrap()), [true, true]);

    let faulty = edit("Good evening.", Some("Nobody"));
    assert!(matches!(&faulty.lines[0].state, LineStatus::Failed { reason } if reason.contains("Nobody")));
    assert_eq!((done(&faulty), faulty.blocked.unwrap().code), (vec![false, true], FailureCode::Script));

    edit("Good evening.", None);
    assert_eq!(done(&session.projects.remove_line(&id, &lines[0].id).unwrap()), [true]);
    assert_eq!(done(&session.projects.restore_line(&id, &lines[0].id).unwrap()), [true, true]);
    assert_eq!(done(&session.projects.insert_line(&id, &lines[0].id).unwrap()), [true, false, true]);
}

#[test]
fn projects_follow_a_renamed_voice() {
    let (session, _folder) = session();
    session.cloning.open(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../models/mini/voices/bass.wav")).unwrap();
    session.save_voice("Sam", "").unwrap();
    let id = session.projects.paste("Trip", "[voice: sam] Good morning.").unwrap().id;
    session.edit_voice("Sam", "Samuel", "").unwrap();
    let project = session.projects.open(&id).unwrap();
    assert_eq!((project.lines[0].spoken_by.as_deref(), project.blocked.clone()), (Some("Samuel"), None));
}

#[test]
fn a_closed_session_loads_no_model() {
    let (session, _folder) = session();
    session.load_model().unwrap();
    session.close();
    assert_eq!(session.load_model().unwrap_err().code(), Code::Cancelled);
}

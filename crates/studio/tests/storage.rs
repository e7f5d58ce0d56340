//! Atomic files, safe names, locks and settings.

use std::fs;
use std::io::Write;
use std::path::{Component, Path};

use cosy_studio::files::{self, AtomicFile, Lock, safe_name};
use cosy_studio::{Code, Error, Home, Settings};

#[test]
fn a_file_changes_only_when_committed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/file");
    files::write(&path, b"old").unwrap();
    let mut file = AtomicFile::create(&path).unwrap();
    file.write_all(b"new").unwrap();
    assert_eq!(file.commit_new().unwrap_err().code(), Code::AlreadyExists);
    AtomicFile::create(&path).unwrap().write_all(b"dropped").unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
    assert_eq!(AtomicFile::create(folder.path()).unwrap_err().code(), Code::InvalidInput);
}

#[test]
fn sweeping_spares_files_that_are_being_written() {
    let folder = tempfile::tempdir().unwrap();
    let abandoned = folder.path().join(".cosy-abc123.tmp");
    fs::write(&abandoned, "half").unwrap();
    let mut live = AtomicFile::create(&folder.path().join("live")).unwrap();
    live.write_all(b"half").unwrap();
    files::sweep(folder.path());
    assert!(!abandoned.exists());
    live.commit().unwrap();
}

#[test]
fn a_lock_has_one_holder() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("lock");
    let held = Lock::wait(&path).unwrap();
    assert!(Lock::try_take(&path).unwrap().is_none());
    drop(held);
    assert!(Lock::try_take(&path).unwrap().is_some());
}

#[test]
fn any_name_becomes_one_visible_path_component() {
    let cases = [("Anna 2", "Anna 2"), ("小明", "小明"), ("../x", "_._x"), ("con.a", "_con.a"), ("COM1", "_COM1")];
    for (name, expected) in cases {
        assert_eq!(safe_name(name), expected);
    }
    let pieces = ["..", ".", "/", "\\", " ", "\0", "NUL", "é", "語", "-", ":", "a"];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let length = if random.bool() { random.usize(..4) } else { random.usize(..300) };
        let safe = safe_name(&(0..length).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>());
        assert!(matches!(Path::new(&safe).components().collect::<Vec<_>>()[..], [Component::Normal(_)]), "{safe:?}");
        assert!(safe.len() < 200 && !safe.starts_with('.') && !safe.ends_with(['.', ' ']) && safe != "NUL", "{safe:?}");
    }
}

#[test]
fn version_1_settings_open_and_keep_unknown_choices() {
    let folder = tempfile::tempdir().unwrap();
    let home = Home::at(folder.path());
    fs::write(folder.path().join("settings.json"), include_str!("fixtures/settings-v1.json")).unwrap();
    Settings::update(&home, |settings| settings.voice = None).unwrap();
    let settings = Settings::load(&home).unwrap();
    assert_eq!((settings.model.as_deref(), settings.voice, settings.threads), (Some("cosyvoice3"), None, Some(4)));
    assert_eq!(settings.other["theme"], "dark");
}

#[test]
fn newer_or_damaged_settings_are_refused_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("settings.json");
    for (content, code) in [(r#"{"version": 2, "model": []}"#, Code::NewerFormat), ("{\"vers", Code::Damaged)] {
        fs::write(&path, content).unwrap();
        assert_eq!(Settings::update(&Home::at(folder.path()), |_| ()).unwrap_err().code(), code);
        assert_eq!(fs::read_to_string(&path).unwrap(), content);
    }
}

#[test]
fn simultaneous_changes_to_settings_are_all_kept() {
    let folder = tempfile::tempdir().unwrap();
    let home = Home::at(folder.path());
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| Settings::update(&home, |settings| *settings.threads.get_or_insert(0) += 1).unwrap());
        }
    });
    assert_eq!(Settings::load(&home).unwrap().threads, Some(8));
}

#[test]
fn an_error_serialises_as_a_code_and_a_message() {
    let error = Error::io("write", Path::new("a.wav"), std::io::ErrorKind::StorageFull.into());
    let json = serde_json::to_value(&error).unwrap();
    assert_eq!(json["code"], "disk-full");
    assert!(json["message"].as_str().unwrap().contains("a.wav"));
}

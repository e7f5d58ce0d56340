//! The voice library, with the miniature's frontend.

use std::fs;
use std::io::{Cursor, Read, Write};
use std::path::{Path, PathBuf};

use cosy_audio::{Clip, Format, encode};
use cosy_studio::voices::{Advice, Draft, Library};
use cosy_studio::{Code, Home, Settings};
use cosyvoice::{MINI_VOICES, ModelFiles, Voice};
use tempfile::TempDir;

const ALTO: &str = MINI_VOICES[0].transcript;

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn library() -> (TempDir, Library) {
    let folder = tempfile::tempdir().unwrap();
    let library = Library::new(&Home::at(folder.path()));
    (folder, library)
}

fn draft(library: &Library, preset: usize) -> Draft {
    let preset = &MINI_VOICES[preset];
    library.draft(Clip::from_bytes(preset.wav.to_vec()).unwrap(), Some(preset.transcript)).unwrap()
}

fn saved_names(library: &Library) -> Vec<String> {
    library.list().unwrap().into_iter().filter(|voice| !voice.preset).map(|voice| voice.name).collect()
}

fn voice(library: &Library, name: &str) -> Voice {
    library.load(name, &ModelFiles::mini()).unwrap().voice
}

fn entries(path: &Path) -> Vec<(String, Vec<u8>)> {
    let mut archive = zip::ZipArchive::new(fs::File::open(path).unwrap()).unwrap();
    let read = |index| {
        let (mut entry, mut content) = (archive.by_index(index).ok()?, Vec::new());
        entry.read_to_end(&mut content).unwrap();
        Some((String::from_utf8_lossy(entry.name_raw()).into_owned(), content))
    };
    (0..).map_while(read).collect()
}

/// Rewrites a voice file with its entries changed.
fn edit(path: &Path, change: impl Fn(&mut String, &mut Vec<u8>)) {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (mut name, mut content) in entries(path) {
        change(&mut name, &mut content);
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(&content).unwrap();
    }
    fs::write(path, archive.finish().unwrap().into_inner()).unwrap();
}

/// A voice file in cosyvoice.cpp's layout, with 30 tokens.
fn peer_voice_file() -> Vec<u8> {
    let tensors: [(&str, &[u64], u32, Vec<u8>); 4] = [
        ("feat", &[80, 60], 0, (-4f32).to_le_bytes().repeat(4800)),
        ("embedding", &[192], 0, 0.5f32.to_le_bytes().repeat(192)),
        ("tokens", &[30], 26, (100..130i32).flat_map(i32::to_le_bytes).collect()),
        ("text", &[12], 24, b"Hello there.".to_vec()),
    ];
    let mut file = [&b"GGUF"[..], &3u32.to_le_bytes(), &4u64.to_le_bytes(), &0u64.to_le_bytes()].concat();
    let mut data = Vec::new();
    for (name, shape, kind, bytes) in tensors {
        file.extend(
            [&(name.len() as u64).to_le_bytes(), name.as_bytes(), &(shape.len() as u32).to_le_bytes()].concat(),
        );
        file.extend(shape.iter().flat_map(|size| size.to_le_bytes()));
        file.extend([&kind.to_le_bytes()[..], &(data.len() as u64).to_le_bytes()].concat());
        data.extend(bytes);
        data.resize(data.len().next_multiple_of(32), 0);
    }
    file.resize(file.len().next_multiple_of(32), 0);
    [file, data].concat()
}

#[test]
fn a_preset_a_saved_voice_and_a_reference_are_one_voice_that_fills_its_last_chunk() {
    let (_home, library) = library();
    library.add("mine", &draft(&library, 0), None, false).unwrap();
    let reference = library.load_reference(&repository("models/mini/voices/alto.wav"), Some(ALTO), &ModelFiles::mini());

    let alto = voice(&library, "Alto");
    assert!(alto == voice(&library, "mine") && alto == reference.unwrap().voice);
    assert_eq!(alto.transcript.as_deref(), Some(ALTO));
    assert_eq!((alto.tokens.len() % 25, voice(&library, "bass").tokens.len() % 25), (3, 3));
    assert_eq!(saved_names(&library), ["mine"]);
}

#[test]
fn every_format_gives_the_same_voice() {
    let (home, library) = library();
    let flac = home.path().join("alto.flac");
    fs::write(&flac, encode(&draft(&library, 0).clip.samples, 24_000, &Format::Flac.into()).unwrap()).unwrap();
    let (alto, bass) = (voice(&library, "alto").speaker, voice(&library, "bass").speaker);
    let distance = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt();

    let others = ["m4a", "mp3", "ogg", "opus", "webm"].map(|kind| repository(&format!("testdata/audio/alto.{kind}")));
    for path in others.iter().chain([&flac]) {
        let loaded = library.load_reference(path, Some(ALTO), &ModelFiles::mini()).unwrap();
        assert_eq!((loaded.voice.transcript.as_deref(), &loaded.notes[..]), (Some(ALTO), &[][..]), "{path:?}");
        assert!(distance(&loaded.voice.speaker, &alto) < 0.3 * distance(&bass, &alto), "{path:?}");
    }
}

#[test]
fn an_encoding_is_reused_by_its_own_frontend_and_by_no_other() {
    let (home, library) = library();
    library.add("mine", &draft(&library, 0), Some(&ModelFiles::mini()), false).unwrap();
    let (path, true_voice) = (home.path().join("voices/mine.cosyvoice"), voice(&library, "mine"));
    let fingerprint = library.fingerprint("mine").unwrap();

    edit(&path, |name, content| {
        if name.starts_with("encodings/") {
            content[..4].copy_from_slice(&7f32.to_le_bytes());
        }
    });
    assert_eq!(voice(&library, "mine").speaker[0], 7.0);

    edit(&path, |name, _| *name = name.replace("encodings/", "encodings/another-"));
    assert!(voice(&library, "mine") == true_voice);
    assert_eq!(entries(&path).iter().filter(|(name, _)| name.starts_with("encodings/")).count(), 2);
    assert_eq!(library.fingerprint("mine").unwrap(), fingerprint);
}

#[test]
fn voices_are_renamed_corrected_removed_and_restored() {
    let (home, library) = library();
    let settings = Home::at(home.path());
    library.add("Mine", &draft(&library, 0), None, false).unwrap();
    Settings::update(&settings, |settings| settings.voice = Some("mine".into())).unwrap();
    let fingerprint = library.fingerprint("MINE").unwrap();

    library.rename("mine", "MINE").unwrap();
    library.rename("mine", "Gran: 1").unwrap();
    assert_eq!(library.fingerprint("gran: 1").unwrap(), fingerprint);
    assert_eq!(Settings::load(&settings).unwrap().voice.unwrap(), "Gran: 1");

    library.set_transcript("Gran: 1", Some("THE 2 TRAINS LEFT THE STATION")).unwrap();
    assert_eq!(voice(&library, "Gran: 1").transcript.unwrap(), "The two trains left the station.");
    assert_ne!(library.fingerprint("Gran: 1").unwrap(), fingerprint);
    assert_eq!(library.set_transcript("Gran: 1", Some("No.")).unwrap_err().code(), Code::InvalidInput);

    let before = library.info("Gran: 1").unwrap();
    library.remove("Gran: 1").unwrap();
    assert!(library.info("Gran: 1").unwrap_err().to_string().ends_with("the voices are alto, bass"));
    assert_eq!(Settings::load(&settings).unwrap().voice, None);
    assert_eq!(library.restore("gran: 1").unwrap(), before);
    library.erase("Gran: 1").unwrap();
    assert_eq!(library.restore("Gran: 1").unwrap_err().code(), Code::NotFound);
}

#[test]
fn no_voice_is_replaced_unasked() {
    let (_home, library) = library();
    let (alto, bass) = (draft(&library, 0), draft(&library, 1));
    for name in ["a/b", "other"] {
        library.add(name, &alto, None, false).unwrap();
    }
    let code = |name, replace| library.add(name, &bass, None, replace).unwrap_err().code();
    assert_eq!([code("A/B", false), code("a:b", true)], [Code::AlreadyExists; 2]);
    assert_eq!([code("Bass", true), code(" ", true), code("a\nb", true)], [Code::InvalidInput; 3]);
    assert_eq!(library.rename("other", "a/b").unwrap_err().code(), Code::AlreadyExists);
    assert_eq!(library.remove("a:b").unwrap_err().code(), Code::NotFound);
    assert_eq!(library.remove("alto").unwrap_err().code(), Code::InvalidInput);
    assert_eq!(library.info("a/b").unwrap().transcript, alto.transcript);

    library.remove("other").unwrap();
    library.add("other", &bass, None, false).unwrap();
    assert_eq!(library.restore("other").unwrap_err().code(), Code::AlreadyExists);
    assert_eq!(library.add("a/b", &bass, None, true).unwrap().transcript, bass.transcript);
}

#[test]
fn any_name_stays_inside_the_library_and_reads_back() {
    let (home, library) = library();
    let draft = draft(&library, 0);
    let names = ["../x", "..", "/etc/x", "CON", "C:\\x", "-rf", "<img onerror=x>", "removed", &"奶".repeat(60)];
    for name in names {
        library.add(name, &draft, None, false).unwrap();
        assert_eq!(library.info(name).unwrap().name, name);
    }
    let children = |path: PathBuf| fs::read_dir(path).unwrap().map(|entry| entry.unwrap().file_name());
    assert!(children(home.path().into()).eq(["voices"]));
    assert!(children(home.path().join("voices")).all(|name| name != "CON.cosyvoice"));
    assert_eq!(saved_names(&library).len(), names.len());
}

#[test]
fn an_exported_voice_is_the_same_voice_elsewhere() {
    let ((home, mine), (_other_home, theirs)) = (library(), library());
    let path = home.path().join("shared.cosyvoice");
    mine.add("Gran", &draft(&mine, 1), Some(&ModelFiles::mini()), false).unwrap();
    mine.export("Gran", &path).unwrap();

    assert!(voice(&theirs, path.to_str().unwrap()) == voice(&mine, "Gran"));
    assert_eq!(theirs.import(&path, None, false).unwrap(), mine.info("Gran").unwrap());
    assert_eq!(theirs.import(&path, None, false).unwrap_err().code(), Code::AlreadyExists);
    assert_eq!(theirs.clip("Gran").unwrap(), mine.clip("Gran").unwrap());
}

#[test]
fn a_voice_of_cosyvoice_cpp_is_imported_as_it_is() {
    let (home, library) = library();
    let path = home.path().join("peer.gguf");
    fs::write(&path, peer_voice_file()).unwrap();

    assert!(!library.import(&path, None, false).unwrap().has_clip);
    let loaded = library.load("peer", &ModelFiles::mini()).unwrap();
    assert!(loaded.voice == Voice::from_gguf(&path).unwrap() && loaded.voice.tokens.len() == 30);
    assert_eq!(loaded.notes, [Advice::NoClip]);
    assert_eq!(library.clip("peer").unwrap_err().code(), Code::NotFound);
}

#[test]
fn a_version_1_file_still_opens_and_a_later_one_asks_for_an_update() {
    let (home, library) = library();
    let info = library.import(&repository("crates/studio/tests/fixtures/voice-v1.cosyvoice"), None, false).unwrap();
    assert_eq!((info.name.as_str(), info.transcript.as_deref()), ("Première", Some("Before the rain began to fall.")));
    assert_eq!(voice(&library, "première").tokens.len(), 53);

    edit(&home.path().join("voices/Première.cosyvoice"), |name, content| {
        if name == "voice.json" {
            *content = br#"{"version": 2}"#.to_vec();
        }
    });
    assert_eq!(library.info("Première").unwrap_err().code(), Code::NewerFormat);
}

#[test]
fn a_damaged_file_is_reported_and_never_misread() {
    let (home, library) = library();
    library.add("mine", &draft(&library, 0), Some(&ModelFiles::mini()), false).unwrap();
    let path = home.path().join("voices/mine.cosyvoice");
    let (whole, fingerprint) = (fs::read(&path).unwrap(), library.fingerprint("mine").unwrap());
    let mut random = fastrand::Rng::with_seed(11);
    for _ in 0..400 {
        let mut bytes = whole.clone();
        let at =
            [random.usize(..250), random.usize(..whole.len()), whole.len() - random.usize(1..250)][random.usize(..3)];
        bytes[at] ^= random.u8(1..);
        fs::write(&path, bytes).unwrap();
        match library.fingerprint("mine") {
            Ok(found) => assert_eq!(found, fingerprint, "byte {at}"),
            Err(error) => assert!(error.to_string().contains("mine.cosyvoice"), "{error}"),
        }
    }
    fs::write(&path, &whole[..whole.len() / 2]).unwrap();
    assert!(library.list().unwrap()[2].damaged.as_ref().unwrap().contains("damaged"));
    library.remove("mine").unwrap();
    assert!(saved_names(&library).is_empty());
}

#[test]
fn writers_at_once_lose_nothing_and_readers_see_only_whole_voices() {
    let (_home, library) = library();
    let draft = draft(&library, 0);
    let winners = std::thread::scope(|scope| {
        let write = |index: usize| {
            library.add(&format!("voice {index}"), &draft, None, false).unwrap();
            assert!(library.list().unwrap().iter().all(|voice| voice.damaged.is_none()));
            library.add(["same", "SAME"][index % 2], &draft, None, false).is_ok()
        };
        let writers: Vec<_> = (0..6).map(|index| scope.spawn(move || write(index))).collect();
        writers.into_iter().map(|writer| usize::from(writer.join().unwrap())).sum::<usize>()
    });
    assert_eq!((winners, saved_names(&library).len()), (1, 7));
}

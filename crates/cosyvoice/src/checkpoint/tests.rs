//! Damaged and foreign files, made by seeded changes to sound ones.

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use tempfile::TempDir;

use super::blob::Blob;
use super::settings::Settings;
use super::tensor::Tensors;
use super::{gguf, pickle, torch};
use crate::{Error, ModelFiles, Options, Synthesizer, Voice};

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn copy_of_mini() -> TempDir {
    let (folder, mini) = (tempfile::tempdir().unwrap(), repository("models/mini"));
    fs::create_dir(folder.path().join("CosyVoice-BlankEN")).unwrap();
    for path in ModelFiles::open(&mini).unwrap().paths() {
        fs::copy(&path, folder.path().join(path.strip_prefix(&mini).unwrap())).unwrap();
    }
    folder
}

fn load(path: &Path) -> Result<(), Error> {
    Synthesizer::load(&ModelFiles::open(path)?, &Options::default()).map(drop)
}

fn assert_blames(outcome: Result<(), Error>, file: &str, cause: &str) {
    let message = outcome.expect_err(file).to_string();
    assert!(message.contains(file) && message.contains(cause), "{message}");
}

/// Changes a few bytes near the start, where the structure is, or cuts the end off.
fn mutate(rng: &mut Rng, sound: &[u8], structure: usize) -> Vec<u8> {
    let mut bytes = sound.to_vec();
    for _ in 0..rng.usize(1..4) {
        bytes[rng.usize(..structure.min(sound.len()))] = [0, 1, 0x7F, 0xFF, rng.u8(..)][rng.usize(..5)];
    }
    if rng.usize(..8) == 0 {
        bytes.truncate(rng.usize(..sound.len()));
    }
    bytes
}

fn read_all(tensors: &Tensors, most_values: usize) {
    for tensor in tensors.by_name.values() {
        assert!(tensor.read().map_or(0, |values| values.len()) <= most_values);
    }
}

#[test]
fn a_folder_is_the_embedded_model() {
    let files = ModelFiles::open(&repository("models/mini")).unwrap();
    assert!(files.is_mini() && !ModelFiles::synthetic().is_mini());
    assert_eq!(files.fingerprint(), ModelFiles::mini().fingerprint());
    assert_eq!(files.paths().len(), 10);
    files.check().unwrap();
}

#[test]
fn missing_cut_and_foreign_files_are_named() {
    let folder = copy_of_mini();
    for name in ["llm.pt", "flow.pt", "hift.pt", "cosyvoice3.yaml", "CosyVoice-BlankEN/vocab.json"] {
        let path = folder.path().join(name);
        let sound = fs::read(&path).unwrap();
        for damaged in [&sound[..sound.len() - 2000], &sound[..sound.len() / 2], b"<html>Sign in</html>", b""] {
            fs::write(&path, damaged).unwrap();
            assert_blames(load(folder.path()), name, "");
        }
        fs::remove_file(&path).unwrap();
        assert_blames(load(folder.path()), name, if name == "llm.pt" { "not a model" } else { "no such file" });
        fs::write(&path, sound).unwrap();
    }
}

#[test]
fn files_that_do_not_belong_together_are_named() {
    let edit = |name: &str, from: &str, to: &str| {
        let folder = copy_of_mini();
        let path = folder.path().join(name);
        fs::write(&path, fs::read_to_string(&path).unwrap().replace(from, to)).unwrap();
        load(folder.path())
    };
    let qwen = "CosyVoice-BlankEN/config.json";
    assert_blames(edit(qwen, "\"num_hidden_layers\": 6", "\"num_hidden_layers\": 24"), "llm.pt", "layers.6");
    assert_blames(edit(qwen, "\"num_hidden_layers\": 6", "\"num_hidden_layers\": 5"), "llm.pt", "5 layers");
    assert_blames(edit(qwen, "\"num_attention_heads\": 4", "\"num_attention_heads\": 14"), "llm.pt", "14 heads");
    assert_blames(edit(qwen, "\"num_key_value_heads\": 2", "\"num_key_value_heads\": 0"), qwen, "num_key_value_heads");
    assert_blames(edit("cosyvoice3.yaml", "heads: 4", "heads: 16"), "flow.pt", "16 heads");
    assert_blames(edit("cosyvoice3.yaml", "[8, 5, 3]", "[5, 8, 3]"), "hift.pt", "source_downs.0");
    assert_blames(edit("CosyVoice-BlankEN/vocab.json", "767", "151642"), "llm.pt", "vocabulary");

    let folder = copy_of_mini();
    fs::copy(folder.path().join("hift.pt"), folder.path().join("flow.pt")).unwrap();
    assert_blames(load(folder.path()), "flow.pt", "has no tensor");
}

#[test]
fn weights_that_are_not_numbers_are_refused() {
    let folder = copy_of_mini();
    let mut bytes = fs::read(folder.path().join("flow.pt")).unwrap();
    bytes[5_000_000..5_000_016].fill(0xFF);
    fs::write(folder.path().join("flow.pt"), bytes).unwrap();
    assert_blames(load(folder.path()), "flow.pt", "not numbers");
}

#[test]
fn a_call_in_a_pickle_is_only_recorded() {
    let pickle = pickle::parse(b"\x80\x02cos\nsystem\nX\x04\0\0\0true\x85R.").unwrap();
    assert_eq!(pickle.values[pickle.root], pickle::Value::Call { function: 0, arguments: 2 });
    assert_eq!(pickle.values[0], pickle::Value::Global { module: "os", name: "system" });
}

#[test]
fn checkpoints_are_read_as_fine_tunes_save_them() {
    let tensors = torch::read(&Blob::open(&repository("testdata/files/fine-tune.pt")).unwrap()).unwrap();
    let read = |name: &str| tensors.get(name).unwrap().read().unwrap();
    assert_eq!(read("whole"), [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]);
    assert_eq!(read("transposed"), [0.0, 3.0, 1.0, 4.0, 2.0, 5.0]);
    assert_eq!(read("second_row"), [3.0, 4.0, 5.0]);
    assert_eq!([read("half"), read("brain"), read("parameter")], [[1.5, -2.0]; 3]);
    assert_eq!(tensors.by_name.len(), 6);
}

#[test]
fn no_damaged_checkpoint_panics_or_outgrows_its_file() {
    let (mut rng, sound) = (Rng::with_seed(1), fs::read(repository("testdata/files/fine-tune.pt")).unwrap());
    let outcomes = (0..5000).map(|_| torch::read(&Blob::from_bytes("x.pt", mutate(&mut rng, &sound, usize::MAX))));
    let readable = outcomes.flatten().inspect(|tensors| read_all(tensors, sound.len())).count();
    assert!((500..4500).contains(&readable), "{readable}");
}

#[test]
fn no_damaged_gguf_panics_or_outgrows_its_file() {
    let (mut rng, sound) = (Rng::with_seed(2), fs::read(repository("testdata/files/bass-voice.gguf")).unwrap());
    let outcomes = (0..3000).map(|_| gguf::read(&Blob::from_bytes("x.gguf", mutate(&mut rng, &sound, 230))));
    let readable = outcomes.flatten().inspect(|file| read_all(&file.tensors, 8 * sound.len())).count();
    assert!((300..2700).contains(&readable), "{readable}");
}

#[test]
fn no_damaged_configuration_panics() {
    let (mut rng, sound) = (Rng::with_seed(3), fs::read(repository("models/mini/cosyvoice3.yaml")).unwrap());
    let qwen =
        Settings::from_yaml(&Blob::open(&repository("models/mini/CosyVoice-BlankEN/config.json")).unwrap()).unwrap();
    for _ in 0..1500 {
        let mut text = sound.clone();
        for _ in 0..3 {
            text[rng.usize(..sound.len())] = rng.choice(*b"0-9[]{}:,!<>*& \n").unwrap();
        }
        let config = Settings::from_yaml(&Blob::from_bytes("x.yaml", text))
            .and_then(|yaml| super::config::Config::from_official(&yaml, &qwen));
        assert!(config.is_ok() || config.is_err_and(|error| error.to_string().contains("x.yaml")));
    }
}

#[test]
fn a_voice_file_is_read_and_is_not_a_model() {
    let path = repository("testdata/files/bass-voice.gguf");
    let voice = Voice::from_gguf(&path).unwrap();
    assert_eq!((voice.tokens.len(), voice.transcript.as_deref()), (91, Some(crate::MINI_VOICES[1].transcript)));
    assert_blames(load(&path), "bass-voice.gguf", "not from a CosyVoice3 model");
}

//! The frontend against PyTorch's outputs, and against files and clips that it must refuse.

use std::fs;
use std::path::{Path, PathBuf};

use cosy_frontend::*;

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn mini() -> FrontendFiles {
    set_cache_dir(env!("CARGO_TARGET_TMPDIR").into());
    FrontendFiles {
        speech_tokenizer: OnnxFile::Path(repository("models/mini/speech_tokenizer_v3.onnx")),
        campplus: OnnxFile::Path(repository("models/mini/campplus.onnx")),
    }
}

fn reference<T>(name: &str, convert: fn([u8; 4]) -> T) -> Vec<T> {
    let bytes = fs::read(repository("testdata/reference/mini.safetensors")).unwrap();
    let tensor = safetensors::SafeTensors::deserialize(&bytes).unwrap().tensor(name).unwrap();
    tensor.data().as_chunks().0.iter().copied().map(convert).collect()
}

#[track_caller]
fn assert_matches(ours: &[f32], name: &str) {
    let expected = reference(name, f32::from_le_bytes);
    assert_eq!(ours.len(), expected.len(), "{name}");
    let difference: f32 = ours.iter().zip(&expected).map(|(a, b)| (a - b).powi(2)).sum();
    let error = (difference / expected.iter().map(|value| value * value).sum::<f32>()).sqrt();
    println!("{name}: {error:e}");
    assert!(error < 1e-3, "{name} is off by {error}");
}

#[test]
fn features_match_pytorch() {
    let samples = reference("frontend.audio_16k", f32::from_le_bytes);
    assert_matches(&whisper_log_mel(&samples, 128), "frontend.whisper_mel");
    assert_matches(&kaldi_fbank(&samples), "frontend.fbank");
}

#[test]
fn an_encoded_clip_matches_pytorch() {
    let wav = hound::WavReader::open(repository("models/mini/voices/alto.wav")).unwrap();
    let samples_24k: Vec<f32> = wav.into_samples::<i16>().map(|sample| f32::from(sample.unwrap()) / 32768.0).collect();
    let samples_16k = reference("frontend.audio_16k", f32::from_le_bytes);
    let encoded = Frontend::load(&mini()).unwrap().encode(&samples_16k, &samples_24k).unwrap();
    assert_matches(&encoded.mel, "voice.mel");
    assert_matches(&encoded.speaker, "voice.speaker");
    let tokens = reference("voice.tokens", u32::from_le_bytes);
    assert_eq!(encoded.tokens.len(), tokens.len());
    let equal = encoded.tokens.iter().zip(&tokens).filter(|(a, b)| a == b).count();
    println!("voice.tokens: {equal} of {}", tokens.len());
    assert!(equal * 100 >= tokens.len() * 98);
}

#[test]
fn features_of_tiny_clips_have_the_stated_shapes() {
    for length in [0, 1, 2, 159, 160, 399, 400, 480, 721] {
        let samples = vec![0.1; length];
        assert_eq!(whisper_log_mel(&samples, 80).len(), 80 * (length / 160));
        assert_eq!(kaldi_fbank(&samples).len(), 80 * (length.saturating_sub(240) / 160));
        assert_eq!(prompt_mel(&samples).len(), 80 * (length / 480));
    }
}

#[test]
fn clips_outside_the_limits_are_refused() {
    let mut tokenizer = SpeechTokenizer::load(&mini().speech_tokenizer).unwrap();
    assert!(matches!(tokenizer.tokens(&[0.0; 160]), Err(Error::Length(_))));
    assert!(matches!(tokenizer.tokens(&vec![0.0; 480_001]), Err(Error::Length(_))));
    assert!(matches!(tokenizer.tokens(&[f32::NAN; 1600]), Err(Error::NonFinite)));
    assert_eq!(tokenizer.tokens(&vec![0.0; 480_000]).unwrap().len(), 750);
}

#[test]
fn damaged_foreign_and_missing_files_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let whole = fs::read(repository("models/mini/speech_tokenizer_v3.onnx")).unwrap();
    let other = fs::read(repository("models/mini/campplus.onnx")).unwrap();
    let cases: [(&str, &[u8]); 5] = [
        ("half.onnx", &whole[..whole.len() / 2]),
        ("short.onnx", &whole[..whole.len() - 2000]),
        ("empty.onnx", b""),
        ("page.onnx", b"<html>Not found</html>"),
        ("other.onnx", &other),
    ];
    cases.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    for name in cases.map(|(name, _)| name).into_iter().chain(["missing.onnx"]) {
        let files = FrontendFiles { speech_tokenizer: OnnxFile::Path(folder.path().join(name)), ..mini() };
        let message = Frontend::load(&files).err().expect(name).to_string();
        assert!(message.contains(name) && !message.contains('\n'), "{message}");
    }
}

#[test]
fn the_fingerprint_follows_content_and_not_place() {
    let embedded = |bytes: Vec<u8>| FrontendFiles { campplus: OnnxFile::Embedded(bytes.leak()), ..mini() };
    let mut bytes = fs::read(repository("models/mini/campplus.onnx")).unwrap();
    assert_eq!(embedded(bytes.clone()).fingerprint().unwrap(), mini().fingerprint().unwrap());
    bytes[200_000..210_000].fill(0);
    assert_ne!(embedded(bytes).fingerprint().unwrap(), mini().fingerprint().unwrap());
}

#[test]
fn a_truncated_runtime_is_unpacked_again_with_its_licence() {
    let folder = tempfile::tempdir().unwrap();
    let library = unpack_runtime(folder.path()).unwrap();
    let size = fs::metadata(&library).unwrap().len();
    fs::write(&library, "cut").unwrap();
    unpack_runtime(folder.path()).unwrap();
    assert_eq!(fs::metadata(&library).unwrap().len(), size);
    assert!(fs::read_to_string(folder.path().join("LICENSE")).unwrap().contains("MIT"));
}

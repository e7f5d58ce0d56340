//! The models that need no files.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use super::blob::Blob;
use super::config::{FlowConfig, LlmConfig};
use super::files::{Contents, Frontend, ModelFiles};
use super::tensor::{Storage, StoredTensor, Tensors, short_name};
use crate::noise::Uniform;

const SYNTHETIC: &str = "synthetic";

macro_rules! mini {
    ($name:literal) => {
        concat!(env!("CARGO_MANIFEST_DIR"), "/../../models/mini/", $name)
    };
}

macro_rules! mini_files {
    ($($name:literal),*) => { &[$(($name, include_bytes!(mini!($name)))),*] };
}

static MINI_FILES: &[(&str, &[u8])] = mini_files![
    "llm.pt",
    "flow.pt",
    "hift.pt",
    "cosyvoice3.yaml",
    "CosyVoice-BlankEN/config.json",
    "CosyVoice-BlankEN/vocab.json",
    "CosyVoice-BlankEN/merges.txt",
    "CosyVoice-BlankEN/tokenizer_config.json",
    "speech_tokenizer_v3.onnx",
    "campplus.onnx"
];

/// A recording to clone, and what it says.
#[derive(Clone, Copy, Debug)]
pub struct PresetClip {
    pub name: &'static str,
    pub wav: &'static [u8],
    pub transcript: &'static str,
}

/// The two voices that the miniature knows.
pub const MINI_VOICES: [PresetClip; 2] = [
    PresetClip {
        name: "alto",
        wav: include_bytes!(mini!("voices/alto.wav")),
        transcript: include_str!(mini!("voices/alto.txt")).trim_ascii(),
    },
    PresetClip {
        name: "bass",
        wav: include_bytes!(mini!("voices/bass.wav")),
        transcript: include_str!(mini!("voices/bass.txt")).trim_ascii(),
    },
];

impl ModelFiles {
    /// An 18M-parameter model of the same architecture, which speaks English in the [`MINI_VOICES`].
    pub fn mini() -> Self {
        static MINI: LazyLock<ModelFiles> = LazyLock::new(|| ModelFiles(Arc::new(mini())));
        MINI.clone()
    }

    /// The released model's sizes with made-up weights, for timing and testing. It makes noise, not speech.
    pub fn synthetic() -> Self {
        let mut contents = mini();
        contents.config.llm = LlmConfig { layers: 24, heads: 14, key_heads: 2, rope_base: 1e6, ..contents.config.llm };
        contents.config.flow = FlowConfig { depth: 22, heads: 16, ..contents.config.flow };
        [contents.llm, contents.flow, contents.hift] = ["llm.pt", "flow.pt", "hift.pt"].map(synthetic_tensors);
        contents.fingerprint = SYNTHETIC.into();
        Self(Arc::new(contents))
    }

    /// Whether this is [`synthetic`](Self::synthetic).
    pub fn is_synthetic(&self) -> bool {
        self.0.fingerprint == SYNTHETIC
    }
}

fn mini() -> Contents {
    let bytes = |wanted: &str| MINI_FILES.iter().find(|(name, _)| *name == wanted).expect("the file is embedded").1;
    let blob = |name: &str| Blob::from_bytes(name, bytes(name));
    let frontend = Frontend::Embedded(super::files::ONNX_FILES.map(bytes));
    Contents::official(blob("llm.pt"), frontend, |name| Ok(blob(name))).expect("the embedded model is whole")
}

fn synthetic_tensors(file: &str) -> Tensors {
    let mut by_name = HashMap::new();
    for row in include_str!("../../../../models/full-size-tensors.tsv").lines() {
        if let [owner, name, shape, offset, scale] = row.split('\t').collect::<Vec<_>>()[..]
            && owner == file
            && let (Ok(offset), Ok(scale)) = (offset.parse(), scale.parse())
        {
            let shape = shape.split('x').flat_map(str::parse).collect();
            let storage = Storage::Synthetic { stream: Uniform::named(name), offset, scale };
            by_name.insert(short_name(name), StoredTensor::dense(storage, shape));
        }
    }
    Tensors { file: file.into(), by_name }
}

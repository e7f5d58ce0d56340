//! Finding a model's files, in the forms that users have them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cosy_frontend::{FrontendFiles, OnnxFile};

use super::blob::Blob;
use super::config::Config;
use super::settings::Settings;
use super::tensor::Tensors;
use super::{gguf, torch};
use crate::error::InFile;
use crate::tokenizer::Vocabulary;
use crate::{Error, Result, Tokenizer};

pub const ONNX_FILES: [&str; 2] = ["speech_tokenizer_v3.onnx", "campplus.onnx"];
const MINI_TEXT_EMBEDDING: [usize; 2] = [1088, 256];

/// A model's files, with their indexes read but none of their weights. Cheap to clone.
#[derive(Clone)]
pub struct ModelFiles(pub(crate) Arc<Contents>);

pub(crate) struct Contents {
    pub config: Config,
    pub llm: Tensors,
    pub flow: Tensors,
    pub hift: Tensors,
    pub vocabulary: Vocabulary,
    pub frontend: Frontend,
    pub blobs: Vec<Blob>,
    pub fingerprint: String,
}

pub(crate) enum Frontend {
    Embedded([&'static [u8]; 2]),
    Beside(PathBuf),
}

impl ModelFiles {
    /// Opens the official folder or an LLM checkpoint in it, a cosyvoice.cpp GGUF file, or a folder with one.
    ///
    /// A `hift.pt` beside a GGUF file replaces its vocoder, which the GGUF has rounded.
    pub fn open(path: &Path) -> Result<Self> {
        let contents = if path.is_dir() {
            Contents::from_file(&main_file(path)?)
        } else if path.exists() {
            Contents::from_file(path)
        } else {
            Err(Error::file(path.display(), "there is no such file or folder"))
        };
        contents.map(|contents| Self(Arc::new(contents)))
    }

    /// Every file on disk that the model uses.
    pub fn paths(&self) -> Vec<PathBuf> {
        let Frontend::Beside(folder) = &self.0.frontend else { return Vec::new() };
        let frontend = ONNX_FILES.iter().filter_map(|name| find_onnx(folder, name).ok());
        self.0.blobs.iter().map(|blob| PathBuf::from(&*blob.name)).chain(frontend).collect()
    }

    /// Whether this is the miniature demo model, or a copy of it.
    pub fn is_mini(&self) -> bool {
        self.0.llm.get("embed_tokens.weight").is_ok_and(|table| table.shape == MINI_TEXT_EMBEDDING)
    }

    /// Tells these weights from others, alike on every machine. It comes from samples of the files.
    pub fn fingerprint(&self) -> String {
        self.0.fingerprint.clone()
    }

    /// The two ONNX models that turn a clip into a [`Voice`](crate::Voice).
    pub fn frontend(&self) -> Result<FrontendFiles> {
        let [speech_tokenizer, campplus] = match &self.0.frontend {
            Frontend::Embedded(files) => files.map(|bytes| Ok(OnnxFile::Embedded(bytes))),
            Frontend::Beside(folder) => ONNX_FILES.map(|name| find_onnx(folder, name).map(OnnxFile::Path)),
        };
        Ok(FrontendFiles { speech_tokenizer: speech_tokenizer?, campplus: campplus? })
    }

    /// The text tokenizer alone.
    pub fn tokenizer(&self) -> Result<Tokenizer> {
        Tokenizer::new(&self.0.vocabulary)
    }
}

impl Contents {
    fn from_file(path: &Path) -> Result<Self> {
        let (folder, blob) = (path.parent().unwrap_or(Path::new("")), Blob::open(path)?);
        if has_extension(path, "pt") {
            return Self::official(blob, Frontend::Beside(folder.into()), |name| Blob::open(&folder.join(name)));
        }
        let gguf::Gguf { settings, tensors } = gguf::read(&blob)?;
        let (mut blobs, mut hift) = (vec![blob], tensors.clone());
        if folder.join("hift.pt").exists() {
            let blob = Blob::open(&folder.join("hift.pt"))?;
            let original = torch::read(&blob)?;
            let width = |tensors: &Tensors| tensors.get("conv_pre.bias").map(|bias| bias.shape.clone()).ok();
            if width(&original) == width(&tensors) {
                hift = original;
                blobs.push(blob);
            }
        }
        Ok(Self {
            config: Config::from_gguf(&settings)?,
            llm: tensors.clone(),
            flow: tensors,
            hift,
            vocabulary: Vocabulary::Gguf(settings),
            frontend: Frontend::Beside(folder.into()),
            fingerprint: fingerprint(&blobs)?,
            blobs,
        })
    }

    pub fn official(llm: Blob, frontend: Frontend, open: impl Fn(&str) -> Result<Blob>) -> Result<Self> {
        let [flow, hift, yaml] = ["flow.pt", "hift.pt", "cosyvoice3.yaml"].map(&open);
        let [qwen, vocab, merges, added] = ["config.json", "vocab.json", "merges.txt", "tokenizer_config.json"]
            .map(|name| open(&format!("CosyVoice-BlankEN/{name}")));
        let blobs = [llm, flow?, hift?, yaml?, qwen?, vocab?, merges?, added?];
        let [llm, flow, hift, yaml, qwen, vocab, merges, added] = blobs.clone();
        Ok(Self {
            config: Config::from_official(&Settings::from_yaml(&yaml)?, &Settings::from_yaml(&qwen)?)?,
            llm: torch::read(&llm)?,
            flow: torch::read(&flow)?,
            hift: torch::read(&hift)?,
            vocabulary: Vocabulary::Official { vocab, merges, added },
            frontend,
            fingerprint: fingerprint(&blobs)?,
            blobs: blobs.into(),
        })
    }
}

fn fingerprint(blobs: &[Blob]) -> Result<String> {
    let mut hasher = blake3::Hasher::new();
    blobs.iter().try_for_each(|blob| blob.sample_into(&mut hasher))?;
    Ok(hasher.finalize().to_hex()[..32].into())
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

fn main_file(folder: &Path) -> Result<PathBuf> {
    if let Some(llm) = ["llm.pt", "llm.rl.pt"].iter().map(|name| folder.join(name)).find(|path| path.exists()) {
        return Ok(llm);
    }
    let entries = folder.read_dir().in_file(folder.display())?.flatten().map(|entry| entry.path());
    // macOS leaves a `._` file beside each real one on foreign disks.
    let is_hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    match &entries.filter(|path| has_extension(path, "gguf") && !is_hidden(path)).collect::<Vec<_>>()[..] {
        [only] => Ok(only.clone()),
        [] => Err(Error::file(folder.display(), "it holds neither llm.pt nor a GGUF file, so it is not a model")),
        _ => Err(Error::file(folder.display(), "it holds several GGUF files; name the one to use")),
    }
}

/// The F32 file where there is one, else the 8-bit one that cosyvoice.cpp also publishes.
fn find_onnx(folder: &Path, name: &str) -> Result<PathBuf> {
    let names = [name.into(), name.replace(".onnx", ".int8.onnx")];
    let mut places = names.iter().flat_map(|name| [folder.join(name), folder.join("frontend-onnx").join(name)]);
    let missing = || Error::file(folder.join(name).display(), "there is no such file, and cloning a voice needs it");
    places.find(|path| path.is_file()).ok_or_else(missing)
}

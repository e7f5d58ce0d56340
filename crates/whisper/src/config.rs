//! The model's sizes and special tokens.

use std::collections::BTreeMap;
use std::path::Path;

use ggml::Heads;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let bytes = std::fs::read(path).map_err(|cause| Error::file(path, cause))?;
    serde_json::from_slice(&bytes).map_err(|cause| Error::file(path, cause))
}

/// `config.json`.
#[derive(Clone, Copy, Deserialize)]
pub struct Config {
    pub d_model: usize,
    pub num_mel_bins: usize,
    pub vocab_size: usize,
    pub encoder_layers: usize,
    pub encoder_attention_heads: usize,
    pub encoder_ffn_dim: usize,
    pub max_source_positions: usize,
    pub decoder_layers: usize,
    pub decoder_attention_heads: usize,
    pub decoder_ffn_dim: usize,
    pub max_target_positions: usize,
}

impl Config {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join("config.json");
        let config: Self = read_json(&path)?;
        let heads_fit = |count: usize| Heads::SIZES.iter().any(|&size| Some(config.d_model) == count.checked_mul(size));
        let is_usable = heads_fit(config.encoder_attention_heads)
            && heads_fit(config.decoder_attention_heads)
            && [config.encoder_layers, config.decoder_layers].iter().all(|layers| (1..=32).contains(layers))
            && [config.max_source_positions, config.max_target_positions].iter().all(|&positions| positions >= 50)
            && ![config.d_model, config.num_mel_bins, config.encoder_ffn_dim, config.decoder_ffn_dim].contains(&0);
        if is_usable { Ok(config) } else { Err(Error::file(&path, "its sizes are not those of a Whisper model")) }
    }
}

/// `generation_config.json`. Ids run: text, the end, other special tokens, `no_timestamps`, timestamps.
#[derive(Deserialize)]
pub struct Tokens {
    #[serde(rename = "decoder_start_token_id")]
    pub start: usize,
    #[serde(rename = "eos_token_id")]
    pub end: usize,
    #[serde(rename = "prev_sot_token_id")]
    pub context: usize,
    #[serde(rename = "no_timestamps_token_id")]
    pub no_timestamps: usize,
    pub lang_to_id: BTreeMap<String, usize>,
    pub task_to_id: Tasks,
    /// Symbols that stand for noises, music and speakers' names.
    pub suppress_tokens: Vec<usize>,
    /// How many tokens the decoder can hold.
    #[serde(skip)]
    pub positions: usize,
}

#[derive(Deserialize)]
pub struct Tasks {
    pub transcribe: usize,
}

impl Tokens {
    pub fn read(folder: &Path, config: &Config) -> Result<Self> {
        let path = folder.join("generation_config.json");
        let tokens = Self { positions: config.max_target_positions, ..read_json(&path)? };
        let mut special = [tokens.start, tokens.context, tokens.task_to_id.transcribe]
            .into_iter()
            .chain(tokens.lang_to_id.values().copied());
        let is_usable = special.all(|id| id > tokens.end && id < tokens.no_timestamps)
            && tokens.no_timestamps < config.vocab_size.saturating_sub(1)
            && tokens.suppress_tokens.iter().all(|&id| id < tokens.no_timestamps)
            && !tokens.lang_to_id.is_empty();
        if is_usable {
            Ok(tokens)
        } else {
            Err(Error::file(&path, "its tokens are not those of a multilingual Whisper"))
        }
    }

    pub fn no_speech(&self) -> usize {
        self.no_timestamps - 1
    }

    pub fn first_timestamp(&self) -> usize {
        self.no_timestamps + 1
    }

    pub fn language(&self, code: &str) -> Result<usize> {
        self.lang_to_id.get(&format!("<|{code}|>")).copied().ok_or_else(|| Error::UnknownLanguage(code.to_owned()))
    }

    pub fn language_code(&self, token: usize) -> &str {
        self.lang_to_id.iter().find(|&(_, &id)| id == token).map_or("", |(name, _)| name.trim_matches(['<', '|', '>']))
    }
}

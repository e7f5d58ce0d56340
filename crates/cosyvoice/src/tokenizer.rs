//! Text to token ids: Qwen2's byte-level BPE, and the tags that CosyVoice3 adds.

use std::collections::{BTreeMap, HashSet};

use serde::Deserialize;
use tokenizers::models::bpe::{BPE, Vocab};
use tokenizers::normalizers::NFC;
use tokenizers::pre_tokenizers::byte_level::ByteLevel;
use tokenizers::pre_tokenizers::sequence::Sequence;
use tokenizers::pre_tokenizers::split::{Split, SplitPattern};
use tokenizers::{AddedToken, SplitDelimiterBehavior};

use crate::checkpoint::blob::Blob;
use crate::checkpoint::settings::Settings;
use crate::error::InFile;
use crate::{Error, Result};

const WORDS: &str =
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+";
const END_OF_PROMPT: &str = "<|endofprompt|>";
const ADDED_TOKENS: &str = include_str!("../../../models/special-tokens.json");

/// Where a model keeps its vocabulary.
pub(crate) enum Vocabulary {
    Official { vocab: Blob, merges: Blob, added: Blob },
    Gguf(Settings),
}

#[derive(Deserialize)]
struct TokenizerConfig {
    added_tokens_decoder: BTreeMap<u32, Added>,
}

#[derive(Deserialize)]
struct Added {
    content: String,
}

/// Tags such as `[breath]` become single tokens. Control tokens, `<|…|>`, stay ordinary text.
pub struct Tokenizer {
    inner: tokenizers::Tokenizer,
    tags: HashSet<u32>,
    pub(crate) end_of_prompt: u32,
    pub(crate) largest_id: u32,
}

impl Tokenizer {
    pub(crate) fn new(vocabulary: &Vocabulary) -> Result<Self> {
        let added_tokens: Vec<String> = serde_json::from_str(ADDED_TOKENS).expect("the embedded list is JSON");
        let (mut ids, merges, file): (Vocab, _, _) = match vocabulary {
            Vocabulary::Official { vocab, merges, added } => {
                let mut ids: Vocab = serde_json::from_str(&vocab.text()?).in_file(&vocab.name)?;
                let config: TokenizerConfig = serde_json::from_str(&added.text()?).in_file(&added.name)?;
                ids.extend(config.added_tokens_decoder.into_iter().map(|(id, token)| (token.content, id)));
                (ids, pairs(merges.text()?.lines().filter(|line| !line.starts_with("#version"))), &merges.name)
            }
            Vocabulary::Gguf(keys) => {
                let ids = keys.texts("tokenizer.vocab.tokens")?.iter().cloned().zip(0..).collect();
                (ids, pairs(keys.texts("tokenizer.model.merges")?.iter().map(String::as_str)), &keys.file)
            }
        };
        for token in &added_tokens {
            let next = ids.len() as u32;
            ids.entry(token.clone()).or_insert(next);
        }
        // BPE would silently drop a byte that it has no token for.
        if !ByteLevel::alphabet().iter().all(|byte| ids.contains_key(&byte.to_string())) {
            return Err(Error::file(file, "its vocabulary cannot spell every byte"));
        }
        // The library does not check that a merge's result fits the buffer that it builds it in.
        if let Some((left, right)) = merges.iter().find(|(left, right)| !ids.contains_key(&format!("{left}{right}"))) {
            return Err(Error::file(file, format!("its merge of {left:?} and {right:?} is not in the vocabulary")));
        }

        let tags: Vec<_> = added_tokens.into_iter().filter(|token| !token.starts_with("<|")).collect();
        let (end_of_prompt, largest_id) = (ids[END_OF_PROMPT], ids.values().copied().max().unwrap_or(0));
        let tag_ids = tags.iter().map(|tag| ids[tag]).collect();
        let build = || -> tokenizers::Result<_> {
            let mut inner = tokenizers::Tokenizer::new(BPE::builder().vocab_and_merges(ids, merges).build()?);
            let words = Split::new(SplitPattern::Regex(WORDS.into()), SplitDelimiterBehavior::Isolated, false)?;
            inner.with_normalizer(Some(NFC))?;
            inner.with_pre_tokenizer(Some(Sequence::new(vec![
                words.into(),
                ByteLevel::new(false, false, false).into(),
            ])));
            inner.add_special_tokens(tags.into_iter().map(|tag| AddedToken::from(tag, true)))?;
            Ok(inner)
        };
        Ok(Self { inner: build().in_file(file)?, tags: tag_ids, end_of_prompt, largest_id })
    }

    /// The ids of a text.
    pub fn encode(&self, text: &str) -> Vec<u32> {
        self.inner.encode_fast(text, false).expect("every byte has a token").get_ids().to_vec()
    }

    /// How many tokens a text has.
    pub fn count(&self, text: &str) -> usize {
        self.encode(text).len()
    }

    pub(crate) fn is_tag(&self, id: u32) -> bool {
        self.tags.contains(&id)
    }
}

fn pairs<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<(String, String)> {
    lines.filter_map(|line| line.split_once(' ')).map(|(left, right)| (left.into(), right.into())).collect()
}

//! Text tokens and the bytes that they stand for.

use std::collections::HashMap;
use std::path::Path;

use crate::Result;
use crate::config::read_json;

pub struct Vocabulary(HashMap<usize, Vec<u8>>);

impl Vocabulary {
    pub fn read(folder: &Path) -> Result<Self> {
        // Byte-level BPE writes a printable byte as itself, and the others as U+0100 onwards.
        let (printable, others): (Vec<u8>, Vec<u8>) =
            (0..=255).partition(|byte| matches!(byte, 33..=126 | 161..=172 | 174..));
        let byte_of = |c: char| match u8::try_from(c) {
            Ok(byte) => printable.binary_search(&byte).ok().map(|_| byte),
            Err(_) => others.get(c as usize - 256).copied(),
        };
        let ids: HashMap<String, usize> = read_json(&folder.join("vocab.json"))?;
        Ok(Self(ids.into_iter().map(|(token, id)| (id, token.chars().filter_map(byte_of).collect())).collect()))
    }

    pub fn decode(&self, tokens: &[usize]) -> String {
        let bytes: Vec<u8> = tokens.iter().filter_map(|token| self.0.get(token)).flatten().copied().collect();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// The longest token again and again, which is near enough to BPE for a short prompt.
    pub fn encode(&self, text: &str) -> Vec<usize> {
        let mut rest = text.as_bytes();
        let longest = std::iter::from_fn(|| {
            let matching = self.0.iter().filter(|(_, bytes)| !bytes.is_empty() && rest.starts_with(bytes));
            let (&token, bytes) = matching.max_by_key(|(_, bytes)| bytes.len())?;
            rest = &rest[bytes.len()..];
            Some(token)
        });
        longest.collect()
    }
}

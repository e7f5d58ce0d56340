//! What the LLM is given in each mode.

use super::network::Token;
use super::sampler::Length;
use crate::{Result, SPEECH_TOKENS, Tokenizer, Voice};

const PREFIX: &str = "You are a helpful assistant.";
const START: Token = Token::Speech(SPEECH_TOKENS);
const TASK: Token = Token::Speech(SPEECH_TOKENS + 2);

/// How the LLM is prompted. The voice's timbre comes through in all of them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Carry on from the clip, in its accent and manner. Without a transcript this is `CrossLingual`.
    #[default]
    ZeroShot,
    /// Take no manner from the clip, which suits text in another language.
    CrossLingual,
    /// Follow an instruction, such as "Speak slowly."
    Instruct(String),
}

/// One segment to speak.
#[derive(Clone, Debug)]
pub struct Utterance<'a> {
    /// Normalised text, of about [`MAX_TEXT_TOKENS`](crate::MAX_TEXT_TOKENS) tokens at most.
    pub text: &'a str,
    pub voice: &'a Voice,
    pub mode: Mode,
    /// The same seed gives the same take on the same machine.
    pub seed: u64,
}

pub struct Prompt {
    pub tokens: Vec<Token>,
    pub length: Length,
}

impl Prompt {
    pub fn new(utterance: &Utterance, tokenizer: &Tokenizer) -> Result<Self> {
        let voice = utterance.voice;
        voice.check()?;
        let transcript = voice.transcript.as_deref().map(without_prefix).unwrap_or_default();
        let (instruction, transcript, speech) = match &utterance.mode {
            Mode::ZeroShot if !transcript.is_empty() => ("", transcript, &voice.tokens[..]),
            Mode::Instruct(instruction) => (without_prefix(instruction), "", &[][..]),
            _ => ("", "", &[][..]),
        };
        let mut prompt_text = tokenizer.encode(format!("{PREFIX} {instruction}").trim_end());
        prompt_text.push(tokenizer.end_of_prompt);
        prompt_text.extend(tokenizer.encode(transcript));
        let text = tokenizer.encode(utterance.text);
        let spoken = text.iter().filter(|&&id| !tokenizer.is_tag(id)).count();
        Ok(Self { tokens: sequence(&prompt_text, &text, speech), length: Length::for_text(spoken, text.len()) })
    }
}

pub fn sequence(prompt_text: &[u32], text: &[u32], speech: &[u32]) -> Vec<Token> {
    let text = prompt_text.iter().chain(text).map(|&id| Token::Text(id));
    [START].into_iter().chain(text).chain([TASK]).chain(speech.iter().map(|&id| Token::Speech(id))).collect()
}

/// People paste transcripts and instructions with the prefix and marker that other programs make them type.
fn without_prefix(text: &str) -> &str {
    let text = text.trim().trim_start_matches(PREFIX).trim();
    text.trim_start_matches("<|endofprompt|>").trim_end_matches("<|endofprompt|>").trim()
}

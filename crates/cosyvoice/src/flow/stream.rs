//! Flow over a growing run of tokens. Each frame is computed once: a voice's once ever, a stream's as they come.

use std::sync::Arc;

use ggml::Cancel;

use super::{Flow, History, State};
use crate::cache::Cache;
use crate::checkpoint::config::FRAMES_PER_TOKEN;
use crate::noise::MOST_FRAMES;
use crate::{Attention, Error, MEL_BINS, Result, SPEECH_TOKENS, Voice};

/// A voice with the chunks that are the same in every utterance already computed.
pub struct PreparedVoice {
    pub(super) tokens: Vec<u32>,
    pub(super) mel: Vec<f32>,
    pub(super) speaker: Vec<f32>,
    state: Option<State>,
}

impl PreparedVoice {
    pub fn bytes(&self) -> usize {
        self.state.as_ref().map_or(0, |state| state.arena.bytes())
    }
}

impl Flow {
    /// The tokens of the whole chunks that `available` tokens settle, lookahead included.
    fn settled(&self, available: usize) -> usize {
        match self.attention {
            Attention::Full => 0,
            Attention::Chunked => {
                available.saturating_sub(self.encoder.lookahead()) / self.config.chunk_tokens * self.config.chunk_tokens
            }
        }
    }

    /// Prepares as much of a voice as `budget` bytes hold. `saved` is a cache, and the name for the state in it.
    pub fn prepare(
        &self,
        voice: &Voice,
        budget: usize,
        saved: Option<(&Cache, &str)>,
        cancel: &Cancel,
    ) -> Result<PreparedVoice> {
        let speaker = self.encoder.speaker(&self.device, &voice.speaker, cancel)?;
        let mut prepared = PreparedVoice { tokens: voice.tokens.clone(), mel: voice.mel.clone(), speaker, state: None };
        let frames = (self.settled(voice.tokens.len()) * FRAMES_PER_TOKEN).min(self.frames_within(budget));
        if frames == 0 {
            return Ok(prepared);
        }
        let state = self.state(frames);
        if !saved.map_or(Ok(false), |(cache, key)| cache.open_state(key, &state.arena))? {
            state.arena.zero()?;
            let input = self.start(&prepared, &voice.tokens, 0..frames / FRAMES_PER_TOKEN, cancel)?;
            self.solve(input, History { earlier: &[], kept_in: Some(&state) }, cancel)?;
            saved.inspect(|(cache, key)| cache.save_state(key, state.arena.clone()));
        }
        prepared.state = Some(State { frames, ..state });
        Ok(prepared)
    }
}

pub struct FlowStream<'a> {
    pub flow: &'a Flow,
    voice: Arc<PreparedVoice>,
    /// The voice's, then the new ones.
    tokens: Vec<u32>,
    /// How many of them have their frames.
    done: usize,
    state: Option<State>,
    /// The frames whose state may be kept.
    capacity: usize,
}

impl<'a> FlowStream<'a> {
    /// `budget` is the bytes for the stream's own state.
    pub fn new(flow: &'a Flow, voice: Arc<PreparedVoice>, budget: usize) -> Self {
        let done = voice.state.as_ref().map_or(0, |state| state.frames / FRAMES_PER_TOKEN);
        let capacity = flow.frames_within(budget).min(MOST_FRAMES);
        Self { flow, tokens: voice.tokens.clone(), voice, done, state: None, capacity }
    }

    pub fn push(&mut self, tokens: &[u32]) -> Result<()> {
        if tokens.iter().any(|&token| token >= SPEECH_TOKENS) {
            return Err(Error::Input("the speech tokens are damaged; speak the text again".into()));
        }
        if (self.tokens.len() + tokens.len()) * FRAMES_PER_TOKEN > MOST_FRAMES {
            return Err(Error::Input("one segment and its voice cannot last more than five minutes".into()));
        }
        self.tokens.extend(tokens);
        Ok(())
    }

    /// How many more tokens the next `chunks` chunks need.
    pub fn tokens_short_of(&self, chunks: usize) -> usize {
        (self.done + chunks * self.flow.config.chunk_tokens + self.flow.encoder.lookahead())
            .saturating_sub(self.tokens.len())
    }

    /// Whether the next chunk's tokens are here, and its state fits the budget.
    pub fn has_chunk(&self) -> bool {
        self.done < self.flow.settled(self.tokens.len())
            && self.state.as_ref().map_or(0, |state| state.frames) < self.capacity
    }

    /// The new frames of that chunk. One that the voice fills has none.
    pub fn next_chunk(&mut self, cancel: &Cancel) -> Result<Vec<f32>> {
        assert!(self.has_chunk());
        let (end, frames) =
            (self.done + self.flow.config.chunk_tokens, self.flow.config.chunk_tokens * FRAMES_PER_TOKEN);
        let state = match self.state.take() {
            Some(state) => state,
            None => {
                let state = self.flow.state(self.capacity);
                state.arena.zero()?;
                state
            }
        };
        let earlier: Vec<_> = self.voice.state.iter().collect();
        let mel = self.frames(end, History { earlier: &earlier, kept_in: Some(&state) }, cancel)?;
        (self.state, self.done) = (Some(State { frames: state.frames + frames, ..state }), end);
        Ok(mel)
    }

    /// All the remaining new frames, in one piece that keeps no state.
    pub fn finish(&mut self, cancel: &Cancel) -> Result<Vec<f32>> {
        if self.tokens.len() == self.voice.tokens.len() {
            return Ok(Vec::new());
        }
        let state = self.state.take();
        let earlier: Vec<_> = self.voice.state.iter().chain(&state).collect();
        self.frames(self.tokens.len(), History { earlier: &earlier, kept_in: None }, cancel)
    }

    fn frames(&self, end: usize, history: History, cancel: &Cancel) -> Result<Vec<f32>> {
        let mut mel =
            self.flow.solve(self.flow.start(&self.voice, &self.tokens, self.done..end, cancel)?, history, cancel)?;
        mel.drain(..self.voice.tokens.len().min(end).saturating_sub(self.done) * FRAMES_PER_TOKEN * MEL_BINS);
        Ok(mel)
    }
}

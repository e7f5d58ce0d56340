//! Flow over a growing run of tokens. Each frame is computed once: a voice's once ever, a stream's as they come.

use std::sync::Arc;

use ggml::Cancel;

use super::{Flow, History, State};
use crate::cache::Cache;
use crate::checkpoint::config::FRAMES_PER_TOKEN;
use crate::error::ensure_finite;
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
            ensure_finite(&self.solve(input, History { earlier: &[], kept_in: Some(&state) }, cancel)?)?;
            saved.inspect(|(cache, key)| cache.save_state(key, state.arena.clone()));
        }
        prepared.state = Some(State { frames, ..state });
        Ok(prepared)
    }
}

pub struct FlowStream<'a> {
    flow: &'a Flow,
    voice: Arc<PreparedVoice>,
    /// The voice's, then the new ones.
    tokens: Vec<u32>,
    /// How many of them have their frames.
    done: usize,
    state: Option<State>,
    budget: usize,
}

impl<'a> FlowStream<'a> {
    /// `budget` covers the voice's state too.
    pub fn new(flow: &'a Flow, voice: Arc<PreparedVoice>, budget: usize) -> Self {
        let done = voice.state.as_ref().map_or(0, |state| state.frames / FRAMES_PER_TOKEN);
        let budget = budget.saturating_sub(voice.bytes());
        Self { flow, tokens: voice.tokens.clone(), voice, done, state: None, budget }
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

    /// The new frames of the next chunk, if its tokens are here and its state fits the budget.
    pub fn next_chunk(&mut self, cancel: &Cancel) -> Result<Option<Vec<f32>>> {
        let end = (self.done.max(self.voice.tokens.len()) + 1).next_multiple_of(self.flow.config.chunk_tokens);
        let frames = (end - self.done) * FRAMES_PER_TOKEN;
        let room = self
            .state
            .as_ref()
            .map_or_else(|| self.flow.frames_within(self.budget), |state| state.capacity - state.frames);
        if end > self.flow.settled(self.tokens.len()) || frames > room {
            return Ok(None);
        }
        let state = match self.state.take() {
            Some(state) => state,
            None => {
                let state = self.flow.state(room.min(MOST_FRAMES));
                state.arena.zero()?;
                state
            }
        };
        let earlier: Vec<_> = self.voice.state.iter().collect();
        let mel = self.frames(end, History { earlier: &earlier, kept_in: Some(&state) }, cancel)?;
        (self.state, self.done) = (Some(State { frames: state.frames + frames, ..state }), end);
        Ok(Some(mel))
    }

    /// All the remaining new frames, in one piece that keeps no state.
    pub fn finish(self, cancel: &Cancel) -> Result<Vec<f32>> {
        if self.tokens.len() == self.voice.tokens.len() {
            return Ok(Vec::new());
        }
        let earlier: Vec<_> = self.voice.state.iter().chain(&self.state).collect();
        self.frames(self.tokens.len(), History { earlier: &earlier, kept_in: None }, cancel)
    }

    fn frames(&self, end: usize, history: History, cancel: &Cancel) -> Result<Vec<f32>> {
        let mut mel =
            self.flow.solve(self.flow.start(&self.voice, &self.tokens, self.done..end, cancel)?, history, cancel)?;
        ensure_finite(&mel)?;
        mel.drain(..self.voice.tokens.len().saturating_sub(self.done) * FRAMES_PER_TOKEN * MEL_BINS);
        Ok(mel)
    }
}

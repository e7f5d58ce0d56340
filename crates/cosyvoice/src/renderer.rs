//! Speech tokens to samples, as the tokens arrive.

use ggml::Cancel;

use crate::flow::FlowStream;
use crate::hift::HiftStream;
use crate::stretch::Stretch;
use crate::{Error, Result, SPEEDS, Synthesizer, Voice};

/// When nobody is listening yet, state is kept only to give Flow something to do while the LLM works. More threads get
/// through more of it in that time.
const UNHEARD_STATE_BYTES_A_THREAD: usize = 80 << 20;

/// When samples are handed over. They are the same samples either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    /// After the last token, which takes the least memory.
    Whole,
    /// A second at a time, as soon as its tokens exist.
    Streamed,
}

/// One segment on its way through Flow and HiFT.
pub struct Renderer<'a> {
    synthesizer: &'a Synthesizer,
    delivery: Delivery,
    /// With the tokens, what Flow needs to start again on the CPU.
    voice: Voice,
    tokens: Vec<u32>,
    flow: FlowStream<'a>,
    mel: Handed,
    stretch: Stretch,
    hift: HiftStream<'a>,
    samples: Handed,
    /// Samples that wait for the last token.
    held: Vec<f32>,
}

/// Counts a stage's values, so that none is handed on twice when it starts again.
#[derive(Default)]
struct Handed {
    made: usize,
    handed: usize,
}

impl Handed {
    fn unseen<'v>(&mut self, values: &'v [f32]) -> &'v [f32] {
        let repeated = (self.handed - self.made).min(values.len());
        self.made += values.len();
        self.handed = self.handed.max(self.made);
        &values[repeated..]
    }
}

fn flow_stream<'a>(
    synthesizer: &'a Synthesizer,
    voice: &Voice,
    delivery: Delivery,
    cancel: &Cancel,
) -> Result<FlowStream<'a>> {
    let (flow, voice) = synthesizer.prepared(voice, cancel)?;
    let budget = synthesizer.state_budget().saturating_sub(voice.bytes());
    let unheard = UNHEARD_STATE_BYTES_A_THREAD * synthesizer.threads();
    let budget = if delivery == Delivery::Whole { budget.min(unheard) } else { budget };
    Ok(FlowStream::new(flow, voice, budget))
}

impl<'a> Renderer<'a> {
    pub(crate) fn new(
        synthesizer: &'a Synthesizer,
        voice: &Voice,
        speed: f32,
        delivery: Delivery,
        cancel: &Cancel,
    ) -> Result<Self> {
        if !SPEEDS.contains(&speed) {
            return Err(Error::Input(format!("the speed must be from {} to {}", SPEEDS.start(), SPEEDS.end())));
        }
        let Synthesizer { hift, origin, .. } = synthesizer;
        let first = &**hift;
        Ok(Self {
            synthesizer,
            delivery,
            voice: voice.clone(),
            tokens: Vec::new(),
            flow: flow_stream(synthesizer, voice, delivery, cancel)?,
            mel: Handed::default(),
            stretch: Stretch::new(speed),
            hift: HiftStream::new(first).or_else(|error| HiftStream::new(hift.recover(first, error, origin)?))?,
            samples: Handed::default(),
            held: Vec::new(),
        })
    }

    /// Adds tokens. When streaming, `sink` gets the samples of any chunks that they complete.
    pub fn push(&mut self, tokens: &[u32], cancel: &Cancel, sink: &mut dyn FnMut(&[f32])) -> Result<()> {
        self.queue(tokens)?;
        while self.delivery == Delivery::Streamed && self.has_chunk() {
            self.render_chunk(cancel, sink)?;
        }
        Ok(())
    }

    /// Gives `sink` all the remaining samples.
    pub fn finish(mut self, cancel: &Cancel, sink: &mut dyn FnMut(&[f32])) -> Result<()> {
        let mel = self.next_mel(true, cancel)?;
        if !self.held.is_empty() {
            sink(&self.held);
        }
        self.vocode(&mel, true, cancel, sink)
    }

    pub(crate) fn queue(&mut self, tokens: &[u32]) -> Result<()> {
        self.flow.push(tokens)?;
        self.tokens.extend(tokens);
        Ok(())
    }

    pub(crate) fn has_chunk(&self) -> bool {
        self.flow.has_chunk()
    }

    pub(crate) fn tokens_short_of_two_chunks(&self) -> usize {
        self.flow.tokens_short_of(2)
    }

    pub(crate) fn render_chunk(&mut self, cancel: &Cancel, sink: &mut dyn FnMut(&[f32])) -> Result<()> {
        let mel = self.next_mel(false, cancel)?;
        self.vocode(&mel, false, cancel, sink)
    }

    fn next_mel(&mut self, is_last: bool, cancel: &Cancel) -> Result<Vec<f32>> {
        let _timer = self.synthesizer.clock.flow();
        while is_last || self.flow.has_chunk() {
            match if is_last { self.flow.finish(cancel) } else { self.flow.next_chunk(cancel) } {
                Ok(mel) => return Ok(self.mel.unseen(&mel).into()),
                Err(error) => self.synthesizer.recover_flow(self.flow.flow, error)?,
            }
            (self.flow, self.mel.made) = (flow_stream(self.synthesizer, &self.voice, self.delivery, cancel)?, 0);
            self.flow.push(&self.tokens)?;
        }
        Ok(Vec::new())
    }

    fn vocode(&mut self, mel: &[f32], is_last: bool, cancel: &Cancel, sink: &mut dyn FnMut(&[f32])) -> Result<()> {
        let Synthesizer { hift, origin, clock, .. } = self.synthesizer;
        let _timer = clock.hift();
        let mut deliver = |samples: &[f32]| {
            if is_last || self.delivery == Delivery::Streamed { sink(samples) } else { self.held.extend(samples) }
        };
        let mut mel = self.stretch.push(mel, is_last);
        while let Err(error) =
            self.hift.push(&mel, is_last, cancel, &mut |samples| deliver(self.samples.unseen(samples)))
        {
            let again = HiftStream::new(hift.recover(self.hift.hift, error, origin)?)?;
            (mel, self.samples.made) = (std::mem::replace(&mut self.hift, again).mel, 0);
        }
        Ok(())
    }
}

//! Speech tokens to samples, as the tokens arrive.

use ggml::Cancel;

use crate::flow::FlowStream;
use crate::hift::HiftStream;
use crate::stretch::Stretch;
use crate::timings::Clock;
use crate::{Error, Result, SPEEDS, Synthesizer, Voice};

/// When samples are handed over. They are the same samples either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    /// After the last token, which takes the least time and memory.
    Whole,
    /// A second at a time, as soon as its tokens exist.
    Streamed,
}

/// One segment on its way through Flow and HiFT.
pub struct Renderer<'a> {
    delivery: Delivery,
    flow: FlowStream<'a>,
    vocoder: Vocoder<'a>,
}

struct Vocoder<'a> {
    stretch: Stretch,
    hift: HiftStream<'a>,
    clock: &'a Clock,
}

impl Vocoder<'_> {
    fn push(&mut self, mel: &[f32], is_last: bool, cancel: &Cancel, sink: &mut dyn FnMut(&[f32])) -> Result<()> {
        let _timer = self.clock.hift();
        self.hift.push(&self.stretch.push(mel, is_last), is_last, cancel, sink)
    }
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
        let flow = FlowStream::new(&synthesizer.flow, synthesizer.prepared(voice, cancel)?, synthesizer.state_budget);
        let hift = HiftStream::new(&synthesizer.hift)?;
        Ok(Self { delivery, flow, vocoder: Vocoder { stretch: Stretch::new(speed), hift, clock: &synthesizer.clock } })
    }

    /// Adds tokens. When streaming, `sink` gets the samples of any chunks that they complete.
    pub fn push(&mut self, tokens: &[u32], cancel: &Cancel, sink: &mut dyn FnMut(&[f32])) -> Result<()> {
        self.flow.push(tokens)?;
        while self.delivery == Delivery::Streamed {
            let timer = self.vocoder.clock.flow();
            let Some(mel) = self.flow.next_chunk(cancel)? else { break };
            drop(timer);
            self.vocoder.push(&mel, false, cancel, sink)?;
        }
        Ok(())
    }

    /// Gives `sink` all the remaining samples.
    pub fn finish(mut self, cancel: &Cancel, sink: &mut dyn FnMut(&[f32])) -> Result<()> {
        let timer = self.vocoder.clock.flow();
        let mel = self.flow.finish(cancel)?;
        drop(timer);
        self.vocoder.push(&mel, true, cancel, sink)
    }
}

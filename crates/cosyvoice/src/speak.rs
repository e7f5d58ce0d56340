//! One segment through all three stages.
//!
//! On a CPU the LLM waits for memory and Flow for arithmetic, so the two run side by side, each on some of the cores.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use ggml::Cancel;

use crate::{Decoder, Delivery, Progress, Result, Synthesizer, Utterance};

impl Synthesizer {
    /// Speaks one segment to `sink`, as mono samples at [`SAMPLE_RATE`](crate::SAMPLE_RATE), and returns its speech
    /// tokens. When streaming, a take can turn out bad after `sink` has had some of it.
    pub fn speak(
        &self,
        utterance: &Utterance,
        speed: f32,
        delivery: Delivery,
        cancel: &Cancel,
        sink: &mut dyn FnMut(&[f32]),
    ) -> Result<Vec<u32>> {
        let mut renderer = self.renderer(utterance.voice, speed, delivery, cancel)?;
        let (mut decoder, mut tokens) = (self.decoder(1)?, Vec::new());
        decoder.start(utterance, cancel)?;
        let can_overlap = self.llm.device.is_cpu() && self.flow.device.is_cpu() && self.threads() > 1;
        while !decoder.is_idle() {
            let new = if can_overlap && renderer.has_chunk() {
                // A listener is better served by this chunk than by tokens beyond the next.
                let wanted =
                    if delivery == Delivery::Streamed { renderer.tokens_short_of_two_chunks() } else { usize::MAX };
                self.decode_during(&mut decoder, wanted, cancel, || renderer.render_chunk(cancel, sink))?
            } else {
                renderer.push(&[], cancel, sink)?;
                next_token(&mut decoder, cancel)?.into_iter().collect()
            };
            renderer.queue(&new)?;
            tokens.extend(new);
        }
        drop(decoder);
        renderer.push(&[], cancel, sink)?;
        renderer.finish(cancel, sink)?;
        Ok(tokens)
    }

    /// Decodes up to `wanted` tokens while `work` runs.
    fn decode_during(
        &self,
        decoder: &mut Decoder,
        wanted: usize,
        cancel: &Cancel,
        work: impl FnOnce() -> Result<()>,
    ) -> Result<Vec<u32>> {
        let (llm, flow, all) = (&self.llm.device, &self.flow.device, self.threads());
        llm.limit_threads(all / 2);
        flow.limit_threads(all - all / 2);
        let is_done = AtomicBool::new(false);
        let (worked, tokens) = thread::scope(|scope| {
            let decoding = scope.spawn(|| {
                let is_wanted = |&count: &usize| count < wanted && !is_done.load(Ordering::Relaxed);
                let tokens =
                    (0..).take_while(is_wanted).map_while(|_| next_token(decoder, cancel).transpose()).collect();
                flow.limit_threads(all);
                tokens
            });
            let worked = work();
            is_done.store(true, Ordering::Relaxed);
            (worked, decoding.join().expect("decoding does not panic"))
        });
        llm.limit_threads(all);
        worked.and(tokens)
    }
}

/// `None` once the take has ended well.
fn next_token(decoder: &mut Decoder, cancel: &Cancel) -> Result<Option<u32>> {
    while !decoder.is_idle() {
        match decoder.step(cancel)?.pop() {
            Some((_, Progress::Token(token))) => return Ok(Some(token)),
            Some((_, Progress::Finished(verdict))) => verdict?,
            None => {}
        }
    }
    Ok(None)
}

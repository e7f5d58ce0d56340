//! One segment through all three stages.
//!
//! On a CPU the LLM waits for memory and Flow for arithmetic, so the two run side by side, each on some of the cores.
//! On CUDA a stream's small kernels leave the card mostly idle, so there too.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use ggml::{Cancel, Device};

use crate::{Decoder, Delivery, Progress, Result, Synthesizer, Utterance, Voice};

const MOST_TAKES_AT_ONCE: usize = 4;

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
        let both = |test: fn(&Device) -> bool| test(&self.llm.device) && test(&self.flow.device);
        let can_overlap =
            self.threads() > 1 && (both(Device::is_cpu) || (both(Device::is_cuda) && delivery == Delivery::Streamed));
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

    /// The samples of several takes, each a voice, its tokens and a speed; or `None` if rendering them one by one is as
    /// fast. CUDA finishes a graph in about the time that the CPU needs to prepare the next.
    pub fn render_together(&self, takes: &[(&Voice, &[u32], f32)], cancel: &Cancel) -> Option<Vec<Result<Vec<f32>>>> {
        let render = |&(voice, tokens, speed): &(&Voice, &[u32], f32)| {
            let mut samples = Vec::new();
            self.render(voice, tokens, speed, Delivery::Whole, cancel, &mut |more| samples.extend(more))
                .map(|()| samples)
        };
        let workers = self.threads().min(MOST_TAKES_AT_ONCE).min(takes.len());
        (self.flow.device.is_cuda() && workers > 1).then(|| {
            thread::scope(|scope| {
                let shares = takes.chunks(takes.len().div_ceil(workers));
                let running: Vec<_> =
                    shares.map(|share| scope.spawn(|| share.iter().map(render).collect::<Vec<_>>())).collect();
                running.into_iter().flat_map(|worker| worker.join().expect("rendering does not panic")).collect()
            })
        })
    }

    /// Decodes about `wanted` tokens while `work` runs.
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
                let is_wanted = |&count: &usize| {
                    if count >= wanted {
                        flow.limit_threads(all);
                    }
                    // Flow takes the threads only with its next graph, and until then they would be idle.
                    (count < wanted || flow.threads_in_use() < all) && !is_done.load(Ordering::Relaxed)
                };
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

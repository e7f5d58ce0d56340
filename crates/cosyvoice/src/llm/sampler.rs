//! Chooses each speech token from the logits.

use crate::checkpoint::config::Sampling;
use crate::error::ensure_finite;
use crate::noise::Uniform;
use crate::{BadTake, SPEECH_TOKENS};

const SILENCE: [u32; 11] = [1, 2, 28, 29, 55, 248, 494, 2241, 2242, 2322, 2323];
const LONGEST_SILENCE: usize = 5;

/// How many tokens a take may have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Length {
    /// It cannot stop before `least`, and reaching `runaway` is a fault.
    Natural {
        least: usize,
        runaway: usize,
    },
    Forced(usize),
}

impl Length {
    /// For `all` text tokens, of which `spoken` are not tags.
    pub fn for_text(spoken: usize, all: usize) -> Self {
        Self::Natural { least: spoken, runaway: 20 * (all + 7) }
    }

    pub fn most(self) -> usize {
        let (Self::Natural { runaway: most, .. } | Self::Forced(most)) = self;
        most
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Draw {
    /// The LLM reads the token next. Flow hears it unless it only lengthens a long silence.
    Speech {
        id: u32,
        is_heard: bool,
    },
    Stop,
}

pub struct Sampler {
    settings: Sampling,
    length: Length,
    random: Uniform,
    draws: usize,
    generated: Vec<u32>,
}

impl Sampler {
    pub fn new(settings: Sampling, length: Length, seed: u64) -> Self {
        Self { settings, length, random: Uniform(seed), draws: 0, generated: Vec::new() }
    }

    pub fn next(&mut self, logits: &[f32]) -> Result<Draw, BadTake> {
        ensure_finite(logits)?;
        let (speech, count) = (SPEECH_TOKENS as usize, self.generated.len());
        let is_forced = matches!(self.length, Length::Forced(_));
        let mut weights = softmax_weights(if is_forced { &logits[..speech] } else { logits });
        match self.length {
            Length::Forced(length) if count == length => return Ok(Draw::Stop),
            // Every id past the speech ids stops generation, so all of them are masked, ahead of top-k and top-p.
            Length::Natural { least, .. } if count < least => {
                if weights[speech..].iter().sum::<f32>() > weights[..speech].iter().sum() {
                    return Err(BadTake::EndedEarly);
                }
                weights.truncate(speech);
            }
            _ => {}
        }

        let mut id = self.draw(&self.nucleus(&weights)).expect("the likeliest id has weight");
        if self.repeats(id) {
            weights[id as usize] = 0.0;
            id = self.draw(&weights.into_iter().zip(0..).collect::<Vec<_>>()).unwrap_or(id);
        }
        if id >= SPEECH_TOKENS {
            return if count == 0 { Err(BadTake::Empty) } else { Ok(Draw::Stop) };
        }
        self.generated.push(id);
        let silence = self.generated.iter().rev().take(LONGEST_SILENCE + 1).take_while(|id| SILENCE.contains(id));
        match self.length {
            Length::Natural { runaway, .. } if count + 1 >= runaway => Err(BadTake::Runaway),
            Length::Natural { .. } => Ok(Draw::Speech { id, is_heard: silence.count() <= LONGEST_SILENCE }),
            Length::Forced(_) => Ok(Draw::Speech { id, is_heard: true }),
        }
    }

    /// The likeliest ids, while those taken so far hold less than `top_p` and number fewer than `top_k`.
    fn nucleus(&self, weights: &[f32]) -> Vec<(f32, u32)> {
        let mut likeliest: Vec<(f32, u32)> = Vec::with_capacity(self.settings.top_k + 1);
        for (&weight, id) in weights.iter().zip(0..) {
            if likeliest.get(self.settings.top_k - 1).is_none_or(|&(least, _)| weight > least) {
                likeliest.insert(likeliest.partition_point(|&(other, _)| other >= weight), (weight, id));
                likeliest.truncate(self.settings.top_k);
            }
        }
        let mut room = self.settings.top_p * weights.iter().sum::<f32>();
        likeliest.retain(|(weight, _)| {
            let is_taken = room > 0.0;
            room -= weight;
            is_taken
        });
        likeliest
    }

    fn repeats(&self, id: u32) -> bool {
        let Sampling { window, repeat_share, .. } = self.settings;
        let count = self.generated.iter().rev().take(window).filter(|&&earlier| earlier == id).count();
        count > 0 && count as f32 >= window as f32 * repeat_share
    }

    /// `None` if nothing has any weight.
    fn draw(&mut self, choices: &[(f32, u32)]) -> Option<u32> {
        let total: f64 = choices.iter().map(|&(weight, _)| f64::from(weight)).sum();
        let mut rest = f64::from(self.random.at(self.draws)) * total;
        self.draws += 1;
        let chosen = choices.iter().find(|&&(weight, _)| {
            rest -= f64::from(weight);
            rest < 0.0
        });
        chosen.map(|&(_, id)| id)
    }
}

/// Proportional to the probabilities, with the largest at one.
fn softmax_weights(logits: &[f32]) -> Vec<f32> {
    let largest = logits.iter().copied().fold(f32::MIN, f32::max);
    logits.iter().map(|logit| (logit - largest).exp()).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::llm::network::LOGITS;

    const SETTINGS: Sampling = Sampling { top_k: 25, top_p: 0.8, window: 10, repeat_share: 0.1 };

    fn logits(favoured: &[(usize, f32)]) -> Vec<f32> {
        let mut logits = vec![-200.0; LOGITS];
        favoured.iter().for_each(|&(id, logit)| logits[id] = logit);
        logits
    }

    fn sampler(text_tokens: usize, seed: u64) -> Sampler {
        Sampler::new(SETTINGS, Length::for_text(text_tokens, text_tokens), seed)
    }

    fn first_draws(logits: &[f32]) -> HashSet<u32> {
        let id = |seed| if let Ok(Draw::Speech { id, .. }) = sampler(5, seed).next(logits) { id } else { u32::MAX };
        (0..400).map(id).collect()
    }

    #[test]
    fn no_stop_id_can_end_speech_at_the_start() {
        for stop in SPEECH_TOKENS as usize..LOGITS {
            let overwhelming = logits(&[(stop, 5.0), (7, 0.0)]);
            assert_eq!(sampler(5, 1).next(&overwhelming), Err(BadTake::EndedEarly));
            // The likeliest single id, but not most of the probability.
            let favoured = logits(&[(stop, 0.5), (7, 0.0), (8, 0.0), (9, 0.0)]);
            assert!(matches!(sampler(5, stop as u64).next(&favoured), Ok(Draw::Speech { id: 7..=9, .. })));
        }
    }

    #[test]
    fn every_stop_id_ends_speech_once_it_is_long_enough() {
        for stop in SPEECH_TOKENS as usize..LOGITS {
            let mut sampler = sampler(1, 0);
            assert_eq!(sampler.next(&logits(&[(7, 0.0)])), Ok(Draw::Speech { id: 7, is_heard: true }));
            assert_eq!(sampler.next(&logits(&[(stop, 0.0)])), Ok(Draw::Stop));
        }
    }

    #[test]
    fn stopping_at_once_is_an_empty_take() {
        assert_eq!(sampler(0, 0).next(&logits(&[(6562, 0.0)])), Err(BadTake::Empty));
    }

    #[test]
    fn never_stopping_is_a_runaway() {
        let (mut sampler, logits) = (sampler(3, 0), logits(&[(7, 0.0)]));
        let outcome = (1..).map(|count| (count, sampler.next(&logits))).find(|(_, draw)| draw.is_err());
        assert_eq!(outcome, Some((200, Err(BadTake::Runaway))));
    }

    #[test]
    fn logits_that_are_not_numbers_are_a_bad_take() {
        for value in [f32::NAN, f32::INFINITY] {
            assert_eq!(sampler(3, 0).next(&logits(&[(7, 0.0), (9, value)])), Err(BadTake::NonFinite));
        }
    }

    #[test]
    fn only_speech_ids_come_out_of_random_logits() {
        let mut rng = fastrand::Rng::with_seed(1);
        for seed in 0..40 {
            let mut sampler = sampler(rng.usize(..6), seed);
            let mut random =
                || (0..LOGITS).map(|id| rng.f32() * if id > 6560 { 10.0 } else { 9.0 }).collect::<Vec<_>>();
            while let Ok(Draw::Speech { id, .. }) = sampler.next(&random()) {
                assert!(id < SPEECH_TOKENS);
            }
        }
    }

    #[test]
    fn draws_come_from_the_nucleus() {
        let shares = [(10, 0.5f32), (11, 0.25), (12, 0.15), (13, 0.1)].map(|(id, share)| (id, share.ln()));
        assert_eq!(first_draws(&logits(&shares)), HashSet::from([10, 11, 12]));
        let flat: Vec<_> = (100..200).map(|id| (id, id as f32 * -1e-4)).collect();
        assert_eq!(first_draws(&logits(&flat)), (100..125).collect());
    }

    #[test]
    fn a_recent_id_is_drawn_again_from_all_the_others() {
        let (mut sampler, logits) = (sampler(5, 0), logits(&[(7, 0.0), (8, -20.0)]));
        assert_eq!([(); 2].map(|()| sampler.next(&logits)), [7, 8].map(|id| Ok(Draw::Speech { id, is_heard: true })));
    }

    #[test]
    fn flow_hears_only_the_start_of_a_long_silence() {
        let mut sampler = sampler(5, 0);
        let heard = [1, 2, 28, 29, 55, 248, 494, 7, 2241]
            .map(|id| matches!(sampler.next(&logits(&[(id, 0.0)])), Ok(Draw::Speech { is_heard: true, .. })));
        assert_eq!(heard, [true, true, true, true, true, false, false, true, true]);
    }
}

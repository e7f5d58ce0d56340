//! Chooses the tokens for one window: the likeliest each time, and a random draw if that goes round in circles.

use std::collections::HashSet;

use crate::Result;
use crate::config::Tokens;

const TEMPERATURES: [f32; 4] = [0.0, 0.3, 0.6, 0.9];
/// Speech is taken to be absent when Whisper says so with this probability and is also unsure of its words or language.
const NO_SPEECH: f32 = 0.6;
const UNSURE_LOG_PROBABILITY: f32 = -1.0;
/// Below this probability the language is a guess, as it is for noise.
const CLEAR_LANGUAGE: f32 = 0.5;
/// The first timestamp lies within the first second.
const FIRST_TIMESTAMPS: usize = 51;
/// This many of the latest words are a loop if under a third of their triples differ.
const LOOP_LENGTH: usize = 48;

/// Gives the decoder a token at a position, and returns the logits of the next.
pub type Step<'a> = &'a mut dyn FnMut(usize, usize) -> Result<Vec<f32>>;

/// What Whisper says of a window before any words.
pub struct Opening {
    pub language: usize,
    pub is_language_clear: bool,
    no_speech: f32,
}

pub struct Found {
    /// Text and timestamps, without the end token.
    pub tokens: Vec<usize>,
    pub is_reliable: bool,
}

pub fn opening(tokens: &Tokens, step: Step) -> Result<Opening> {
    let logits = step(tokens.start, 0)?;
    let language = tokens.lang_to_id.values().copied().max_by(|&a, &b| logits[a].total_cmp(&logits[b]));
    let (language, total) = (language.unwrap_or(tokens.start), log_sum(&logits));
    let probability = |token: usize| (logits[token] - total).exp();
    Ok(Opening {
        language,
        is_language_clear: probability(language) > CLEAR_LANGUAGE,
        no_speech: probability(tokens.no_speech()),
    })
}

/// The window's tokens, or `None` if it holds no speech. `context` is text to take the style of.
pub fn best(
    tokens: &Tokens,
    context: &[usize],
    language: usize,
    opening: &Opening,
    step: Step,
) -> Result<Option<Found>> {
    let context = context.first().map(|_| &tokens.context).into_iter().chain(context.iter().take(tokens.positions / 2));
    let prompt: Vec<_> = context.copied().chain([tokens.start, language, tokens.task_to_id.transcribe]).collect();
    let mut first_logits = Vec::new();
    for (position, &token) in prompt.iter().enumerate() {
        first_logits = step(token, position)?;
    }
    let mut random = fastrand::Rng::with_seed(0);
    let mut greedy = None;
    for temperature in TEMPERATURES {
        let (mut chosen, mut logits, mut log_probability) = (Vec::new(), first_logits.clone(), 0.0);
        let has_ended = loop {
            forbid(tokens, &chosen, &mut logits);
            let token = draw(&logits, temperature, &mut random);
            log_probability += logits[token] - log_sum(&logits);
            let position = prompt.len() + chosen.len();
            if token == tokens.end || position == tokens.positions || is_looping(&chosen, tokens) {
                break token == tokens.end;
            }
            chosen.push(token);
            logits = step(token, position)?;
        };
        let is_sure = log_probability / (chosen.len() + 1) as f32 > UNSURE_LOG_PROBABILITY;
        if opening.no_speech > NO_SPEECH && !(is_sure && opening.is_language_clear) {
            return Ok(None);
        }
        if has_ended {
            return Ok(Some(Found { tokens: chosen, is_reliable: is_sure }));
        }
        greedy.get_or_insert(chosen);
    }
    Ok(greedy.map(|tokens| Found { tokens, is_reliable: false }))
}

/// Rules out what cannot come next. Each phrase is a timestamp, text and a later timestamp.
fn forbid(tokens: &Tokens, chosen: &[usize], logits: &mut [f32]) {
    const NEVER: f32 = f32::NEG_INFINITY;
    let first = tokens.first_timestamp();
    tokens.suppress_tokens.iter().for_each(|&token| logits[token] = NEVER);
    logits[tokens.end + 1..first].fill(NEVER);
    let (text, times) = logits.split_at_mut(first);
    let latest = chosen.iter().rfind(|&&token| token >= first).map_or(0, |token| token - first);
    match *chosen {
        [] => {
            text.fill(NEVER);
            times.iter_mut().skip(FIRST_TIMESTAMPS).for_each(|logit| *logit = NEVER);
        }
        [.., word, time] if word < first && time >= first => {
            text[..tokens.end].fill(NEVER);
            times[..latest].fill(NEVER);
        }
        [.., time] if time >= first => times.fill(NEVER),
        _ => times[..=latest].fill(NEVER),
    }
    // Neighbouring timestamps share their probability, so together they are weighed against the best word.
    if log_sum(times) > maximum(text) {
        text.fill(NEVER);
    }
}

fn is_looping(chosen: &[usize], tokens: &Tokens) -> bool {
    let words: Vec<_> = chosen.iter().rev().filter(|&&token| token < tokens.end).take(LOOP_LENGTH).collect();
    words.len() == LOOP_LENGTH && words.windows(3).collect::<HashSet<_>>().len() < LOOP_LENGTH / 3
}

/// A draw from the softmax at `temperature`, as the largest logit after Gumbel noise.
fn draw(logits: &[f32], temperature: f32, random: &mut fastrand::Rng) -> usize {
    let mut noise = || {
        if temperature > 0.0 { -temperature * (-random.f32().max(f32::MIN_POSITIVE).ln()).ln() } else { 0.0 }
    };
    let scored = logits.iter().map(|logit| logit + noise()).enumerate();
    scored.max_by(|(_, a), (_, b)| a.total_cmp(b)).map_or(0, |(token, _)| token)
}

fn maximum(logits: &[f32]) -> f32 {
    logits.iter().copied().fold(f32::MIN, f32::max)
}

fn log_sum(logits: &[f32]) -> f32 {
    let largest = maximum(logits);
    largest + logits.iter().map(|logit| (logit - largest).exp()).sum::<f32>().ln()
}

//! The render path on a made-up engine that fails as it is told to.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::time::{Duration, Instant};

use cosy_audio::{Loudness, peak};
use cosy_text::Segment;
use cosyvoice::{BadTake, Mode, Utterance, Voice};

use super::engine::{Engine, Pace, Samples};
use super::*;
use crate::{Code, Error, Result};

/// What one attempt does. Its speech tokens carry it to the renderer.
#[derive(Clone, Copy, PartialEq)]
enum Act {
    Good,
    Quiet,
    Loud,
    Silent,
    NanAtOnce,
    NanLater,
    Short,
    Long,
    Runaway,
}
use Act::*;

/// Gives each attempt the next act, and then good ones.
struct Scripted {
    acts: Vec<Act>,
    started: Instant,
    /// How long each attempt takes.
    cost: Duration,
    seen: RefCell<Vec<(Mode, u64)>>,
    batches: RefCell<Vec<usize>>,
    texts_counted: Cell<usize>,
}

fn scripted(acts: &[Act]) -> Scripted {
    Scripted {
        acts: acts.to_vec(),
        started: Instant::now(),
        cost: Duration::ZERO,
        seen: RefCell::default(),
        batches: RefCell::default(),
        texts_counted: Cell::default(),
    }
}

impl Scripted {
    fn next_tokens(&self, utterance: &Utterance) -> Vec<u32> {
        let act = self.acts.get(self.seen.borrow().len()).copied().unwrap_or(Good);
        self.seen.borrow_mut().push((utterance.mode.clone(), utterance.seed));
        let count = match act {
            Short => 3,
            Long => 900,
            _ => 50,
        };
        vec![act as u32; count]
    }
}

fn ended(tokens: Vec<u32>) -> Result<Vec<u32>, BadTake> {
    if tokens[0] == Runaway as u32 { Err(BadTake::Runaway) } else { Ok(tokens) }
}

impl Engine for Scripted {
    fn count_tokens(&self, text: &str) -> usize {
        self.texts_counted.update(|count| count + 1);
        text.split(' ').count()
    }

    fn now(&self) -> Instant {
        self.started + self.cost * self.seen.borrow().len() as u32
    }

    fn has_forced_length(&self) -> bool {
        false
    }

    fn speak(&self, utterance: &Utterance, pace: Pace, cancel: &Cancel, sink: Samples) -> cosyvoice::Result<Vec<u32>> {
        let tokens = self.next_tokens(utterance);
        self.render(utterance.voice, &tokens, pace, cancel, sink)?;
        ended(tokens).map_err(cosyvoice::Error::BadTake)
    }

    fn generate(&self, utterances: &[Utterance], _: &Cancel) -> cosyvoice::Result<Vec<Result<Vec<u32>, BadTake>>> {
        self.batches.borrow_mut().push(utterances.len());
        Ok(utterances.iter().map(|utterance| ended(self.next_tokens(utterance))).collect())
    }

    fn render(&self, _: &Voice, tokens: &[u32], pace: Pace, cancel: &Cancel, sink: Samples) -> cosyvoice::Result<()> {
        let is = |act: Act| tokens[0] == act as u32;
        let level =
            [(Quiet, 0.1), (Loud, 0.9), (Silent, 1e-4)].iter().find(|(act, _)| is(*act)).map_or(0.3, |act| act.1);
        let syllables = |time: f32| level * (time * 0.06).cos() * (time * 0.0006).cos().abs();
        let mut samples: Vec<f32> = (0..tokens.len() * 960).map(|index| syllables(index as f32)).collect();
        if is(NanAtOnce) || is(NanLater) {
            samples[if is(NanLater) { 30_000 } else { 0 }] = f32::NAN;
        }
        for chunk in samples.chunks(if matches!(pace.delivery, Delivery::Streamed) { 7001 } else { usize::MAX }) {
            if cancel.is_cancelled() {
                return Err(cosyvoice::Error::Cancelled);
            }
            sink(chunk);
        }
        Ok(())
    }
}

const ONE: &str = "The morning train left the station.";
const THREE: &str =
    "The morning train left the station. [pause 800ms] We kept a boat by the river.\n\nIt rained all day long.";

fn segments(text: &str) -> Vec<Segment> {
    cosy_text::segments(text, &cosy_text::Options::new(&|text| text.split(' ').count(), 80)).unwrap()
}

fn voice(transcript: Option<&str>) -> Voice {
    Voice { tokens: vec![0; 90], mel: Vec::new(), speaker: Vec::new(), transcript: transcript.map(Into::into) }
}

fn request<'a>(segments: &'a [Segment], voice: &'a Voice) -> Request<'a> {
    Request { segments, voice, instruct: None, speed: 1.0, seed: 7 }
}

fn speak(engine: &Scripted, text: &str, delivery: Delivery) -> (Result<Take>, Vec<f32>) {
    let (mut samples, voice) = (Vec::new(), voice(Some("This is what the clip says, in English.")));
    (perform::speak(engine, &request(&segments(text), &voice), delivery, &Cancel::default(), &mut samples), samples)
}

#[test]
fn each_kind_of_bad_take_is_retried_and_leaves_no_trace() {
    let (_, clean) = speak(&scripted(&[]), ONE, Delivery::Whole);
    for act in [Silent, NanAtOnce, NanLater, Short, Long, Runaway] {
        let take = speak(&scripted(&[Good, act]), THREE, Delivery::Whole).0.unwrap();
        assert!(take.segments.iter().map(|spoken| spoken.attempts).eq([1, 2, 1]));
        let engine = scripted(&[act]);
        let (take, samples) = speak(&engine, ONE, Delivery::Whole);
        let spoken = &take.unwrap().segments[0];
        assert!(
            spoken.attempts == 2 && spoken.seed != 7 && spoken.seed == engine.seen.borrow()[1].1 && samples == clean
        );
    }
}

#[test]
fn a_segment_that_always_fails_is_reported_after_trying_other_seeds_and_modes() {
    let engine = scripted(&[Runaway, Silent, Short, NanLater, Long]);
    let (take, samples) = speak(&engine, ONE, Delivery::Whole);
    let error = take.unwrap_err();
    assert!(matches!(error.cause(), Some(TakeError::Exhausted { attempts: 5, fault: Fault::TooLong, .. })));
    assert!(error.to_string().contains(ONE) && samples.is_empty());
    let seen = engine.seen.borrow();
    assert_eq!(seen.iter().map(|(_, seed)| seed).collect::<HashSet<_>>().len(), 5);
    assert!(matches!((&seen[0].0, &seen[4].0), (Mode::ZeroShot, Mode::CrossLingual)));
}

#[test]
fn the_transcript_is_judged_once_for_all_segments_and_attempts() {
    let engine = scripted(&[Short, Long]);
    speak(&engine, THREE, Delivery::Whole).0.unwrap();
    assert_eq!((engine.seen.borrow().len(), engine.texts_counted.get()), (5, 1));
}

#[test]
fn a_stream_retries_what_was_not_heard_and_stops_at_what_was() {
    for acts in [&[Silent][..], &[NanAtOnce], &[Short], &[Good, Runaway], &[Good, Long]] {
        let take = speak(&scripted(acts), THREE, Delivery::Streamed).0.unwrap();
        assert_eq!(take.segments[acts.len() - 1].attempts, 2);
    }
    for acts in [&[Runaway][..], &[NanLater], &[Good, NanLater]] {
        let (take, samples) = speak(&scripted(acts), THREE, Delivery::Streamed);
        assert!(matches!(take.unwrap_err().cause(), Some(TakeError::Interrupted { .. })));
        assert!(!samples.is_empty() && samples.iter().all(|sample| sample.is_finite()));
    }
}

#[test]
fn a_stream_decodes_ahead_only_when_it_has_time_in_hand() {
    for (seconds, decoded_ahead) in [(0, 2), (3, 0)] {
        let engine = Scripted { cost: Duration::from_secs(seconds), ..scripted(&[]) };
        speak(&engine, THREE, Delivery::Streamed).0.unwrap();
        assert_eq!(engine.batches.borrow().len(), decoded_ahead);
    }
}

#[test]
fn segments_are_levelled_faded_and_spaced_alike_streamed_or_whole() {
    let engine = scripted(&[Quiet, Loud, Good]);
    let (take, samples) = speak(&engine, THREE, Delivery::Whole);
    let (streamed_take, streamed) = speak(&scripted(&engine.acts), THREE, Delivery::Streamed);
    let take = take.unwrap();
    assert!(take == streamed_take.unwrap() && samples == streamed);
    assert_eq!((take.samples, &engine.batches.borrow()[..]), (samples.len() as u64, &[3][..]));
    let gap = &samples[take.segments[0].end as usize..take.segments[1].start as usize];
    assert_eq!((gap.len(), peak(gap)), (19_200, 0.0));
    for spoken in &take.segments {
        let own = &samples[spoken.start as usize..spoken.end as usize];
        assert_eq!((own.len(), own[0], own[own.len() - 1]), (48_000, 0.0, 0.0));
        let lufs = Loudness::of(own, SAMPLE_RATE).lufs.unwrap();
        assert!((-19.0..-17.0).contains(&lufs), "{lufs}");
    }
}

#[test]
fn the_mode_follows_the_language_the_transcript_and_the_instruction() {
    let mode = |text: &str, transcript: Option<&str>, instruct: Option<&str>| {
        let (engine, segments, voice) = (scripted(&[]), segments(text), voice(transcript));
        let request = Request { instruct, ..request(&segments, &voice) };
        perform::speak(&engine, &request, Delivery::Whole, &Cancel::default(), &mut Vec::new()).unwrap();
        engine.seen.into_inner().remove(0).0
    };
    let english = Some("This is what the clip says, in English.");
    assert!(matches!(mode(ONE, english, Some(" ")), Mode::ZeroShot));
    assert!(matches!(mode("Guten Morgen.", english, None), Mode::CrossLingual));
    assert!(matches!(mode(ONE, None, None), Mode::CrossLingual));
    assert!(matches!(mode(ONE, Some("Hello."), None), Mode::CrossLingual));
    assert!(matches!(mode(ONE, english, Some("Speak slowly.")), Mode::Instruct(_)));
}

#[test]
fn one_failed_request_among_many_spares_the_others() {
    let engine = scripted(&[Runaway, Good, Good, Quiet, Runaway, Runaway, Runaway, Runaway]);
    let (long, short, voice) = (segments(THREE), segments(ONE), voice(None));
    let mut outcomes = Vec::new();
    perform::speak_many(
        &engine,
        &[request(&long, &voice), request(&short, &voice)],
        &Cancel::default(),
        &mut |index, done| {
            outcomes.push((index, done.map(|done| done.take.segments[0].tokens[0]).map_err(|error| error.code())));
            Ok(())
        },
    )
    .unwrap();
    assert_eq!(outcomes, [(0, Err(Code::BadTake)), (1, Ok(Quiet as u32))]);
    assert_eq!(engine.batches.borrow()[0], 4);
}

#[test]
fn a_take_renders_again_exactly_without_the_llm() {
    let (take, samples) = speak(&scripted(&[Quiet, Runaway]), THREE, Delivery::Whole);
    let (take, engine, voice, mut again) = (take.unwrap(), scripted(&[]), voice(None), Vec::new());
    let mut render =
        |text| perform::render_again(&engine, &request(&segments(text), &voice), &take, &Cancel::default(), &mut again);
    assert_eq!(render(ONE).unwrap_err().code(), Code::InvalidInput);
    assert_eq!(render(THREE).unwrap(), take);
    assert!(again == samples && engine.seen.borrow().is_empty());
}

#[test]
fn a_failing_sink_stops_the_work_but_not_the_callers_token() {
    struct FullDisk;
    impl Sink for FullDisk {
        fn write(&mut self, _: &[f32]) -> Result<()> {
            Err(Error::new(Code::DiskFull, "full"))
        }
    }
    let (engine, cancel, voice) = (scripted(&[]), Cancel::default(), voice(None));
    let error = perform::speak(&engine, &request(&segments(THREE), &voice), Delivery::Streamed, &cancel, &mut FullDisk);
    assert_eq!((error.unwrap_err().code(), engine.seen.borrow().len()), (Code::DiskFull, 1));
    assert!(!cancel.is_cancelled());
}

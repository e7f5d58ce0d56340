//! One model speaking for several threads at once.
//!
//! The threads take turns at the device. A turn is one LLM step for everybody's segments, or the audio of one segment,
//! so Flow's state, which is most of the memory, exists only once.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use cosyvoice::{BadTake, Cancel, Decoder, Delivery, Error, Progress, Result, Utterance, Voice};
use parking_lot::FairMutex;

use super::engine::{Engine, Loaded, Pace, Samples};
use super::{Request, Sink, Speaker, Take, perform};

type Tokens = Result<Vec<u32>, BadTake>;

/// A [`Speaker`] whose concurrent requests share LLM batches. Each gets the take that it would have got alone.
pub struct SharedSpeaker<'a> {
    speaker: &'a Speaker,
    lanes: usize,
    callers: AtomicUsize,
    /// Whoever holds this has the device.
    turn: FairMutex<Batch<'a>>,
}

/// Names one segment's decoding. A lane number would not do: the lane may be reused before its take is collected.
type Ticket = u64;

#[derive(Default)]
struct Batch<'a> {
    decoder: Option<Decoder<'a>>,
    /// By lane.
    running: HashMap<usize, (Ticket, Vec<u32>)>,
    finished: HashMap<Ticket, Tokens>,
    last_ticket: Ticket,
}

enum Stand {
    Waiting,
    Running(Ticket),
    Done(Tokens),
}

/// Counts a caller for as long as it lives.
struct Caller<'a>(&'a AtomicUsize);

impl Drop for Caller<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}

impl<'a> SharedSpeaker<'a> {
    /// Decodes up to `lanes` segments at once.
    pub fn new(speaker: &'a Speaker, lanes: usize) -> Self {
        Self { speaker, lanes, callers: AtomicUsize::new(0), turn: FairMutex::default() }
    }

    /// As [`Speaker::speak`]. The sink is called during this thread's turn, so one that blocks holds up the others.
    pub fn speak(
        &self,
        request: &Request,
        delivery: Delivery,
        cancel: &Cancel,
        sink: &mut dyn Sink,
    ) -> crate::Result<Take> {
        self.speaker.check(request)?;
        self.callers.fetch_add(1, Ordering::Relaxed);
        let _caller = Caller(&self.callers);
        perform::speak(self, request, delivery, cancel, sink)
    }

    /// How many text tokens a text has.
    pub fn count_tokens(&self, text: &str) -> usize {
        self.engine().count_tokens(text)
    }

    fn engine(&self) -> &'a Loaded {
        &self.speaker.engine
    }

    /// Collects the caller's finished takes, starts its share of the rest, and moves everybody's on by a token.
    fn advance(
        &self,
        batch: &mut Batch<'a>,
        utterances: &[Utterance],
        stands: &mut [Stand],
        cancel: &Cancel,
    ) -> Result<()> {
        if cancel.is_cancelled() {
            return Err(Error::Cancelled);
        }
        stands.iter_mut().for_each(|stand| batch.update(stand));
        let decoder = match &mut batch.decoder {
            Some(decoder) => decoder,
            none => none.insert(self.engine().synthesizer.decoder(self.lanes)?),
        };
        let share = (self.lanes / self.callers.load(Ordering::Relaxed).max(1)).max(1);
        let room = share.saturating_sub(stands.iter().filter(|stand| matches!(stand, Stand::Running(_))).count());
        let waiting = stands.iter_mut().zip(utterances).filter(|(stand, _)| matches!(stand, Stand::Waiting));
        for (stand, utterance) in waiting.take(room) {
            if decoder.has_room() {
                batch.last_ticket += 1;
                batch.running.insert(decoder.start(utterance, cancel)?, (batch.last_ticket, Vec::new()));
                *stand = Stand::Running(batch.last_ticket);
            }
        }
        if stands.iter().all(Stand::is_done) { Ok(()) } else { batch.step() }
    }
}

impl Stand {
    fn is_done(&self) -> bool {
        matches!(self, Self::Done(_))
    }

    fn into_tokens(self) -> Option<Tokens> {
        if let Self::Done(tokens) = self { Some(tokens) } else { None }
    }
}

impl Batch<'_> {
    fn update(&mut self, stand: &mut Stand) {
        let Stand::Running(ticket) = *stand else { return };
        if let Some(tokens) = self.finished.remove(&ticket) {
            *stand = Stand::Done(tokens);
        } else if self.lane_of(ticket).is_none() {
            // It was lost in another caller's failed step. Its seed will give the same take again.
            *stand = Stand::Waiting;
        }
    }

    fn lane_of(&self, ticket: Ticket) -> Option<usize> {
        self.running.iter().find(|(_, (other, _))| *other == ticket).map(|(lane, _)| *lane)
    }

    fn step(&mut self) -> Result<()> {
        let Some(decoder) = &mut self.decoder else { return Ok(()) };
        // The step is everybody's, so nobody may cancel it.
        let news = decoder.step(&Cancel::default()).inspect_err(|_| {
            self.decoder = None;
            self.running.clear();
        })?;
        for (lane, progress) in news {
            match progress {
                Progress::Token(token) => _ = self.running.entry(lane).and_modify(|(_, tokens)| tokens.push(token)),
                Progress::Finished(verdict) => {
                    let take = self.running.remove(&lane);
                    self.finished.extend(take.map(|(ticket, tokens)| (ticket, verdict.map(|()| tokens))));
                }
            }
        }
        Ok(())
    }

    fn abandon(&mut self, stand: &Stand) {
        let Stand::Running(ticket) = *stand else { return };
        self.finished.remove(&ticket);
        if let (Some(lane), Some(decoder)) = (self.lane_of(ticket), &mut self.decoder) {
            decoder.abandon(lane);
            self.running.remove(&lane);
        }
    }
}

impl Engine for SharedSpeaker<'_> {
    fn count_tokens(&self, text: &str) -> usize {
        self.engine().count_tokens(text)
    }

    fn has_forced_length(&self) -> bool {
        self.engine().has_forced_length()
    }

    fn is_contended(&self) -> bool {
        self.callers.load(Ordering::Relaxed) > 1
    }

    fn speak(&self, utterance: &Utterance, pace: Pace, cancel: &Cancel, sink: Samples) -> Result<Vec<u32>> {
        let _turn = self.turn.lock();
        self.engine().speak(utterance, pace, cancel, sink)
    }

    fn generate(&self, utterances: &[Utterance], cancel: &Cancel) -> Result<Vec<Tokens>> {
        let mut stands: Vec<_> = utterances.iter().map(|_| Stand::Waiting).collect();
        while !stands.iter().all(Stand::is_done) {
            let mut batch = self.turn.lock();
            self.advance(&mut batch, utterances, &mut stands, cancel)
                .inspect_err(|_| stands.iter().for_each(|stand| batch.abandon(stand)))?;
        }
        Ok(stands.into_iter().filter_map(Stand::into_tokens).collect())
    }

    fn render(&self, voice: &Voice, tokens: &[u32], pace: Pace, cancel: &Cancel, sink: Samples) -> Result<()> {
        let _turn = self.turn.lock();
        self.engine().render(voice, tokens, pace, cancel, sink)
    }
}

#[cfg(test)]
mod tests {
    use cosyvoice::{DeviceChoice, Mode, Options};

    use super::*;
    use crate::Home;
    use crate::models::{MINI, Models};

    #[test]
    fn one_callers_steps_finish_anothers_take_and_a_leaver_frees_its_lane() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        let options = Options { device: DeviceChoice::Cpu, threads: Some(1), ..Options::default() };
        let speaker = Speaker::load(&home, &Models::new(&home).resolve(Some(MINI)).unwrap(), &options).unwrap();
        let voice = concat!(env!("CARGO_MANIFEST_DIR"), "/../../testdata/files/bass-voice.gguf");
        let voice = Voice::from_gguf(voice.as_ref()).unwrap();
        let [short, long] = ["Good morning.", "Please close the window before you leave the room, and lock the door."]
            .map(|text| [Utterance { text, voice: &voice, mode: Mode::ZeroShot, seed: 1 }]);
        let (shared, cancel) = (SharedSpeaker::new(&speaker, 2), Cancel::default());

        let (mut stayer, mut leaver) = ([Stand::Waiting], [Stand::Waiting]);
        let mut batch = shared.turn.lock();
        shared.advance(&mut batch, &short, &mut stayer, &cancel).unwrap();
        shared.advance(&mut batch, &long, &mut leaver, &cancel).unwrap();
        assert_eq!(batch.running.len(), 2);
        batch.abandon(&leaver[0]);
        assert!(batch.running.len() == 1 && batch.decoder.as_ref().unwrap().has_room());
        drop(batch);

        assert_eq!(shared.generate(&long, &cancel).unwrap(), speaker.engine.generate(&long, &cancel).unwrap());
        let ([mut stayer], mut batch) = (stayer, shared.turn.lock());
        batch.update(&mut stayer);
        assert_eq!(stayer.into_tokens(), speaker.engine.generate(&short, &cancel).unwrap().pop());
        assert!(batch.running.is_empty() && batch.finished.is_empty());
    }
}

//! Making the takes that a job lacks.

use std::collections::{HashMap, HashSet};

use cosyvoice::{Cancel, Voice};

use super::estimate::Pace;
use super::plan::Speech;
use super::state::Task;
use super::store::Record;
use super::verify::{Hearing, Listener};
use super::{Event, Job};
use crate::speech::{Recording, Request, Speaker, Take};
use crate::voices::Library;
use crate::{Error, Result};

/// How many takes are in hand at once: enough to fill the LLM's lanes, few enough for files to appear in order.
const WINDOW: usize = 64;
/// How many takes of a line Whisper hears in one run before it is given up.
const HEARINGS: usize = 3;

pub(super) type Events<'a> = &'a mut dyn FnMut(Event);

/// Finishes each task and then calls `finished` with it. Returns how many takes were spoken afresh.
pub(super) fn speak(
    job: &Job,
    speaker: &Speaker,
    tasks: &[Task],
    cancel: &Cancel,
    events: Events,
    finished: &mut dyn FnMut(Task, Events) -> Result<()>,
) -> Result<usize> {
    events(Event::Started { total: tasks.len() });
    let listener = job.settings.verify.then(|| Listener::load(&job.home)).transpose()?;
    let bench = Workbench::new(job, speaker, listener, tasks, cancel)?;
    let mut pace = Pace::start(job, tasks);
    let mut spoken = 0;
    for window in tasks.chunks(WINDOW) {
        spoken += bench.work(window, &mut |task| {
            if task == job.chosen(task.line) {
                let (standing, id) = (job.standing(task)?, &job.script.lines[task.line].id);
                let overrun = job.overrun(task.line, &standing);
                events(Event::Line { index: task.line, id: id.clone(), state: standing.state });
                overrun.into_iter().for_each(|seconds| events(Event::Overrun { id: id.clone(), seconds }));
            }
            finished(task, events)?;
            events(pace.advance(task));
            Ok(())
        })?;
    }
    if spoken == tasks.len() {
        pace.remember();
    }
    Ok(spoken)
}

/// What a run has loaded.
pub(super) struct Workbench<'a> {
    job: &'a Job,
    speaker: &'a Speaker,
    voices: HashMap<&'a str, Voice>,
    listener: Option<Listener>,
    cancel: &'a Cancel,
}

/// A take being made.
struct Work<'a> {
    task: Task,
    speech: &'a Speech,
    key: String,
    record: Record,
}

impl Work<'_> {
    fn is_good(&self, verify: bool) -> bool {
        self.record.take.is_some() && (!verify || self.record.hearing.as_ref().is_some_and(Hearing::passes))
    }
}

impl<'a> Workbench<'a> {
    pub fn new(
        job: &'a Job,
        speaker: &'a Speaker,
        listener: Option<Listener>,
        tasks: &[Task],
        cancel: &'a Cancel,
    ) -> Result<Self> {
        let library = Library::new(&job.home);
        let names: HashSet<_> = tasks.iter().filter_map(|task| job.voice_of(task.line)).collect();
        let voices = names.into_iter().map(|name| Ok((name, library.load(name, &job.model.files)?.voice)));
        Ok(Self { job, speaker, voices: voices.collect::<Result<_>>()?, listener, cancel })
    }

    pub fn work(&self, window: &[Task], finished: &mut dyn FnMut(Task) -> Result<()>) -> Result<usize> {
        let mut finish = |work: &Work| self.complete(work).and_then(|()| finished(work.task));
        let (mut queue, mut twins) = (Vec::<Work>::new(), Vec::new());
        for task in window {
            let work = self.take_up(*task)?;
            if work.is_good(self.listener.is_some()) {
                finish(&work)?;
            } else if queue.iter().any(|queued| queued.key == work.key) {
                twins.push(*task);
            } else {
                queue.push(work);
            }
        }
        // The engine keeps the state of only so many voices at hand.
        queue.sort_by_key(|work| &work.speech.voice);
        let spoken = queue.len();
        for round in 1..=HEARINGS {
            let seed = |work: &Work| work.speech.seed(work.task.take, work.record.tries);
            let requests: Vec<_> = queue.iter().map(|work| self.request(work.speech, seed(work))).collect();
            let mut waiting = std::mem::take(&mut queue).into_iter();
            self.speaker.speak_many(&requests, self.cancel, &mut |_, outcome| {
                let mut work = waiting.next().expect("each request ends once, in order");
                // The render path has already retried a take that failed its own checks.
                let may_improve = outcome.is_ok() && round < HEARINGS;
                self.keep(&mut work, outcome)?;
                if may_improve && !work.is_good(self.listener.is_some()) {
                    queue.push(work);
                    return Ok(());
                }
                finish(&work)
            })?;
        }
        twins.into_iter().try_for_each(|task| finish(&self.take_up(task)?))?;
        Ok(spoken)
    }

    /// Finds what earlier runs made of a task, and does what that lacks short of speaking it again.
    fn take_up(&self, task: Task) -> Result<Work<'a>> {
        if self.cancel.is_cancelled() {
            return Err(Error::cancelled());
        }
        let store = &self.job.store;
        let speech = self.job.speech(task.line).expect("only lines with words have tasks");
        let key = speech.key(task.take);
        let mut record = store.record(&key)?.unwrap_or_default();
        if let Some(take) = record.take.clone() {
            if !store.has_audio(&key, &take) {
                record.take = Some(self.render(speech, &take, &key, speech.speed)?);
                store.save_record(&key, &record)?;
            }
            if let Some(listener) = self.listener.as_ref().filter(|_| record.hearing.is_none()) {
                let recording = Recording { samples: store.samples(&key, &take)?, take };
                record.hearing = Some(listener.hear(speech, &recording, self.cancel)?);
                store.save_record(&key, &record)?;
            }
        }
        Ok(Work { task, speech, key, record })
    }

    /// Stores an outcome, unless an earlier take was closer to the text.
    fn keep(&self, work: &mut Work, outcome: Result<Recording>) -> Result<()> {
        let record = &mut work.record;
        record.tries += 1;
        match outcome {
            Ok(recording) => {
                let hearing =
                    self.listener.as_ref().map(|listener| listener.hear(work.speech, &recording, self.cancel));
                let hearing = hearing.transpose()?;
                if hearing.as_ref().zip(record.hearing.as_ref()).is_none_or(|(new, old)| new.is_closer_than(old)) {
                    self.job.store.save_audio(&work.key, &recording)?;
                    *record = Record { tries: record.tries, take: Some(recording.take), hearing, failure: None };
                }
            }
            Err(error) => record.failure = Some(error.to_string()),
        }
        self.job.store.save_record(&work.key, record)
    }

    /// Renders a subtitle faster if its cue needs that.
    fn complete(&self, work: &Work) -> Result<()> {
        let Some(take) = &work.record.take else { return Ok(()) };
        let Some((key, speed)) = self.job.fitting(work.task, take) else { return Ok(()) };
        let take = Some(self.render(work.speech, take, &key, speed)?);
        self.job.store.save_record(&key, &Record { take, ..Record::default() })
    }

    /// Stores the audio of a take's tokens under `key`.
    fn render(&self, speech: &Speech, take: &Take, key: &str, speed: f32) -> Result<Take> {
        let request = Request { speed, ..self.request(speech, take.seed) };
        let mut samples = Vec::new();
        let recording = Recording { take: self.speaker.render(&request, take, self.cancel, &mut samples)?, samples };
        self.job.store.save_audio(key, &recording).map(|()| recording.take)
    }

    fn request<'b>(&'b self, speech: &'b Speech, seed: u64) -> Request<'b> {
        let voice = &self.voices[speech.voice.as_str()];
        Request { segments: &speech.segments, voice, instruct: speech.instruct.as_deref(), speed: speech.speed, seed }
    }
}

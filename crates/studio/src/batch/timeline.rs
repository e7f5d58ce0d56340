//! Where each line goes in a file, and the file's samples, one take in memory at a time.

use cosy_audio::{Chapter, Limiter, LoudnessMeter, Target, Writer};
use cosyvoice::Cancel;

use super::outputs::{Kind, Output};
use super::state::{Audio, Task};
use super::{ExportSettings, Job, LineState, digest};
use crate::speech::SAMPLE_RATE;
use crate::{Error, Result};

const BLOCK: usize = 1 << 15;
/// More marks than this, one for each row of a table, help nobody to find a place.
const MOST_ROW_MARKS: usize = 255;

pub(super) struct Placed {
    pub task: Task,
    /// Its first sample.
    pub start: u64,
    pub audio: Audio,
}

#[derive(Default)]
pub(super) struct Timeline {
    /// In order of their starts.
    pub placed: Vec<Placed>,
    pub marks: Vec<Chapter>,
    /// In samples.
    pub length: u64,
    /// Whether a line that failed is left out.
    pub is_incomplete: bool,
}

pub(super) fn seconds(samples: u64) -> f64 {
    samples as f64 / f64::from(SAMPLE_RATE)
}

fn samples(milliseconds: impl Into<u64>) -> u64 {
    milliseconds.into() * u64::from(SAMPLE_RATE) / 1000
}

impl Timeline {
    /// `None` while a line is waiting, or if none has audio.
    pub fn of(job: &Job, output: &Output, settings: &ExportSettings) -> Result<Option<Self>> {
        let cue = |line: usize| job.script.lines[line].cue.filter(|_| output.kind != Kind::Alternative);
        // Subtitles keep to the clock of their film.
        let has_margins = output.tasks.first().is_some_and(|task| cue(task.line).is_none());
        let margin = |milliseconds: u32| if has_margins { samples(milliseconds) } else { 0 };
        let pause = samples(settings.pause_ms);
        let mut timeline = Self { length: margin(settings.lead_ms), ..Self::default() };
        let (mut gap, mut origin, mut previous) = (0, 0, None);
        for task in &output.tasks {
            let line = &job.script.lines[task.line];
            if previous.is_none_or(|previous| previous != line.chapter || line.chapter.is_none()) {
                timeline.length += previous.map_or(0, |_| if line.chapter.is_some() { 3 * pause } else { pause });
                (gap, origin) = (0, if previous.is_some() { timeline.length } else { 0 });
                let chapter = line.chapter.and_then(|chapter| job.script.chapters.get(chapter));
                let title = chapter.map_or(&line.id, |chapter| &chapter.title).clone();
                timeline.marks.push(Chapter { title, start: seconds(origin) });
            }
            previous = Some(line.chapter);

            let standing = job.standing(*task)?;
            match (standing.state, standing.audio) {
                (LineState::Waiting, _) => return Ok(None),
                (_, Some(mut audio)) => {
                    let start = cue(task.line).map_or(timeline.length + gap, |cue| origin + samples(cue.start_ms));
                    timeline.length = timeline.length.max(start + audio.take.samples);
                    gap = if line.heading { 2 * pause } else { pause };
                    audio.take.segments.iter_mut().for_each(|segment| segment.tokens = Vec::new());
                    timeline.placed.push(Placed { task: *task, start, audio });
                }
                (LineState::Skipped, None) => {
                    let asked = job.lines[task.line].silence.map(|silence| samples(silence.as_millis() as u64));
                    gap = asked.unwrap_or(2 * pause);
                }
                (_, None) => timeline.is_incomplete = true,
            }
            timeline.length = timeline.length.max(cue(task.line).map_or(0, |cue| origin + samples(cue.end_ms)));
        }
        timeline.length += margin(settings.tail_ms);
        timeline.placed.sort_by_key(|placed| placed.start);
        if output.kind != Kind::Joined || (job.script.chapters.is_empty() && timeline.marks.len() > MOST_ROW_MARKS) {
            timeline.marks.clear();
        }
        Ok(Some(timeline).filter(|timeline| !timeline.placed.is_empty()))
    }

    /// Changes whenever the samples or the marks would.
    pub fn key(&self) -> String {
        let takes = self.placed.iter().map(|placed| (placed.start, &placed.audio.key, placed.audio.take.seed));
        let marks = self.marks.iter().map(|mark| (&mark.title, mark.start));
        digest(&(takes.collect::<Vec<_>>(), marks.collect::<Vec<_>>(), self.length))
    }

    pub fn write(&self, job: &Job, loudness: Option<Target>, cancel: &Cancel, writer: &mut Writer) -> Result<()> {
        let overlaps = self.placed.windows(2).any(|pair| pair[0].start + pair[0].audio.take.samples > pair[1].start);
        let level = match loudness {
            Some(target) => Some((self.gain(job, target, cancel)?, target.ceiling_db)),
            None => overlaps.then_some((1.0, Target::SPEECH.ceiling_db)),
        };
        self.play(job, level, cancel, &mut |samples| Ok(writer.write(samples)?))
    }

    fn gain(&self, job: &Job, target: Target, cancel: &Cancel) -> Result<f32> {
        target.find_gain(|gain| {
            let mut meter = LoudnessMeter::new(SAMPLE_RATE);
            self.play(job, Some((gain, target.ceiling_db)), cancel, &mut |samples| {
                meter.push(samples);
                Ok(())
            })?;
            Ok(meter.loudness().lufs)
        })
    }

    /// Passes all the samples to `sink`, through a limiter if `level` gives its gain and ceiling.
    fn play(
        &self,
        job: &Job,
        level: Option<(f32, f64)>,
        cancel: &Cancel,
        sink: &mut dyn FnMut(&[f32]) -> Result<()>,
    ) -> Result<()> {
        let mut limiter = level.map(|(gain, ceiling_db)| Limiter::new(SAMPLE_RATE, gain, ceiling_db));
        // What has been mixed and not yet passed on, which starts at `position`.
        let (mut ahead, mut position) = (Vec::<f32>::new(), 0);
        for next in self.placed.iter().map(Some).chain([None]) {
            let until = next.map_or(self.length, |placed| placed.start);
            while position < until {
                if cancel.is_cancelled() {
                    return Err(Error::cancelled());
                }
                let count = (until - position).min(BLOCK.max(ahead.len()) as u64) as usize;
                ahead.resize(ahead.len().max(count), 0.0);
                match &mut limiter {
                    Some(limiter) => sink(&limiter.push(&ahead[..count]))?,
                    None => sink(&ahead[..count])?,
                }
                ahead.drain(..count);
                position += count as u64;
            }
            if let Some(Placed { audio, .. }) = next {
                let samples = job.store.samples(&audio.key, &audio.take)?;
                ahead.resize(ahead.len().max(samples.len()), 0.0);
                ahead.iter_mut().zip(samples).for_each(|(sum, sample)| *sum += sample);
            }
        }
        limiter.map_or(Ok(()), |mut limiter| sink(&limiter.finish()))
    }
}

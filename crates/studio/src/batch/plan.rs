//! From a script's lines to requests: voices, segments, seeds and the keys of their takes.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use cosy_script::{Line, Place, Problem, Problems, Script};
use cosy_text::Segment;
use cosyvoice::{Attention, Options, Precision};

use super::brackets::without_descriptions;
use super::store::Store;
use super::{Job, JobSettings, digest, refuse, verify};
use crate::models::Model;
use crate::speech::Planner;
use crate::voices::{DEFAULT_VOICE, Library, VoiceInfo};
use crate::{Code, Error, Home, Result, Settings};

#[derive(Default)]
pub(super) struct PlannedLine {
    /// `None` for a line with no words, such as `* * *`.
    pub speech: Option<Speech>,
    /// What a line of only `[pause]` asks for.
    pub silence: Option<Duration>,
}

pub(super) struct Speech {
    pub voice: String,
    /// Whether the script or the cast chose the voice.
    pub is_cast: bool,
    /// The words as typed, which the segments point into.
    pub text: String,
    pub segments: Vec<Segment>,
    pub instruct: Option<String>,
    pub speed: f32,
    seed: u64,
    /// Identifies all that goes into a take. The id and the row do not, so moving a line does not redo it.
    recipe: String,
    /// The first line with the same recipe, whose takes this one shares.
    pub original: usize,
    /// How many earlier lines have the same recipe.
    repeat: usize,
}

impl Speech {
    /// The name of a take, counted from 1.
    pub fn key(&self, take: u32) -> String {
        digest(&(&self.recipe, take))
    }

    /// The name under which this line's choice of take is kept, apart from its twins'.
    pub fn choice_key(&self) -> String {
        format!("{}-{}", self.recipe, self.repeat)
    }

    /// The seed for a take, after `tries` others were rejected.
    pub fn seed(&self, take: u32, tries: u32) -> u64 {
        if (take, tries) == (1, 0) { self.seed } else { short_seed(&(self.seed, take, tries)) }
    }
}

/// Short enough for a spreadsheet to keep exactly.
fn short_seed(parts: &impl serde::Serialize) -> u64 {
    u64::from_str_radix(&digest(parts)[..8], 16).expect("a digest is hexadecimal")
}

/// A job that may not be fit to run.
pub(super) struct Planned {
    pub job: Job,
    problems: Problems,
    /// The first reason why something must be downloaded. It keeps its code, so that callers can offer to.
    download: Option<Error>,
}

impl Planned {
    pub fn checked(mut self, more: Problems) -> Result<Job> {
        self.problems.merge(more);
        refuse(self.problems)?;
        self.download.map_or(Ok(self.job), Err)
    }
}

pub(super) fn plan(
    script: Script,
    settings: JobSettings,
    folder: &Path,
    home: &Home,
    model: &Model,
    options: &Options,
) -> Result<Planned> {
    settings.check()?;
    if settings.verify {
        verify::check_installed(home)?;
    }
    let sound = (options.steps, options.attention == Attention::Full, options.precision == Precision::F32);
    let engine = digest(&(model.files.fingerprint(), sound, options.forced_tokens));
    let mut casting = Casting::new(&settings, home)?;
    let mut problems = script.check();
    problems.merge(casting.check_settings());
    let mut lines =
        LinePlanner { settings: &settings, model, engine: &engine, casting, planner: Planner::new(home, model)? };

    let mut download = None;
    let mut twins = HashMap::new();
    let mut planned = Vec::with_capacity(script.lines.len());
    for (index, line) in script.lines.iter().enumerate() {
        let mut line = lines.plan(line).unwrap_or_else(|error| {
            let problem = Problem { place: line.place.clone(), message: error.to_string() };
            match error.code() {
                code @ (Code::ModelNeeded | Code::DictionaryNeeded) => {
                    download.get_or_insert(Error::new(code, problem.to_string()));
                }
                _ => problems.0.push(problem),
            }
            PlannedLine::default()
        });
        if let Some(speech) = &mut line.speech {
            let (original, count) = twins.entry(speech.recipe.clone()).or_insert((index, 0));
            (speech.original, speech.repeat) = (*original, *count);
            *count += 1;
        }
        planned.push(line);
    }
    if problems.0.is_empty() && download.is_none() && !planned.is_empty() && twins.is_empty() {
        problems.0.push(Problem { place: Place::default(), message: "the script has no words; add some text".into() });
    }

    let indexes = script.lines.iter().enumerate().map(|(index, line)| (line.id.clone(), index)).collect();
    let (store, folder, home, model) = (Store::open(folder)?, folder.into(), home.clone(), model.clone());
    let job = Job { script, settings, lines: planned, indexes, folder, store, home, model, engine };
    Ok(Planned { job, problems, download })
}

struct LinePlanner<'a> {
    settings: &'a JobSettings,
    model: &'a Model,
    engine: &'a str,
    casting: Casting,
    planner: Planner,
}

impl LinePlanner<'_> {
    fn plan(&mut self, line: &Line) -> Result<PlannedLine> {
        let (voice, text) = self.casting.voice_and_words(line);
        let text = if line.cue.is_some() { without_descriptions(text) } else { text.into() };
        let (is_cast, voice) = (voice.is_some(), voice.unwrap_or(&self.casting.default).clone());
        let (info, fingerprint) = match self.casting.look_up(&voice) {
            // The settings' own fault is reported once, not on every line.
            Err(_) if !is_cast => return Ok(PlannedLine::default()),
            found => found?,
        };
        let language = self.settings.language;
        let segments = match self.planner.plan(&text, language, info.transcript.as_deref()) {
            Err(error) if error.code() == Code::NothingToSpeak && line.chapter.is_some() => {
                // A pause is only ever planned beside a word.
                let paused = self.planner.preview(&format!("{text} Ah."), None, None).ok();
                let silence = paused.map(|segments| segments[0].pause_before).filter(|pause| !pause.is_zero());
                return Ok(PlannedLine { speech: None, silence });
            }
            segments => segments?,
        };
        let instruct = line.instruct.clone().or_else(|| self.settings.instruct.clone());
        self.model.check_voice(info.preset)?;
        self.model.check_instruction(instruct.as_deref())?;

        let pauses =
            |segment: &Segment| [segment.pause_before, segment.pause_after.duration()].map(|pause| pause.as_millis());
        let words: Vec<_> = segments.iter().map(|segment| &segment.text).collect();
        let manner: Vec<_> = segments.iter().map(|segment| (segment.language, pauses(segment))).collect();
        let speed = line.speed.unwrap_or(self.settings.speed);
        let seed = line.seed.unwrap_or_else(|| short_seed(&(self.settings.seed, &words)));
        let recipe = digest(&(self.engine, fingerprint, &words, manner, &instruct, speed.to_bits(), seed));
        let speech = Speech { voice, is_cast, text, segments, instruct, speed, seed, recipe, original: 0, repeat: 0 };
        Ok(PlannedLine { speech: Some(speech), silence: None })
    }
}

/// Who speaks what.
struct Casting {
    library: Library,
    default: String,
    /// Voices by lower-case character name. A voice plays the character of its own name.
    roles: HashMap<String, String>,
    /// The voices that the settings name.
    wanted: Vec<String>,
    known: HashMap<String, Result<(VoiceInfo, String)>>,
}

impl Casting {
    fn new(settings: &JobSettings, home: &Home) -> Result<Self> {
        let library = Library::new(home);
        let default = settings.voice.clone().or(Settings::load(home)?.voice).unwrap_or_else(|| DEFAULT_VOICE.into());
        let own_roles = library.list()?.into_iter().map(|voice| (voice.name.clone(), voice.name));
        let roles = own_roles.chain(settings.cast.clone()).map(|(role, voice)| (role.to_lowercase(), voice)).collect();
        let wanted = settings.cast.values().chain([&default]).cloned().collect();
        Ok(Self { library, default, roles, wanted, known: HashMap::new() })
    }

    fn check_settings(&mut self) -> Problems {
        let faults = self.wanted.clone().into_iter().filter_map(|voice| self.look_up(&voice).err());
        Problems(faults.map(|error| Problem { place: Place::default(), message: error.to_string() }).collect())
    }

    fn voice_and_words<'a, 'b: 'a>(&'a self, line: &'b Line) -> (Option<&'a String>, &'b str) {
        let role = |name: &String| self.roles.get(&name.to_lowercase());
        let speaker = line.speaker.as_ref().and_then(role);
        let voice = line.voice.as_ref().map(|voice| role(voice).unwrap_or(voice)).or(speaker);
        (voice, if speaker.is_some() { line.text_without_label() } else { &line.text })
    }

    /// A voice and its fingerprint.
    fn look_up(&mut self, voice: &str) -> Result<(VoiceInfo, String)> {
        let find = || {
            let info = self.library.info(voice)?;
            // A preset's clip is prepared afresh, in floating point, so its hash could differ between shards.
            let fingerprint = if info.preset { info.name.clone() } else { self.library.fingerprint(voice)? };
            Ok((info, fingerprint))
        };
        self.known.entry(voice.into()).or_insert_with(find).clone()
    }
}

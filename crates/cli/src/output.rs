//! Where `say` and `convert` put their audio: a file, a pipe or the speakers.

use std::fs::{self, File};
use std::io::{IsTerminal, Write, stdout};
use std::path::{Path, PathBuf};

use cosy_audio::{Encoding, Format, Player, Writer};
use cosy_studio::files::{self, AtomicFile};
use cosy_studio::speech::{Cancel, Delivery, SAMPLE_RATE, Sink};
use cosy_studio::{Code, Error, Result, Settings};
use indicatif::ProgressBar;

use crate::context::Context;
use crate::report;

#[derive(clap::Args)]
pub struct OutputArgs {
    /// Write a .wav, .flac, .mp3, .opus, .aac or .pcm file instead of playing; `-` is stdout
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// wav, wav24, wav-float, flac, mp3, opus, aac or pcm [default: by the extension; wav for a pipe]
    #[arg(long, requires = "output")]
    format: Option<Format>,
    /// The sample rate to write [default: 24000]
    #[arg(long, value_name = "HZ", requires = "output")]
    rate: Option<u32>,
}

/// A destination that is known to work.
pub enum Output {
    File(AtomicFile, Encoding),
    Stream(Box<dyn Write + Send>, Encoding),
    Speakers(Player),
}

impl OutputArgs {
    /// Opens the destination before any work is done. It may not be one of `inputs`.
    pub fn open(&self, context: &Context, inputs: &[Option<&Path>]) -> Result<Output> {
        let Some(path) = &self.output else {
            let device = Settings::load(&context.home)?.audio_output;
            return Ok(Output::Speakers(Player::open(device.as_deref(), SAMPLE_RATE)?));
        };
        let is_stdout = self.is_stdout();
        let is_stream = is_stdout || fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir());
        let format = match self.format.map_or_else(|| Format::from_path(path), Ok) {
            Err(_) if is_stream => Format::Wav,
            format => format?,
        };
        let encoding = Encoding { rate: self.rate, ..format.into() };
        encoding.check()?;
        if is_stdout {
            if stdout().is_terminal() {
                return Err(Error::new(Code::InvalidInput, "audio cannot go to a terminal; pipe it, or use -o FILE"));
            }
            return Ok(Output::Stream(Box::new(stdout()), encoding));
        }
        if is_stream {
            let stream = File::options().write(true).open(path).map_err(|cause| Error::io("write", path, cause))?;
            return Ok(Output::Stream(Box::new(stream), encoding));
        }
        // An existing file is replaced where it really is, so that a link to it stays a link.
        let target = path.canonicalize().unwrap_or_else(|_| path.clone());
        if inputs.iter().flatten().any(|input| input.canonicalize().is_ok_and(|input| input == target)) {
            let message = format!("{} is also an input, and would be lost; write to another file", path.display());
            return Err(Error::new(Code::InvalidInput, message));
        }
        files::sweep(&Path::new(".").join(&target).with_file_name(""));
        Ok(Output::File(AtomicFile::create(&target)?, encoding))
    }

    /// Keeps text out of the audio, if that goes to stdout.
    pub fn claim_stdout(&self) {
        if self.is_stdout() {
            report::reserve_stdout();
        }
    }

    fn is_stdout(&self) -> bool {
        self.output.as_ref().is_some_and(|path| path == "-" || path == "/dev/stdout")
    }

    /// The destination, for the closing line.
    pub fn name(&self) -> String {
        self.output.as_ref().map_or_else(|| "Played".into(), |path| path.display().to_string())
    }
}

impl Output {
    /// Has `produce` write about `seconds` of audio, and completes the output only if it succeeds.
    pub fn deliver<T>(
        self,
        context: &Context,
        seconds: f64,
        produce: impl FnOnce(Delivery, &mut dyn Sink) -> Result<T>,
    ) -> Result<T> {
        let run = |delivery, sink: &mut dyn Sink| produce(delivery, &mut Shown::new(sink, seconds, &context.cancel));
        match self {
            Self::File(mut file, encoding) => {
                let mut writer = Writer::seekable(&mut file, SAMPLE_RATE, &encoding)?;
                let produced = run(Delivery::Whole, &mut writer)?;
                writer.finish()?;
                file.commit().map(|()| produced)
            }
            Self::Stream(stream, encoding) => {
                let mut writer = Writer::streaming(stream, SAMPLE_RATE, &encoding)?;
                let produced = run(Delivery::Streamed, &mut writer)?;
                writer.finish()?;
                Ok(produced)
            }
            Self::Speakers(mut player) => {
                player.expect_seconds(seconds);
                let produced = run(Delivery::Streamed, &mut player)?;
                player.wait(|| context.cancel.is_cancelled())?;
                if context.cancel.is_cancelled() { Err(Error::cancelled()) } else { Ok(produced) }
            }
        }
    }
}

/// A sink with a progress bar.
struct Shown<'a> {
    sink: &'a mut dyn Sink,
    bar: ProgressBar,
    cancel: &'a Cancel,
}

impl<'a> Shown<'a> {
    fn new(sink: &'a mut dyn Sink, seconds: f64, cancel: &'a Cancel) -> Self {
        let expected = (seconds * f64::from(SAMPLE_RATE)) as u64;
        Self { sink, cancel, bar: report::progress_bar(expected, "{spinner} Speaking [{bar:30}] {percent}% {elapsed}") }
    }
}

impl Sink for Shown<'_> {
    fn write(&mut self, samples: &[f32]) -> Result<()> {
        self.bar.inc(samples.len() as u64);
        self.sink.write(samples).inspect_err(|_| self.cancel.cancel())
    }
}

//! From samples to speech tokens and a speaker vector.

use ort::value::{DynValue, Tensor};

use crate::network::Network;
use crate::{Error, FrontendFiles, MEL_BINS, OnnxFile, Result, kaldi_fbank, prompt_mel, whisper_log_mel};

/// The sample rate that both networks listen at.
pub const FEATURE_RATE: u32 = 16_000;
/// The shortest clip that can be encoded.
pub const MIN_SECONDS: f64 = 0.1;
/// The longest clip that the speech tokenizer takes.
pub const MAX_SECONDS: f64 = 30.0;

const TOKENIZER_BINS: usize = 128;
const FEATURE_FRAMES_PER_TOKEN: usize = 4;
const MEL_FRAMES_PER_TOKEN: usize = 2;
const SPEECH_TOKENS: i64 = 6561;
const SPEAKER_WIDTH: usize = 192;

/// A clip as the model hears it.
#[derive(Clone, Debug, PartialEq)]
pub struct Encoded {
    /// Speech tokens, 25 a second.
    pub tokens: Vec<u32>,
    /// Two frames of 80 bins for each token.
    pub mel: Vec<f32>,
    /// The speaker vector, not normalised.
    pub speaker: Vec<f32>,
}

/// The network that hears what was said. Voice conversion needs no more of the clip that it converts.
pub struct SpeechTokenizer(Network);

impl SpeechTokenizer {
    /// Loads `speech_tokenizer_v3.onnx`.
    pub fn load(file: &OnnxFile) -> Result<Self> {
        Network::load(file, "speech tokenizer", 2).map(Self)
    }

    /// The speech tokens of 16 kHz samples, between [`MIN_SECONDS`] and [`MAX_SECONDS`] long.
    pub fn tokens(&mut self, samples: &[f32]) -> Result<Vec<u32>> {
        let seconds = samples.len() as f64 / f64::from(FEATURE_RATE);
        if !(MIN_SECONDS..=MAX_SECONDS).contains(&seconds) {
            return Err(Error::Length(seconds));
        }
        check_finite(samples)?;
        let mel = whisper_log_mel(samples, TOKENIZER_BINS);
        let frames = mel.len() / TOKENIZER_BINS;
        let inputs = || {
            let mel = Tensor::from_array(([1, TOKENIZER_BINS, frames], mel))?;
            Ok(ort::inputs![mel, Tensor::from_array(([1], vec![frames as i32]))?])
        };
        let tokens = self.0.run(inputs, integers)?;
        let fits_clip = tokens.len().abs_diff(frames / FEATURE_FRAMES_PER_TOKEN) <= 2;
        if !fits_clip || !tokens.iter().all(|token| (0..SPEECH_TOKENS).contains(token)) {
            return Err(self.0.fault("its tokens are not CosyVoice3's"));
        }
        Ok(tokens.into_iter().map(|token| token as u32).collect())
    }
}

/// Both networks, loaded.
pub struct Frontend {
    tokenizer: SpeechTokenizer,
    speaker_encoder: Network,
}

impl Frontend {
    /// Starts ONNX Runtime, if need be, and loads the networks.
    pub fn load(files: &FrontendFiles) -> Result<Self> {
        let speaker_encoder = Network::load(&files.campplus, "speaker encoder", 1)?;
        Ok(Self { tokenizer: SpeechTokenizer::load(&files.speech_tokenizer)?, speaker_encoder })
    }

    /// Encodes one clip, given at 16 kHz and at 24 kHz.
    pub fn encode(&mut self, samples_16k: &[f32], samples_24k: &[f32]) -> Result<Encoded> {
        check_finite(samples_24k)?;
        let mut tokens = self.tokenizer.tokens(samples_16k)?;
        let mut mel = prompt_mel(samples_24k);
        tokens.truncate(mel.len() / (MEL_FRAMES_PER_TOKEN * MEL_BINS));
        mel.truncate(tokens.len() * MEL_FRAMES_PER_TOKEN * MEL_BINS);
        Ok(Encoded { tokens, mel, speaker: self.speaker(samples_16k)? })
    }

    fn speaker(&mut self, samples: &[f32]) -> Result<Vec<f32>> {
        let fbank = kaldi_fbank(samples);
        let inputs = || Ok(ort::inputs![Tensor::from_array(([1, fbank.len() / MEL_BINS, MEL_BINS], fbank))?]);
        let speaker = self.speaker_encoder.run(inputs, |output| Ok(output.try_extract_tensor::<f32>()?.1.to_vec()))?;
        if speaker.len() != SPEAKER_WIDTH || check_finite(&speaker).is_err() {
            return Err(self.speaker_encoder.fault("its output is not a speaker vector"));
        }
        Ok(speaker)
    }
}

fn check_finite(samples: &[f32]) -> Result<()> {
    if samples.iter().all(|sample| sample.is_finite()) { Ok(()) } else { Err(Error::NonFinite) }
}

/// Exports differ in the width of their token ids.
fn integers(output: &DynValue) -> ort::Result<Vec<i64>> {
    match output.try_extract_tensor::<i32>() {
        Ok((_, ids)) => Ok(ids.iter().map(|&id| id.into()).collect()),
        Err(_) => Ok(output.try_extract_tensor::<i64>()?.1.to_vec()),
    }
}

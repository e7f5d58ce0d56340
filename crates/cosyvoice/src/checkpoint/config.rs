//! The settings that tensor shapes do not give.

use super::settings::Settings;
use crate::{MEL_BINS, Result, SAMPLE_RATE, TOKENS_PER_SECOND};

pub const FRAMES_PER_TOKEN: usize = 2;
pub const SAMPLES_PER_FRAME: usize = (SAMPLE_RATE / TOKENS_PER_SECOND) as usize / FRAMES_PER_TOKEN;
pub const FFT_SIZE: usize = 16;
pub const FFT_HOP: usize = 4;
/// GGUF files do not record it.
const RELEASED_CHUNK_FRAMES: usize = 50;
/// Keeps every graph within ggml's node limit.
const MOST_LAYERS: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    pub llm: LlmConfig,
    pub sampling: Sampling,
    pub flow: FlowConfig,
    pub hift: HiftConfig,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LlmConfig {
    pub layers: usize,
    pub heads: usize,
    pub key_heads: usize,
    pub norm_epsilon: f32,
    pub rope_base: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampling {
    pub top_k: usize,
    pub top_p: f32,
    /// An id that fills `repeat_share` of the last `window` ids is drawn again.
    pub window: usize,
    pub repeat_share: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FlowConfig {
    pub depth: usize,
    pub heads: usize,
    pub guidance: f32,
    pub chunk_tokens: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct HiftConfig {
    pub sine_amplitude: f32,
    pub voiced_noise: f32,
    pub voiced_threshold: f32,
    pub slope: f32,
    pub audio_limit: f32,
    pub stages: Vec<StageConfig>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct StageConfig {
    pub rate: usize,
    pub source_dilations: Vec<usize>,
    /// One list a residual block.
    pub dilations: Vec<Vec<usize>>,
}

impl Config {
    pub fn from_official(yaml: &Settings, qwen: &Settings) -> Result<Self> {
        let blocks = yaml.sizes("hift.resblock_kernel_sizes", 1..=64)?.len();
        let hift = HiftConfig::read(yaml, "hift.", blocks, |stage, block| match block {
            Some(block) => format!("hift.resblock_dilation_sizes.{block}"),
            None => format!("hift.source_resblock_dilation_sizes.{stage}"),
        })?;
        let chunk_frames = yaml.size("flow.decoder.estimator.static_chunk_size", FRAMES_PER_TOKEN..=1000)?;
        let guidance = "flow.decoder.cfm_params.content.inference_cfg_rate";
        Ok(Self {
            llm: LlmConfig::read(qwen)?,
            sampling: Sampling::read(yaml, "llm.")?,
            flow: FlowConfig::read(yaml, "flow.", guidance, chunk_frames)?,
            hift,
        })
    }

    pub fn from_gguf(keys: &Settings) -> Result<Self> {
        let architecture = keys.texts("general.architecture")?.concat();
        if architecture != "cosyvoice3" && !architecture.starts_with("cosyvoice3-") {
            return Err(keys.error(format!("it holds a {architecture:?} model, not CosyVoice3")));
        }
        let blocks = keys.size("num_kernels", 1..=4)?;
        let hift = HiftConfig::read(keys, "", blocks, |stage, block| match block {
            Some(block) => format!("resblocks.{}.dilations", stage * blocks + block),
            None => format!("source_resblocks.{stage}.dilations"),
        })?;
        Ok(Self {
            llm: LlmConfig::read(keys)?,
            sampling: Sampling::read(keys, "")?,
            flow: FlowConfig::read(keys, "", "decoder.inference_cfg_rate", RELEASED_CHUNK_FRAMES)?,
            hift,
        })
    }
}

impl LlmConfig {
    fn read(settings: &Settings) -> Result<Self> {
        // Transformers 5 moved it.
        let rope_base = if settings.has("rope_theta") { "rope_theta" } else { "rope_parameters.rope_theta" };
        let config = Self {
            layers: settings.size("num_hidden_layers", 1..=MOST_LAYERS)?,
            heads: settings.size("num_attention_heads", 1..=256)?,
            key_heads: settings.size("num_key_value_heads", 1..=256)?,
            norm_epsilon: settings.number("rms_norm_eps", 1e-12..=1e-2)?,
            rope_base: settings.number(rope_base, 2.0..=1e9)?,
        };
        if !config.heads.is_multiple_of(config.key_heads) {
            return Err(settings.error("its query heads cannot be shared out among its key heads"));
        }
        Ok(config)
    }
}

impl Sampling {
    fn read(settings: &Settings, prefix: &str) -> Result<Self> {
        let key = |name: &str| format!("{prefix}sampling.{name}");
        Ok(Self {
            top_k: settings.size(&key("top_k"), 1..=1000)?,
            top_p: settings.number(&key("top_p"), 0.01..=1.0)?,
            window: settings.size(&key("win_size"), 0..=1000)?,
            repeat_share: settings.number(&key("tau_r"), 0.0..=1.0)?,
        })
    }
}

impl FlowConfig {
    fn read(settings: &Settings, prefix: &str, guidance: &str, chunk_frames: usize) -> Result<Self> {
        let key = |name: &str| format!("{prefix}decoder.estimator.{name}");
        settings.size("token_mel_ratio", FRAMES_PER_TOKEN..=FRAMES_PER_TOKEN)?;
        settings.size(&key("mel_dim"), MEL_BINS..=MEL_BINS)?;
        Ok(Self {
            depth: settings.size(&key("depth"), 1..=MOST_LAYERS)?,
            heads: settings.size(&key("heads"), 2..=256)?,
            guidance: settings.number(guidance, 0.0..=10.0)?,
            chunk_tokens: chunk_frames / FRAMES_PER_TOKEN,
        })
    }
}

impl HiftConfig {
    /// `dilations` names the list for a stage's residual block, or for its source block.
    fn read(
        settings: &Settings,
        prefix: &str,
        blocks: usize,
        dilations: impl Fn(usize, Option<usize>) -> String,
    ) -> Result<Self> {
        let key = |name: &str| format!("{prefix}{name}");
        settings.size("sample_rate", SAMPLE_RATE as usize..=SAMPLE_RATE as usize)?;
        settings.size(&key("istft_params.n_fft"), FFT_SIZE..=FFT_SIZE)?;
        settings.size(&key("istft_params.hop_len"), FFT_HOP..=FFT_HOP)?;
        let rates = settings.sizes(&key("upsample_rates"), 2..=64)?;
        if rates.iter().product::<usize>() * FFT_HOP != SAMPLES_PER_FRAME {
            return Err(settings.error(format!("its upsample_rates do not make {SAMPLES_PER_FRAME} samples a frame")));
        }
        let stage = |(stage, rate)| {
            let list = |block| settings.sizes(&dilations(stage, block), 1..=64);
            let dilations = (0..blocks).map(|block| list(Some(block))).collect::<Result<_>>()?;
            Ok(StageConfig { rate, source_dilations: list(None)?, dilations })
        };
        Ok(Self {
            sine_amplitude: settings.number(&key("nsf_alpha"), 0.0..=1.0)?,
            voiced_noise: settings.number(&key("nsf_sigma"), 0.0..=1.0)?,
            voiced_threshold: settings.number(&key("nsf_voiced_threshold"), 0.0..=1000.0)?,
            slope: settings.number(&key("lrelu_slope"), 0.0..=1.0)?,
            audio_limit: settings.number(&key("audio_limit"), 0.01..=1.0)?,
            stages: rates.into_iter().enumerate().map(stage).collect::<Result<_>>()?,
        })
    }
}

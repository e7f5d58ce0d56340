use std::path::PathBuf;
use std::str::FromStr;

use ggml::{DeviceChoice, Tuning};

/// The numbers that the networks compute in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Precision {
    /// 8-bit values with one scale per 32 in the large matrices, 16-bit elsewhere, and F32 for sums and pitch.
    #[default]
    Mixed,
    /// F32 throughout, for comparing against other implementations.
    F32,
}

/// Which frames each frame sees in Flow. The model is trained on both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Attention {
    /// Its own second of audio and those before. This streams, and lets a voice's share be computed once.
    #[default]
    Chunked,
    /// All of them. No audio comes until the whole segment is generated.
    Full,
}

impl FromStr for Attention {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name.to_lowercase().as_str() {
            "chunked" => Ok(Self::Chunked),
            "full" => Ok(Self::Full),
            _ => Err("expected chunked or full".into()),
        }
    }
}

/// How to load a model. The defaults are the best settings.
#[derive(Clone, Debug)]
pub struct Options {
    pub device: DeviceChoice,
    /// A device for each [`Stage`](crate::Stage), in place of `device`.
    pub placement: Option<[DeviceChoice; 3]>,
    /// Gets a sentence for the user whenever a stage leaves its GPU for the CPU.
    pub notify: fn(&str),
    /// CPU threads; by default one a physical core.
    pub threads: Option<usize>,
    /// The CPU kernels to use in place of ggml's; by default the best available.
    pub tuning: Option<Tuning>,
    pub precision: Precision,
    pub attention: Attention,
    /// Flow's Euler steps, 1 to 100.
    pub steps: usize,
    /// Where prepared weights and voices are kept. With none, each process prepares them again.
    pub cache_dir: Option<PathBuf>,
    /// Bytes for Flow's state: the voice's, and a stream's. By default 40% of the device's memory, up to 4 GiB.
    /// A stream that would outgrow it finishes its segment in one piece, with the same result.
    pub state_budget: Option<usize>,
    /// Makes every segment exactly this many speech tokens, which is how synthetic weights are timed.
    pub forced_tokens: Option<usize>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            device: DeviceChoice::Auto,
            placement: None,
            notify: |_| {},
            threads: None,
            tuning: Tuning::available().pop(),
            precision: Precision::default(),
            attention: Attention::default(),
            steps: 10,
            cache_dir: None,
            state_budget: None,
            forced_tokens: None,
        }
    }
}

//! What the stage tests share: PyTorch's outputs, and each way of running that is held to them.

use std::path::Path;

use ggml::{Device, DeviceChoice, DeviceOptions, Tuning};
use safetensors::SafeTensors;

use crate::cache::Cache;
use crate::checkpoint::Target;
use crate::{ModelFiles, Precision, Voice};

pub struct Case {
    pub files: ModelFiles,
    pub precision: Precision,
    pub device: Device,
    pub cpu: Device,
    cache: Cache,
    name: &'static str,
    tensors: Vec<u8>,
}

impl Case {
    /// `COSY_TEST_DEVICE` names a device other than the best one.
    pub fn new(name: &'static str, precision: Precision, tuning: Option<Tuning>) -> Self {
        let files = if name == "mini" { ModelFiles::mini() } else { ModelFiles::synthetic() };
        let choice = std::env::var("COSY_TEST_DEVICE").map_or(DeviceChoice::Auto, |name| name.parse().unwrap());
        let [device, cpu] = [choice, DeviceChoice::Cpu]
            .map(|choice| Device::open(DeviceOptions { choice, threads: None, tuning }).unwrap());
        let tensors = std::fs::read(testdata(&format!("{name}.safetensors"))).unwrap();
        Self { cache: Cache::new(None, &files), files, precision, device, cpu, name, tensors }
    }

    pub fn default_mini() -> Self {
        Self::new("mini", Precision::Mixed, Tuning::available().pop())
    }

    /// The miniature on ggml's own ops and on every tuning, and the full size on the best unless
    /// `COSY_TEST_MINI_ONLY` is set, for an emulated GPU.
    pub fn all() -> impl Iterator<Item = Self> {
        let tunings = if Self::default_mini().device.is_cpu() { Tuning::available() } else { Vec::new() };
        let minis = tunings.into_iter().map(Some).chain([None]).map(|tuning| ("mini", tuning));
        let full = std::env::var_os("COSY_TEST_MINI_ONLY").is_none().then(|| ("full", Tuning::available().pop()));
        let ways = minis.chain(full);
        ways.flat_map(|(name, tuning)| [Precision::F32, Precision::Mixed].map(|precision| (name, precision, tuning)))
            .map(|(name, precision, tuning)| Self::new(name, precision, tuning))
    }

    pub fn target<'a>(&'a self, device: &'a Device) -> Target<'a> {
        Target { device, precision: self.precision, cache: Some(&self.cache) }
    }

    fn words(&self, name: &str) -> Vec<[u8; 4]> {
        SafeTensors::deserialize(&self.tensors).unwrap().tensor(name).unwrap().data().as_chunks().0.to_vec()
    }

    pub fn floats(&self, name: &str) -> Vec<f32> {
        self.words(name).into_iter().map(f32::from_le_bytes).collect()
    }

    pub fn ids(&self, name: &str) -> Vec<u32> {
        self.words(name).into_iter().map(u32::from_le_bytes).collect()
    }

    pub fn voice(&self) -> Voice {
        let (tokens, mel, speaker) = (self.ids("voice.tokens"), self.floats("voice.mel"), self.floats("voice.speaker"));
        Voice { tokens, mel, speaker, transcript: None }
    }

    /// Holds `ours` to a reference tensor. Some tensors have a limit only in F32, which only a CPU truly computes in.
    pub fn check(&self, name: &str, ours: &[f32], f32_limit: f32, mixed_limit: Option<f32>) {
        assert_eq!(self.device.fallbacks(), [""; 0], "{} left ops to the CPU", self.device.name());
        let is_exact = self.precision == Precision::F32 && self.device.is_cpu();
        let Some(limit) = (if is_exact { Some(f32_limit) } else { mixed_limit }) else { return };
        let error = relative_error(ours, &self.floats(name));
        let report = format!("{} {:?} {:?} {name}: {error:.1e}", self.name, self.precision, self.device.tuning());
        println!("{report}");
        assert!(error < limit, "{report} is past {limit}");
    }
}

/// `COSY_TEST_DATA` is for running the tests on a machine other than the one that built them.
pub fn testdata(name: &str) -> std::path::PathBuf {
    let folder =
        std::env::var("COSY_TEST_DATA").unwrap_or(concat!(env!("CARGO_MANIFEST_DIR"), "/../../testdata").into());
    Path::new(&folder).join("reference").join(name)
}

pub fn relative_error(ours: &[f32], expected: &[f32]) -> f32 {
    assert_eq!(ours.len(), expected.len());
    let squares = |values: &mut dyn Iterator<Item = f32>| values.map(|value| f64::from(value).powi(2)).sum::<f64>();
    let difference = squares(&mut ours.iter().zip(expected).map(|(a, b)| a - b));
    (difference / squares(&mut expected.iter().copied())).sqrt() as f32
}

/// Every `step`th row.
pub fn sampled(values: &[f32], width: usize, step: usize) -> Vec<f32> {
    values.chunks(width).step_by(step).flatten().copied().collect()
}

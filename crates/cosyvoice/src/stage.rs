//! Where each network runs, and its move to the CPU when a GPU fails.

use std::fmt;
use std::ops::Deref;
use std::sync::OnceLock;

use ggml::{Device, DeviceChoice, DeviceOptions};
use serde::{Deserialize, Serialize};

use crate::cache::Cache;
use crate::checkpoint::Target;
use crate::flow::Flow;
use crate::hift::Hift;
use crate::llm::Llm;
use crate::{Error, ModelFiles, Options, Result};

/// One of the three networks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Llm,
    Flow,
    Hift,
}

impl Stage {
    /// In the order in which they run.
    pub const ALL: [Self; 3] = [Self::Llm, Self::Flow, Self::Hift];

    /// Tells the user that this stage is not on the GPU, and why.
    pub fn notice(self, cause: impl fmt::Display) -> String {
        format!("The {self} stage runs on the CPU: {cause}.")
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(["LLM", "Flow", "HiFT"][*self as usize])
    }
}

/// All that it takes to load a network, at first or again.
pub(crate) struct Origin {
    pub files: ModelFiles,
    pub options: Options,
    pub cpu: Device,
    /// `None` checks the files without loading them.
    pub cache: Option<Cache>,
}

impl Origin {
    pub fn new(files: &ModelFiles, options: &Options, cache: Option<Cache>) -> Result<Self> {
        Ok(Self { cpu: open(DeviceChoice::Cpu, options)?, files: files.clone(), options: options.clone(), cache })
    }

    /// Each stage opens a GPU for itself, so that its failure leaves the others alone.
    pub fn device(&self, stage: Stage, choice: DeviceChoice) -> Result<Device> {
        // With threads of its own, the LLM can run beside Flow.
        if stage == Stage::Llm {
            return open(choice, &self.options);
        }
        let is_cpu =
            choice == DeviceChoice::Cpu || (choice == DeviceChoice::Auto && choice.installed_gpus().is_empty());
        let gpu = if is_cpu { None } else { Some(open(choice, &self.options)?).filter(|device| !device.is_cpu()) };
        Ok(gpu.unwrap_or_else(|| self.cpu.clone()))
    }

    fn target<'a>(&'a self, device: &'a Device) -> Target<'a> {
        Target { device, precision: self.options.precision, cache: self.cache.as_ref() }
    }

    /// Tells the user why a stage is leaving its GPU. Any other error is returned.
    fn excuse(&self, stage: Stage, device: &Device, error: Error) -> Result<()> {
        match error {
            Error::Device(failure) if !device.is_cpu() => {
                (self.options.notify)(&stage.notice(failure.cause()));
                Ok(())
            }
            other => Err(other),
        }
    }
}

fn open(choice: DeviceChoice, options: &Options) -> Result<Device> {
    Ok(Device::open(DeviceOptions { choice, threads: options.threads, tuning: options.tuning })?)
}

pub(crate) trait Network: Sized {
    const STAGE: Stage;
    fn load_on(device: &Device, origin: &Origin) -> Result<Self>;
    fn device(&self) -> &Device;
}

impl Network for Llm {
    const STAGE: Stage = Stage::Llm;

    fn load_on(device: &Device, origin: &Origin) -> Result<Self> {
        let files = &origin.files.0;
        origin.target(device).load(&files.llm, "llm", |loader| Llm::load(loader, files.config.llm, device))
    }

    fn device(&self) -> &Device {
        &self.device
    }
}

impl Network for Flow {
    const STAGE: Stage = Stage::Flow;

    fn load_on(device: &Device, origin: &Origin) -> Result<Self> {
        let (files, options) = (&origin.files.0, &origin.options);
        Flow::load(&origin.target(device), &files.flow, files.config.flow, options.attention, options.steps)
    }

    fn device(&self) -> &Device {
        &self.device
    }
}

impl Network for Hift {
    const STAGE: Stage = Stage::Hift;

    fn load_on(device: &Device, origin: &Origin) -> Result<Self> {
        let files = &origin.files.0;
        Hift::load(&origin.target(device), &origin.target(&origin.cpu), &files.hift, &files.config.hift)
    }

    fn device(&self) -> &Device {
        &self.device
    }
}

/// A network where it now runs. Work that began on the GPU can keep its borrow when the network moves.
pub(crate) struct Placed<N> {
    first: N,
    moved: OnceLock<N>,
}

impl<N: Network> Placed<N> {
    pub fn load(origin: &Origin) -> Result<Self> {
        let options = &origin.options;
        let device =
            origin.device(N::STAGE, options.placement.map_or(options.device, |devices| devices[N::STAGE as usize]))?;
        let first = N::load_on(&device, origin).or_else(|error| {
            origin.excuse(N::STAGE, &device, error)?;
            N::load_on(&origin.device(N::STAGE, DeviceChoice::Cpu)?, origin)
        })?;
        Ok(Self { first, moved: OnceLock::new() })
    }

    /// The network to go on with, if `error` is a failure of the GPU that `failed` is on. Otherwise it is the error.
    pub fn recover(&self, failed: &N, error: Error, origin: &Origin) -> Result<&N> {
        match self.moved.get() {
            Some(moved) if matches!(error, Error::Device(_)) && !failed.device().is_cpu() => Ok(moved),
            _ => {
                origin.excuse(N::STAGE, failed.device(), error)?;
                let moved = N::load_on(&origin.device(N::STAGE, DeviceChoice::Cpu)?, origin)?;
                Ok(self.moved.get_or_init(|| moved))
            }
        }
    }
}

impl<N> Deref for Placed<N> {
    type Target = N;

    fn deref(&self) -> &N {
        self.moved.get().unwrap_or(&self.first)
    }
}

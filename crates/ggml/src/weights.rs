//! Weights in the form that a device computes with, prepared once and memory-mapped after that.

use std::path::Path;

use ggml_sys::*;
use rayon::prelude::*;

use crate::memory::{Region, prefer_large_pages, write_whole};
use crate::tuned::float::Float;
use crate::tuned::{PANEL, product, q8};
use crate::{Arena, Device, Error, Tuning};

/// Part of every cache file's name. Raise it when the bytes of any layout change.
const LAYOUT_VERSION: u32 = 1;
/// Room after a packed matrix, for kernels that read ahead.
const OVERREAD_BYTES: usize = 1024;

/// The coarsest numbers that a matrix, and the activations that it multiplies, can bear. A device may use finer ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    F32,
    F16,
    Bf16,
    /// 8-bit values with one scale per 32.
    Q8,
}

impl Format {
    /// The floating-point type for this format on `device`.
    pub(crate) fn float(self, device: &Device) -> Float {
        match (self, device.tuning()) {
            (Self::F32, _) => Float::F32,
            (Self::Bf16 | Self::Q8, Some(Tuning::Avx512Bf16)) => Float::Bf16,
            // ggml's F16 dot product also sums in F16 on Arm.
            (_, None) if device.is_cpu() => Float::F32,
            _ => Float::F16,
        }
    }
}

/// Reads or computes a weight's values. It is called only when the cache lacks them.
pub type Values<'a, E> = Box<dyn Fn() -> Result<Vec<f32>, E> + Send + Sync + 'a>;

/// One F32 value a channel.
#[derive(Clone)]
pub struct Vector(pub(crate) Region);

impl Vector {
    /// Reserves room for as many values.
    pub fn alike(&self, arena: &mut Arena) -> Self {
        Self(arena.reserve(self.0.bytes))
    }

    pub(crate) fn len(&self) -> usize {
        self.0.bytes / size_of::<f32>()
    }

    /// The `index`th run of `length` values.
    pub fn piece(&self, index: usize, length: usize) -> Self {
        Self(self.0.part(index * length * size_of::<f32>(), length * size_of::<f32>()))
    }
}

/// A matrix with `outputs` rows of `depth` values.
#[derive(Clone)]
pub struct Matrix {
    pub(crate) region: Region,
    pub(crate) layout: Layout,
}

impl Matrix {
    /// The same outputs, with neighbours of one type as one matrix, which saves a product and joining the results.
    pub(crate) fn joined(matrices: &[Self]) -> Vec<Self> {
        let mut joined = matrices.to_vec();
        joined.dedup_by(|next, Self { region, layout }| {
            let is_joined = next.layout.float == layout.float && region.extend_over(&next.region);
            layout.outputs += if is_joined { next.layout.outputs } else { 0 };
            is_joined
        });
        joined
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub outputs: usize,
    pub depth: usize,
    /// `None` for 8-bit values.
    pub float: Option<Float>,
    /// In panels for the tuned kernels, not in ggml's rows.
    packed: bool,
}

impl Layout {
    pub fn ggml_type(&self) -> ggml_type {
        self.float.map_or(GGML_TYPE_Q8_0, ggml_type_of)
    }

    fn bytes(&self) -> usize {
        let panel_bytes = product::panel_bytes(self.float, self.depth);
        if self.packed { self.outputs.div_ceil(PANEL) * panel_bytes } else { self.outputs * panel_bytes / PANEL }
    }

    fn write(&self, values: &[f32], to: &mut [u8]) {
        assert_eq!(values.len(), self.outputs * self.depth, "the values do not fill {self:?}");
        if self.packed {
            let panels = to.chunks_mut(product::panel_bytes(self.float, self.depth));
            for (rows, panel) in values.chunks(PANEL * self.depth).zip(panels) {
                match self.float {
                    Some(float) => float.pack_panel(rows, self.depth, panel),
                    None => q8::pack_panel(rows, self.depth, panel),
                }
            }
        } else if let Some(float) = self.float {
            values.iter().zip(to.chunks_mut(float.bytes())).for_each(|(&value, to)| float.encode(value, to));
        } else {
            for (values, to) in values.chunks(q8::BLOCK).zip(to.chunks_mut(2 + q8::BLOCK)) {
                let (scale, values) = q8::quantize_block(values);
                to[..2].copy_from_slice(&scale.to_le_bytes());
                to[2..].copy_from_slice(bytemuck::cast_slice(&values));
            }
        }
    }
}

pub(crate) fn ggml_type_of(float: Float) -> ggml_type {
    match float {
        Float::F32 => GGML_TYPE_F32,
        Float::F16 => GGML_TYPE_F16,
        Float::Bf16 => GGML_TYPE_BF16,
    }
}

/// Collects a network's weights. Their handles can be used once [`load`](Self::load) has returned.
pub struct Weights<'a, E> {
    arena: Arena,
    entries: Vec<(usize, Layout, Values<'a, E>)>,
}

impl<'a, E: From<Error> + Send> Weights<'a, E> {
    /// No weights yet.
    pub fn new(device: &Device) -> Self {
        Self { arena: Arena::new(device), entries: Vec::new() }
    }

    /// Adds `length` F32 values.
    pub fn vector(&mut self, length: usize, values: Values<'a, E>) -> Vector {
        Vector(self.add(Layout { outputs: 1, depth: length, float: Some(Float::F32), packed: false }, values))
    }

    /// Adds a matrix whose values run `[outputs][taps][inputs]`. A linear layer has one tap.
    pub fn matrix(&mut self, [outputs, taps, inputs]: [usize; 3], format: Format, values: Values<'a, E>) -> Matrix {
        let device = &self.arena.device;
        let float = match format {
            // NVIDIA's tensor cores take F16 as it is, and the module has no 8-bit kernels.
            Format::Q8 if device.is_cuda() => Some(Float::F16),
            Format::Q8 if taps == 1 && inputs.is_multiple_of(q8::BLOCK) => None,
            Format::Q8 | Format::Bf16 if inputs % 2 == 1 => Some(Format::F16.float(device)),
            _ => Some(format.float(device)),
        };
        let layout = Layout { outputs, depth: taps * inputs, float, packed: device.tuning().is_some() };
        Matrix { region: self.add(layout, values), layout }
    }

    fn add(&mut self, layout: Layout, values: Values<'a, E>) -> Region {
        let slack = if layout.packed { OVERREAD_BYTES } else { 0 };
        let region = self.arena.reserve(layout.bytes() + slack).part(0, layout.bytes());
        self.entries.push((region.offset, layout, values));
        region
    }

    /// Puts the weights on the device. `cache` is a folder, and a text that changes whenever the values do.
    /// Returns whether they had to be prepared.
    pub fn load(self, cache: Option<(&Path, &str)>) -> Result<bool, E> {
        let path = cache.map(|(folder, identity)| {
            let layouts: Vec<_> = self.entries.iter().map(|entry| entry.1).collect();
            let hash = blake3::hash(format!("{LAYOUT_VERSION} {identity} {layouts:?}").as_bytes());
            folder.join(format!("{}.weights", &hash.to_hex()[..32]))
        });
        if let Some(path) = &path
            && self.arena.open(path)?
        {
            return Ok(false);
        }

        let mut contents = self.arena.blank()?;
        prefer_large_pages(&contents);
        let mut rest = &mut contents[..];
        let mut jobs = Vec::new();
        for (offset, layout, values) in self.entries.iter().rev() {
            let (before, own) = rest.split_at_mut(*offset);
            jobs.push((layout, values, &mut own[..layout.bytes()]));
            rest = before;
        }
        jobs.into_par_iter().try_for_each(|(layout, values, to)| values().map(|values| layout.write(&values, to)))?;
        if let Some(path) = &path {
            // A full or read-only disk only means preparing them again next time.
            write_whole(path, &contents).ok();
        }
        self.arena.adopt(contents)?;
        Ok(true)
    }
}

//! Hands a network its weights by their checkpoint names, checking every shape on the way.

use std::cell::RefCell;

use ggml::{Conv1d, Device, Format, Linear, Matrix, Vector, Weights};

use super::tensor::{StoredTensor, Tensors};
use crate::cache::Cache;
use crate::{Error, Precision, Result};

/// Larger than any width or kernel that a model of this family has, and small enough that no product overflows.
const LARGEST_SIZE: usize = 1 << 20;

/// Where a model's networks go.
pub struct Target<'a> {
    pub device: &'a Device,
    pub precision: Precision,
    /// `None` checks names and shapes and loads nothing.
    pub cache: Option<&'a Cache>,
}

impl Target<'_> {
    /// Builds a network and loads the weights that it asked for. `label` tells its values from any other network's.
    pub fn load<'a, T>(
        &self,
        tensors: &'a Tensors,
        label: &str,
        build: impl FnOnce(&Loader<'a, '_>) -> Result<T>,
    ) -> Result<T> {
        let weights = RefCell::new(Weights::new(self.device));
        let network = build(&Loader { tensors, weights: &weights, precision: self.precision, prefix: String::new() })?;
        if let Some(cache) = self.cache {
            cache.load_weights(weights.into_inner(), label)?;
        }
        Ok(network)
    }
}

/// A view of the checkpoint below a name prefix.
#[derive(Clone)]
pub struct Loader<'a, 'w> {
    tensors: &'a Tensors,
    weights: &'w RefCell<Weights<'a, Error>>,
    precision: Precision,
    prefix: String,
}

/// A convolution's weight, with any weight norm still to be folded.
#[derive(Clone, Copy)]
pub struct Kernel<'a> {
    direction: &'a StoredTensor,
    magnitude: Option<&'a StoredTensor>,
    pub outputs: usize,
    pub inputs: usize,
    pub taps: usize,
}

impl Kernel<'_> {
    /// The values as `[outputs][taps][inputs]`.
    pub fn read(&self) -> Result<Vec<f32>> {
        let (stored, magnitudes) = (self.direction.read()?, self.magnitude.map(StoredTensor::read).transpose()?);
        let mut values = Vec::with_capacity(stored.len());
        for (output, row) in stored.chunks(self.inputs * self.taps).enumerate() {
            let norm = || row.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>().sqrt().max(1e-30) as f32;
            let scale = magnitudes.as_ref().map_or(1.0, |magnitudes| magnitudes[output] / norm());
            for tap in 0..self.taps {
                values.extend(row[tap..].iter().step_by(self.taps).map(|value| value * scale));
            }
        }
        Ok(values)
    }
}

impl<'a> Loader<'a, '_> {
    pub fn at(&self, name: impl std::fmt::Display) -> Self {
        Self { prefix: format!("{}{name}.", self.prefix), ..self.clone() }
    }

    pub fn has(&self, name: &str) -> bool {
        self.tensors.by_name.contains_key(&format!("{}{name}", self.prefix))
    }

    pub fn mismatch(&self, what: impl std::fmt::Display) -> Error {
        self.tensors.error(format!("{what}; it is damaged, or belongs to another model than the files beside it"))
    }

    /// `format`, unless full precision was asked for.
    pub fn format(&self, format: Format) -> Format {
        if self.precision == Precision::F32 { Format::F32 } else { format }
    }

    /// A tensor's sizes. Axes of one at either end may be missing from the file.
    pub fn shape<const N: usize>(&self, name: &str) -> Result<[usize; N]> {
        let name = format!("{}{name}", self.prefix);
        let shape = &self.tensors.get(&name)?.shape;
        if shape.iter().skip(N).any(|&size| size != 1) || shape.iter().any(|size| !(1..=LARGEST_SIZE).contains(size)) {
            return Err(self.mismatch(format!("{name} cannot have the shape {shape:?}")));
        }
        let missing = N.saturating_sub(shape.len());
        Ok(std::array::from_fn(|axis| axis.checked_sub(missing).map_or(1, |axis| shape[axis])))
    }

    pub fn tensor<const N: usize>(&self, name: &str, shape: [usize; N]) -> Result<&'a StoredTensor> {
        match self.shape::<N>(name)? {
            found if found == shape => self.tensors.get(&format!("{}{name}", self.prefix)),
            found => Err(self.mismatch(format!("{}{name} has the shape {found:?}, not {shape:?}", self.prefix))),
        }
    }

    /// A table to look rows up in, straight from the file.
    pub fn table(&self, name: &str, rows: usize, width: usize) -> Result<StoredTensor> {
        let table = self.tensor(name, [rows, width])?;
        if table.shape.len() < 2 { Err(self.mismatch(format!("{name} is not a table"))) } else { Ok(table.clone()) }
    }

    pub fn vector_of(&self, length: usize, values: impl Fn() -> Result<Vec<f32>> + Send + Sync + 'a) -> Vector {
        self.weights.borrow_mut().vector(length, Box::new(values))
    }

    pub fn matrix_of(
        &self,
        shape: [usize; 3],
        format: Format,
        values: impl Fn() -> Result<Vec<f32>> + Send + Sync + 'a,
    ) -> Matrix {
        self.weights.borrow_mut().matrix(shape, self.format(format), Box::new(values))
    }

    pub fn vector(&self, name: &str, length: usize) -> Result<Vector> {
        let tensor = self.tensor(name, [length])?;
        Ok(self.vector_of(length, || tensor.read()))
    }

    /// The layer at this prefix.
    pub fn linear(&self, outputs: usize, inputs: usize, format: Format) -> Result<Linear> {
        self.stacked(&[("", outputs)], inputs, format, true)
    }

    /// Layers that read the same input, as one. Each is a prefix, with its dot, and an output count.
    pub fn stacked(&self, layers: &[(&str, usize)], inputs: usize, format: Format, has_bias: bool) -> Result<Linear> {
        let outputs = layers.iter().map(|(_, outputs)| outputs).sum();
        let join = |parts: Vec<&'a StoredTensor>| {
            move || Ok(parts.iter().map(|part| part.read()).collect::<Result<Vec<_>>>()?.concat())
        };
        let weights = layers.iter().map(|&(name, outputs)| self.tensor(&format!("{name}weight"), [outputs, inputs]));
        let matrices = vec![self.matrix_of([outputs, 1, inputs], format, join(weights.collect::<Result<_>>()?))];
        let biases = layers.iter().map(|&(name, outputs)| self.tensor(&format!("{name}bias"), [outputs]));
        let bias = if has_bias { Some(self.vector_of(outputs, join(biases.collect::<Result<_>>()?))) } else { None };
        Ok(Linear { matrices, bias })
    }

    /// The weight of the convolution at this prefix, which takes `inputs` channels if that is given.
    pub fn kernel(&self, inputs: Option<usize>) -> Result<Kernel<'a>> {
        let spellings =
            [("parametrizations.weight.original1", "parametrizations.weight.original0"), ("weight_v", "weight_g")];
        let normed = spellings.into_iter().find(|(direction, _)| self.has(direction));
        let name = normed.map_or("weight", |(direction, _)| direction);
        let [outputs, found, taps] = self.shape(name)?;
        let inputs = inputs.unwrap_or(found);
        let magnitude = normed.map(|(_, magnitude)| self.tensor(magnitude, [outputs])).transpose()?;
        Ok(Kernel { direction: self.tensor(name, [outputs, inputs, taps])?, magnitude, outputs, inputs, taps })
    }

    /// The convolution at this prefix. It has `outputs` channels if that is given.
    pub fn conv(&self, outputs: Option<usize>, inputs: usize, format: Format) -> Result<Conv1d> {
        let kernel = self.kernel(Some(inputs))?;
        if let Some(outputs) = outputs.filter(|&outputs| outputs != kernel.outputs) {
            return Err(self.mismatch(format!("{}weight has {} outputs, not {outputs}", self.prefix, kernel.outputs)));
        }
        let bias = Some(self.vector("bias", kernel.outputs)?);
        let matrices = vec![self.matrix_of([kernel.outputs, kernel.taps, inputs], format, move || kernel.read())];
        Ok(Conv1d { linear: Linear { matrices, bias }, taps: kernel.taps, dilation: 1, groups: 1 })
    }
}

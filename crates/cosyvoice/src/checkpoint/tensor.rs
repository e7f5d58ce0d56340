use std::collections::HashMap;
use std::sync::Arc;

use ggml::StoredType;

use super::blob::Blob;
use crate::error::ensure_finite;
use crate::noise::Uniform;
use crate::{Error, Result};

/// The tensors of one file, by name.
#[derive(Clone)]
pub struct Tensors {
    pub file: Arc<str>,
    pub by_name: HashMap<String, StoredTensor>,
}

impl Tensors {
    pub fn get(&self, name: &str) -> Result<&StoredTensor> {
        let missing = || self.error(format!("it has no tensor {name}, so it is not this part of a CosyVoice3 model"));
        self.by_name.get(name).ok_or_else(missing)
    }

    pub fn error(&self, cause: impl ToString) -> Error {
        Error::file(&self.file, cause)
    }
}

/// A checkpoint's name for a tensor, without the prefixes that only some files have.
pub fn short_name(name: &str) -> String {
    name.trim_start_matches("generator.").trim_start_matches("llm.model.model.").into()
}

/// Where a tensor's values are. Shapes are PyTorch's, slowest axis first.
#[derive(Clone)]
pub struct StoredTensor {
    pub shape: Vec<usize>,
    strides: Vec<usize>,
    /// Counted in values from the start of the storage.
    first: usize,
    storage: Storage,
}

#[derive(Clone)]
pub enum Storage {
    File {
        blob: Blob,
        offset: u64,
        kind: StoredType,
    },
    /// `offset + scale · (2u − 1)`.
    Synthetic {
        stream: Uniform,
        offset: f32,
        scale: f32,
    },
}

impl StoredTensor {
    /// `None` unless the tensor lies within a storage of `capacity` values, and is no larger.
    pub fn strided(
        storage: Storage,
        capacity: usize,
        first: usize,
        shape: Vec<usize>,
        strides: Vec<usize>,
    ) -> Option<Self> {
        let count = count(&shape)?;
        let mut end = first.checked_add(1)?;
        for (size, stride) in shape.iter().zip(&strides) {
            end = end.checked_add(size.saturating_sub(1).checked_mul(*stride)?)?;
        }
        let fits = shape.len() == strides.len() && count <= capacity && (count == 0 || end <= capacity);
        fits.then_some(Self { shape, strides, first, storage })
    }

    pub fn dense(storage: Storage, shape: Vec<usize>) -> Self {
        Self { strides: dense_strides(&shape), shape, first: 0, storage }
    }

    pub fn row(&self, index: usize) -> Self {
        assert!(index < self.shape[0], "row {index} lies outside {:?}", self.shape);
        let (shape, strides) = (self.shape[1..].to_vec(), self.strides[1..].to_vec());
        Self { shape, strides, first: self.first + index * self.strides[0], storage: self.storage.clone() }
    }

    pub fn read(&self) -> Result<Vec<f32>> {
        if self.shape.contains(&0) {
            return Ok(Vec::new());
        }
        let span = 1 + self.shape.iter().zip(&self.strides).map(|(size, stride)| (size - 1) * stride).sum::<usize>();
        let stored = match &self.storage {
            Storage::Synthetic { stream, offset, scale } => {
                (self.first..self.first + span).map(|i| offset + scale * (2.0 * stream.at(i) - 1.0)).collect()
            }
            Storage::File { blob, offset, kind } => {
                let skipped = kind.bytes_for(self.first).expect("rows are whole blocks") as u64;
                let values = kind.decode(span, |bytes| blob.read_into(offset + skipped, bytes))?;
                ensure_finite(&values).map_err(|_| blob.error("it holds values that are not numbers; get it again"))?;
                values
            }
        };
        if self.strides == dense_strides(&self.shape) {
            return Ok(stored);
        }
        let mut indices = vec![0];
        for (&size, stride) in self.shape.iter().zip(&self.strides) {
            indices = indices.iter().flat_map(|start| (0..size).map(move |i| start + i * stride)).collect();
        }
        Ok(indices.iter().map(|&index| stored[index]).collect())
    }
}

/// `None` if it overflows, or would without its empty axes.
pub fn count(shape: &[usize]) -> Option<usize> {
    shape.iter().try_fold(1usize, |count, &size| count.checked_mul(size.max(1)))?;
    Some(shape.iter().product())
}

fn dense_strides(shape: &[usize]) -> Vec<usize> {
    (0..shape.len()).map(|axis| shape[axis + 1..].iter().product()).collect()
}

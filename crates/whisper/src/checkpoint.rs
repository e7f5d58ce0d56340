//! `model.safetensors`, read a tensor at a time.

use std::fs::File;
use std::path::{Path, PathBuf};

use ggml::{Conv1d, Format, Linear, Matrix, StoredType, Vector, Weights};
use positioned_io::{RandomAccessFile, ReadAt};
use safetensors::Dtype;
use safetensors::tensor::Metadata;

use crate::{Error, Result};

const LONGEST_HEADER: u64 = 1 << 24;
pub const FORMAT: Format = Format::F16;

pub struct Checkpoint {
    path: PathBuf,
    file: RandomAccessFile,
    index: Metadata,
    data_start: u64,
}

/// Where a tensor of a known shape lies.
#[derive(Clone, Copy)]
pub struct Stored {
    start: u64,
    kind: StoredType,
    count: usize,
}

impl Checkpoint {
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join("model.safetensors");
        let read_index = || -> std::io::Result<_> {
            let file = File::open(&path)?;
            let size = file.metadata()?.len();
            let file = RandomAccessFile::try_new(file)?;
            let mut length = [0; 8];
            file.read_exact_at(0, &mut length)?;
            let mut header = vec![0; u64::from_le_bytes(length).min(LONGEST_HEADER) as usize];
            file.read_exact_at(8, &mut header)?;
            let (index, data_start): (Metadata, _) = (serde_json::from_slice(&header)?, 8 + header.len() as u64);
            if size - data_start != index.data_len() as u64 {
                return Err(std::io::Error::other("it is not as long as its header says"));
            }
            Ok((file, index, data_start))
        };
        let (file, index, data_start) = read_index().map_err(|cause| Error::file(&path, cause))?;
        Ok(Self { path, file, index, data_start })
    }

    pub fn find(&self, name: &str, shape: &[usize]) -> Result<Stored> {
        let info = self.index.info(&format!("model.{name}")).filter(|info| info.shape == shape);
        let info = info.ok_or_else(|| Error::file(&self.path, format!("it has no {name} of shape {shape:?}")))?;
        let kind = match info.dtype {
            Dtype::F32 => StoredType::F32,
            Dtype::F16 => StoredType::F16,
            Dtype::BF16 => StoredType::BF16,
            other => {
                return Err(Error::file(&self.path, format!("{name} holds {other:?} values")));
            }
        };
        Ok(Stored { start: self.data_start + info.data_offsets.0 as u64, kind, count: shape.iter().product() })
    }

    pub fn read(&self, tensor: Stored) -> Result<Vec<f32>> {
        self.row(tensor, 0, tensor.count)
    }

    /// One row of a table, which spares keeping the table in memory.
    pub fn row(&self, table: Stored, index: usize, width: usize) -> Result<Vec<f32>> {
        let read = |bytes: &mut [u8]| self.file.read_exact_at(table.start + (index * bytes.len()) as u64, bytes);
        table.kind.decode(width, read).map_err(|cause| Error::file(&self.path, cause))
    }
}

/// Puts a checkpoint's tensors on a device.
pub struct Loader<'a> {
    pub checkpoint: &'a Checkpoint,
    pub weights: Weights<'a, Error>,
}

impl Loader<'_> {
    pub fn finish(self) -> Result<()> {
        self.weights.load(None).map(drop)
    }

    pub fn vector(&mut self, name: &str, shape: &[usize]) -> Result<Vector> {
        let (checkpoint, tensor) = (self.checkpoint, self.checkpoint.find(name, shape)?);
        Ok(self.weights.vector(tensor.count, Box::new(move || checkpoint.read(tensor))))
    }

    pub fn matrix(&mut self, name: &str, outputs: usize, inputs: usize) -> Result<Matrix> {
        let (checkpoint, tensor) =
            (self.checkpoint, self.checkpoint.find(&format!("{name}.weight"), &[outputs, inputs])?);
        Ok(self.weights.matrix([outputs, 1, inputs], FORMAT, Box::new(move || checkpoint.read(tensor))))
    }

    pub fn linear(&mut self, name: &str, outputs: usize, inputs: usize) -> Result<Linear> {
        let matrices = vec![self.matrix(name, outputs, inputs)?];
        Ok(Linear { matrices, bias: Some(self.vector(&format!("{name}.bias"), &[outputs])?) })
    }

    pub fn conv(&mut self, name: &str, outputs: usize, inputs: usize) -> Result<Conv1d> {
        const TAPS: usize = 3;
        let checkpoint = self.checkpoint;
        let tensor = checkpoint.find(&format!("{name}.weight"), &[outputs, inputs, TAPS])?;
        let taps_first = move || {
            let values = checkpoint.read(tensor)?;
            let kernels = values.chunks(inputs * TAPS);
            Ok(kernels
                .flat_map(|kernel| (0..TAPS).flat_map(|tap| kernel[tap..].iter().step_by(TAPS)))
                .copied()
                .collect())
        };
        let matrices = vec![self.weights.matrix([outputs, TAPS, inputs], FORMAT, Box::new(taps_first))];
        let linear = Linear { matrices, bias: Some(self.vector(&format!("{name}.bias"), &[outputs])?) };
        Ok(Conv1d { linear, taps: TAPS, dilation: 1, groups: 1 })
    }
}

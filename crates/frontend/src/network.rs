//! One ONNX model, whose every failure names its file.

use std::fmt::Display;

use ort::session::builder::GraphOptimizationLevel;
use ort::session::{Session, SessionInputValue};
use ort::value::DynValue;

use crate::{Error, OnnxFile, Result, runtime};

pub struct Network {
    session: Session,
    file: OnnxFile,
    role: &'static str,
}

impl Network {
    /// Loads a model that must take `inputs` tensors.
    pub fn load(file: &OnnxFile, role: &'static str, inputs: usize) -> Result<Self> {
        if let OnnxFile::Path(path) = file {
            std::fs::File::open(path).map_err(|cause| Error::Unreadable { file: file.to_string(), cause })?;
        }
        let environment = runtime::environment()?;
        let open = || -> ort::Result<Session> {
            // The speaker vector depends on the level, and the model was trained with this one.
            let mut builder = Session::builder(&environment)?.with_optimization_level(GraphOptimizationLevel::All)?;
            // Idle threads that spin would take cores from the synthesizer.
            builder = builder.with_intra_op_spinning(false)?;
            match file {
                OnnxFile::Path(path) => builder.commit_from_file(path),
                OnnxFile::Embedded(bytes) => builder.commit_from_memory(bytes),
            }
        };
        let network = Self { session: open().map_err(|cause| bad_model(file, role, cause))?, file: file.clone(), role };
        if network.session.inputs().len() != inputs || network.session.outputs().is_empty() {
            return Err(network.fault("it is another network"));
        }
        Ok(network)
    }

    /// Binds the inputs by position, since exports name them differently, and reads the first output.
    pub fn run<T, const N: usize>(
        &mut self,
        inputs: impl FnOnce() -> ort::Result<[SessionInputValue<'static>; N]>,
        read: impl FnOnce(&DynValue) -> ort::Result<T>,
    ) -> Result<T> {
        let result = inputs().and_then(|inputs| read(&self.session.run(inputs)?[0]));
        result.map_err(|cause| self.fault(cause))
    }

    pub fn fault(&self, reason: impl Display) -> Error {
        bad_model(&self.file, self.role, reason)
    }
}

fn bad_model(file: &OnnxFile, role: &'static str, reason: impl Display) -> Error {
    let reason = reason.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
    Error::BadModel { file: file.to_string(), role, reason }
}

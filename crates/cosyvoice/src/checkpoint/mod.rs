//! Model files: finding them, reading them as data, and giving their tensors to the networks.

pub mod blob;
mod built_in;
pub mod config;
mod files;
pub mod gguf;
mod loader;
mod pickle;
pub mod settings;
pub mod tensor;
#[cfg(test)]
mod tests;
mod torch;

pub use built_in::{MINI_VOICES, PresetClip};
pub use files::ModelFiles;
pub use loader::{Loader, Target};

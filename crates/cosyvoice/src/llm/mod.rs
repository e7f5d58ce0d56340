//! Text tokens to speech tokens.

mod decoder;
mod network;
mod prompt;
mod sampler;
#[cfg(test)]
mod tests;

pub use decoder::{Decoder, Progress};
pub(crate) use network::{Llm, Token};
pub(crate) use prompt::Prompt;
pub use prompt::{Mode, Utterance};

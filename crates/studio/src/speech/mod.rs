//! The one render path: typed text, segments, checked takes, matched loudness and pauses, and a sink.
//!
//! Playing, exporting, batches and the server differ only in their [`Sink`].

mod convert;
mod draft;
mod engine;
mod finish;
mod length;
mod level;
mod perform;
mod plan;
mod shared;
mod sink;
mod speaker;
mod take;
#[cfg(test)]
mod tests;

pub use cosyvoice::{Cancel, Delivery, SAMPLE_RATE, SPEEDS};
pub use length::estimate_seconds;
pub(crate) use length::has_tags;
pub use plan::Planner;
pub use shared::SharedSpeaker;
pub use sink::Sink;
pub use speaker::{Speaker, engine_options};
pub use take::{Fault, Recording, Request, SpokenSegment, Take, TakeError, check_speed, random_seed};

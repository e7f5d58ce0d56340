//! What users keep and do: voices, models, settings and the one render path behind the program, the app and the server.

pub mod batch;
mod causes;
pub mod dictionary;
pub mod doctor;
mod error;
pub mod files;
mod home;
pub mod models;
mod settings;
pub mod speech;
pub mod transcribe;
pub mod voices;

#[cfg(feature = "app")]
pub mod preferences;
#[cfg(feature = "app")]
pub mod projects;
#[cfg(feature = "app")]
pub mod session;
#[cfg(feature = "app")]
mod shelf;
#[cfg(feature = "app")]
pub mod takes;

pub use cosy_frontend::disable_telemetry;
pub use error::{Code, Error, Result};
pub use home::Home;
pub use settings::Settings;

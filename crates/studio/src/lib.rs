//! What users keep and do: voices, models, settings and the one render path behind the program, the app and the server.

mod error;
pub mod files;
mod home;
mod settings;

pub use error::{Code, Error, Result};
pub use home::Home;
pub use settings::Settings;

//! Downloading, importing and choosing models.

mod library;
mod pulling;
mod server;

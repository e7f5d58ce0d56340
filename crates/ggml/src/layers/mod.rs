//! The layers that networks are written in. Each picks a tuned kernel or ggml's own ops, so models never do.

pub mod activation;
pub mod attention;
pub mod conv;
pub mod linear;
mod norm;
pub mod rope;

//! Safe graphs, devices and weights over [ggml](https://github.com/ggml-org/ggml).
//!
//! A network is written once, in the layers of a [`Graph`]. Underneath, each layer becomes either ggml's own ops,
//! which run on any device, or kernels tuned for the CPU at hand.
//!
//! ```
//! use ggml::{Cancel, Device, DeviceOptions, Format, Graph, Linear, Weights};
//!
//! let device = Device::open(DeviceOptions::default())?;
//! let mut weights = Weights::<ggml::Error>::new(&device);
//! let sum = weights.matrix([1, 1, 2], Format::F32, Box::new(|| Ok(vec![1.0, 1.0])));
//! weights.load(None)?;
//!
//! let graph = Graph::new(&device);
//! let y = graph.linear(graph.input(&[2.0, 3.0], &[2]), &Linear { matrices: vec![sum], bias: None });
//! assert_eq!(graph.evaluate(y, &Cancel::default())?, [5.0]);
//! # Ok::<(), ggml::Error>(())
//! ```

#![allow(unsafe_code)]

mod backends;
mod cancel;
mod device;
mod error;
mod exit;
mod graph;
mod guard;
mod layers;
mod memory;
mod modules;
mod ops;
mod stored_type;
mod tuned;
mod weights;

pub use cancel::Cancel;
pub use device::{Device, DeviceChoice, DeviceOptions};
pub use error::{Error, Result};
pub use exit::release_gpus;
pub use graph::{Graph, Tensor};
pub use layers::activation::Activation;
pub use layers::attention::{Heads, Keys, KvCache, Mask, Slots};
pub use layers::conv::{Carry, Conv1d, Tail};
pub use layers::linear::{Linear, Then};
pub use layers::rope::{Rope, Rotation};
pub use memory::Arena;
pub use stored_type::StoredType;
pub use tuned::Tuning;
pub use weights::{Format, Matrix, Values, Vector, Weights};

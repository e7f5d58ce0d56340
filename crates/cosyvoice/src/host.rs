//! The CPU's share of a stage.

use ggml::Device;
use rayon::prelude::*;

/// `work` for each of `0..count`. On one core it would outlast a GPU's graphs, so the device's threads share it.
pub fn map<T: Send>(device: &Device, count: usize, work: impl Fn(usize) -> T + Send + Sync) -> Vec<T> {
    if device.threads() == 1 || count == 1 {
        return (0..count).map(work).collect();
    }
    (0..count).into_par_iter().with_min_len(count.div_ceil(device.threads())).map(work).collect()
}

//! Where speech goes.

use cosy_audio::{Player, Writer};

use super::SpokenSegment;
use crate::Result;

/// Receives mono samples at [`SAMPLE_RATE`](super::SAMPLE_RATE), and the places of the segments among them.
pub trait Sink {
    /// Takes the next samples. An error ends the work after this segment, or at once if the sink also cancels.
    fn write(&mut self, samples: &[f32]) -> Result<()>;

    /// The next samples, the first of which is number `start_sample`, belong to this segment.
    fn segment_started(&mut self, _index: usize, _start_sample: u64) {}

    /// All of this segment has been written, and it passed its checks.
    fn segment_finished(&mut self, _index: usize, _segment: &SpokenSegment) {}
}

impl Sink for Vec<f32> {
    fn write(&mut self, samples: &[f32]) -> Result<()> {
        self.extend_from_slice(samples);
        Ok(())
    }
}

impl Sink for Writer<'_> {
    fn write(&mut self, samples: &[f32]) -> Result<()> {
        Ok(Writer::write(self, samples)?)
    }
}

impl Sink for Player {
    fn write(&mut self, samples: &[f32]) -> Result<()> {
        Ok(self.push(samples)?)
    }
}

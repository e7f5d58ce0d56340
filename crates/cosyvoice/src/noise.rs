//! Random numbers that are the same on every machine and in every release.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use crate::MEL_BINS;

/// The most frames that Flow can take at once: the length of its noise table.
pub const MOST_FRAMES: usize = 15_000;

/// SplitMix64, whose outputs can be read in any order.
#[derive(Clone, Copy, Debug)]
pub struct Uniform(pub u64);

impl Uniform {
    /// The stream seeded by a name's FNV-1a hash.
    pub fn named(name: &str) -> Self {
        Self(
            name.bytes()
                .fold(0xCBF2_9CE4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3)),
        )
    }

    /// A value in [0, 1).
    pub fn at(self, index: usize) -> f32 {
        let mut z = (index as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(self.0);
        z = (z ^ z >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        z = (z ^ z >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        unit(((z ^ z >> 31) >> 40) as u32)
    }
}

fn unit(bits: u32) -> f32 {
    (bits & 0xFF_FFFF) as f32 / (1 << 24) as f32
}

/// Where Flow starts from at one frame: a column of the table that `torch.randn` makes from seed 0.
pub fn flow_start(frame: usize) -> impl Iterator<Item = f32> {
    static UNIFORM: LazyLock<Vec<f32>> = LazyLock::new(|| {
        let mut twister = rand_mt::Mt::new(0);
        (0..MEL_BINS * MOST_FRAMES).map(|_| unit(twister.next_u32())).collect()
    });
    (0..MEL_BINS).map(move |bin| {
        // PyTorch turns each block of 16 into normal values by pairing each with the one 8 further on.
        let index = bin * MOST_FRAMES + frame;
        let radius = (-2.0 * (1.0 - UNIFORM[index & !8]).ln()).sqrt();
        let angle = TAU * UNIFORM[index | 8];
        radius * if index & 8 == 0 { angle.cos() } else { angle.sin() }
    })
}

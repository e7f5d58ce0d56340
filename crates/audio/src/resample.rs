use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler as _};

/// The filter's least length, in samples at the lower rate. It keeps 95% of the band.
const MIN_FILTER_LEN: usize = 512;

/// Band-limited resampling. The output is aligned with the input and has `len × to ÷ from` samples, rounded up.
///
/// # Panics
/// If a rate is zero.
pub fn resample(samples: &[f32], from: u32, to: u32) -> Vec<f32> {
    let mut resampler = Resampler::new(from, to);
    let mut output = resampler.push(samples);
    output.extend(resampler.finish());
    output
}

/// The streaming form of [`resample`], with the same result however the input is divided.
pub struct Resampler {
    /// `None` when the rates are equal.
    filter: Option<Fft<f32>>,
    from: u64,
    to: u64,
    pending: Vec<f32>,
    /// How much of the filter's delay is still to be dropped.
    delay: usize,
    taken: u64,
    given: u64,
}

impl Resampler {
    /// # Panics
    /// If a rate is zero.
    pub fn new(from: u32, to: u32) -> Self {
        assert!(from > 0 && to > 0, "sample rates are positive");
        let filter = (from != to).then(|| {
            let (from, to) = (from as usize, to as usize);
            // Blocks of even length at both rates make the delay a whole number of samples.
            let step = 2 * from / greatest_common_divisor(from, to);
            let block = (MIN_FILTER_LEN * from.div_ceil(to)).next_multiple_of(step);
            Fft::new(from, to, block, 1, FixedSync::Both).expect("rates and block length are positive")
        });
        let delay = filter.as_ref().map_or(0, |filter| filter.output_delay());
        Self { filter, from: from.into(), to: to.into(), pending: Vec::new(), delay, taken: 0, given: 0 }
    }

    /// Takes more input and gives the output that is ready, which lags by some tens of milliseconds.
    pub fn push(&mut self, samples: &[f32]) -> Vec<f32> {
        let Some(filter) = &mut self.filter else { return samples.to_vec() };
        self.taken += samples.len() as u64;
        let (block_in, block_out) = (filter.input_frames_next(), filter.output_frames_next());
        let mut output = Vec::new();
        let mut rest = samples;
        while !rest.is_empty() {
            let (head, tail) = rest.split_at(rest.len().min(block_in - self.pending.len()));
            self.pending.extend_from_slice(head);
            rest = tail;
            if self.pending.len() == block_in {
                let start = output.len();
                output.resize(start + block_out, 0.0);
                let input = InterleavedSlice::new(&self.pending, 1, block_in).expect("the block is full");
                let mut block = InterleavedSlice::new_mut(&mut output[start..], 1, block_out).expect("room was made");
                filter.process_into_buffer(&input, &mut block, None).expect("both blocks have the filter's lengths");
                self.pending.clear();
            }
        }
        let dropped = self.delay.min(output.len());
        self.delay -= dropped;
        output.drain(..dropped);
        self.given += output.len() as u64;
        output
    }

    /// Gives the rest of the output and starts afresh.
    pub fn finish(&mut self) -> Vec<f32> {
        let Some(block) = self.filter.as_ref().map(|filter| filter.input_frames_next()) else { return Vec::new() };
        let owed = (self.taken * self.to).div_ceil(self.from) - self.given;
        let mut output = self.push(&vec![0.0; 2 * block]);
        output.truncate(owed as usize);
        self.reset();
        output
    }

    /// Forgets all input so far.
    pub fn reset(&mut self) {
        if let Some(filter) = &mut self.filter {
            filter.reset();
            self.delay = filter.output_delay();
        }
        self.pending.clear();
        (self.taken, self.given) = (0, 0);
    }
}

fn greatest_common_divisor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

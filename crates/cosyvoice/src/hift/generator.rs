//! The network that turns mel frames and the source's spectra into the speech's spectra.

use std::ops::Range;

use ggml::{Activation, Arena, Carry, Conv1d, Format, Graph, Linear, Tail, Tensor, Then, Vector};

use super::spectrum::{self, BINS};
use crate::checkpoint::Loader;
use crate::checkpoint::config::{FFT_HOP, HiftConfig, SAMPLES_PER_FRAME, StageConfig};
use crate::{MEL_BINS, Result, host};

const SPECTRA_PER_FRAME: usize = SAMPLES_PER_FRAME / FFT_HOP;

/// A convolution with the Snake activation before it.
struct SnakeConv {
    alpha: Vector,
    inverse: Vector,
    conv: Conv1d,
}

struct ResBlock(Vec<[SnakeConv; 2]>);

struct Stage {
    up: Conv1d,
    rate: usize,
    /// A strided convolution, as a linear layer over each output's window of spectra.
    source_down: Linear,
    source_taps: usize,
    source_stride: usize,
    source_resblock: ResBlock,
    resblocks: Vec<ResBlock>,
}

pub struct Generator {
    pub(super) conv_pre: Conv1d,
    stages: Vec<Stage>,
    conv_post: Conv1d,
    slope: f32,
}

/// Hands each convolution its tail, in the order of [`Generator::tails`].
struct Stream<'a> {
    g: &'a Graph,
    tails: std::slice::Iter<'a, Tail>,
}

impl Stream<'_> {
    fn conv(&mut self, x: Tensor, first: Activation, conv: &Conv1d, then: Then) -> Tensor {
        self.g.conv1d(x, first, conv, Carry::through(self.tails.next().expect("each convolution has a tail")), then)
    }
}

impl SnakeConv {
    fn load(activation: &Loader, conv: &Loader, channels: usize, dilation: usize) -> Result<Self> {
        let alpha = activation.tensor("alpha", [channels])?;
        Ok(Self {
            alpha: activation.vector("alpha", channels)?,
            inverse: activation.vector_of(channels, || Ok(alpha.read()?.iter().map(|a| 1.0 / (a + 1e-9)).collect())),
            conv: Conv1d { dilation, ..conv.conv(Some(channels), channels, Format::Bf16)? },
        })
    }

    fn forward(&self, stream: &mut Stream, x: Tensor, then: Then) -> Tensor {
        stream.conv(x, Activation::Snake { alpha: &self.alpha, inverse: &self.inverse }, &self.conv, then)
    }
}

impl ResBlock {
    fn load(loader: &Loader, channels: usize, dilations: &[usize]) -> Result<Self> {
        let half = |side: u8, index: usize, dilation: usize| {
            let [activation, conv] = ["activations", "convs"].map(|name| loader.at(format!("{name}{side}.{index}")));
            SnakeConv::load(&activation, &conv, channels, dilation)
        };
        let pairs =
            dilations.iter().enumerate().map(|(index, &dilation)| Ok([half(1, index, dilation)?, half(2, index, 1)?]));
        pairs.collect::<Result<_>>().map(Self)
    }

    fn convs(&self) -> impl Iterator<Item = &Conv1d> {
        self.0.iter().flatten().map(|half| &half.conv)
    }

    fn forward(&self, stream: &mut Stream, x: Tensor) -> Tensor {
        self.0.iter().fold(x, |x, [first, second]| {
            let inner = first.forward(stream, x, Then::default());
            second.forward(stream, inner, Then::add(x))
        })
    }
}

/// Repeating each row `rate` times and convolving equals a shorter convolution with `rate` times the outputs, because
/// the taps that land on copies of one row can be summed beforehand.
fn load_upsampling(loader: &Loader, inputs: usize, rate: usize) -> Result<Conv1d> {
    let kernel = loader.kernel(Some(inputs))?;
    let (outputs, taps) = (kernel.outputs, (kernel.taps - 1).div_ceil(rate) + 1);
    let matrix = loader.matrix_of([rate * outputs, taps, inputs], Format::F16, move || {
        let (values, mut folded) = (kernel.read()?, vec![0.0; rate * outputs * taps * inputs]);
        for phase in 0..rate {
            for (index, from) in values.chunks(inputs).enumerate() {
                let (output, back) = (index / kernel.taps, kernel.taps - 1 - index % kernel.taps);
                let tap = taps - 1 - back.saturating_sub(phase).div_ceil(rate);
                let to = &mut folded[((phase * outputs + output) * taps + tap) * inputs..];
                to.iter_mut().zip(from).for_each(|(sum, value)| *sum += value);
            }
        }
        Ok(folded)
    });
    let bias = loader.tensor("bias", [outputs])?;
    let bias = Some(loader.vector_of(rate * outputs, move || Ok(bias.read()?.repeat(rate))));
    Ok(Conv1d { linear: Linear { matrices: vec![matrix], bias }, taps, dilation: 1, groups: 1 })
}

impl Stage {
    fn load(loader: &Loader, index: usize, config: &StageConfig, inputs: usize, source_stride: usize) -> Result<Self> {
        let up = load_upsampling(&loader.at("ups").at(index), inputs, config.rate)?;
        let channels = up.linear.outputs() / config.rate;
        let down = loader.at("source_downs").at(index);
        let source_taps = if source_stride == 1 { 1 } else { 2 * source_stride };
        down.tensor("weight", [channels, 2 * BINS, source_taps])?;
        let kernel = down.kernel(None)?;
        let matrices = vec![down.matrix_of([channels, 1, source_taps * 2 * BINS], Format::F16, move || kernel.read())];
        let resblocks = config.dilations.iter().enumerate().map(|(block, dilations)| {
            ResBlock::load(&loader.at("resblocks").at(index * config.dilations.len() + block), channels, dilations)
        });
        Ok(Self {
            up,
            rate: config.rate,
            source_down: Linear { matrices, bias: Some(down.vector("bias", channels)?) },
            source_taps,
            source_stride,
            source_resblock: ResBlock::load(
                &loader.at("source_resblocks").at(index),
                channels,
                &config.source_dilations,
            )?,
            resblocks: resblocks.collect::<Result<_>>()?,
        })
    }

    /// The spectra that each of `rows` reads. `spectra` starts `lead` spectra before the first of frame `start`.
    fn source_windows(&self, g: &Graph, rows: Range<usize>, spectra: Tensor, start: usize, lead: usize) -> Tensor {
        let first = rows.start * self.source_stride + lead - (self.source_stride - 1) - start * SPECTRA_PER_FRAME;
        g.windows(g.slice(spectra, 1, first..spectra.shape()[1]), self.source_taps, self.source_stride)
    }
}

impl Generator {
    pub fn load(loader: &Loader, config: &HiftConfig) -> Result<Self> {
        let conv_pre = loader.at("conv_pre").conv(None, MEL_BINS, Format::F16)?;
        let (mut channels, mut stride, mut stages) = (conv_pre.linear.outputs(), SPECTRA_PER_FRAME, Vec::new());
        for (index, config) in config.stages.iter().enumerate() {
            stride /= config.rate;
            stages.push(Stage::load(loader, index, config, channels, stride)?);
            channels = stages[index].source_down.outputs();
        }
        let conv_post = loader.at("conv_post").conv(Some(2 * BINS), channels, Format::F16)?;
        Ok(Self { conv_pre, stages, conv_post, slope: config.slope })
    }

    pub fn lookahead(&self) -> usize {
        self.conv_pre.context()
    }

    pub fn tails(&self, arena: &mut Arena) -> Vec<Tail> {
        let stages = self.stages.iter().flat_map(|stage| {
            let blocks = [&stage.source_resblock].into_iter().chain(&stage.resblocks);
            [&stage.up].into_iter().chain(blocks.flat_map(ResBlock::convs))
        });
        stages.chain([&self.conv_post]).map(|conv| conv.tail(arena, 1)).collect()
    }

    /// Log magnitudes and phases for `frames`. `mel` starts with them and ends with the lookahead; `source` starts at
    /// frame 0. A signal has one more spectrum than its frames account for, and it comes with the first frame.
    pub fn forward(&self, g: &Graph, mel: Tensor, source: &[f32], frames: Range<usize>, tails: &[Tail]) -> Tensor {
        let lead = self.stages[0].source_stride;
        let spectra = host::map(g.device(), lead + frames.len() * SPECTRA_PER_FRAME + 1, |row| {
            let index = (frames.start * SPECTRA_PER_FRAME + row).checked_sub(lead);
            index.map_or([0.0; 2 * BINS], |index| spectrum::analyse(source, index))
        });
        let spectra = g.input(spectra.as_flattened(), &[2 * BINS, spectra.len()]);
        let mut stream = Stream { g, tails: tails.iter() };

        let mut x = g.conv1d_ahead(mel, &self.conv_pre, Activation::Identity);
        for stage in &self.stages {
            x = stream.conv(x, Activation::LeakyRelu(self.slope), &stage.up, Then::default());
            x = g.reshape(x, &[x.shape()[0] / stage.rate, x.shape()[1] * stage.rate]);
            let per_frame = SPECTRA_PER_FRAME / stage.source_stride;
            let mut rows = frames.start * per_frame..frames.end * per_frame;
            if stage.source_stride == 1 {
                rows = rows.start + usize::from(frames.start > 0)..rows.end + 1;
                if frames.start == 0 {
                    x = g.concat(g.slice(x, 1, 1..2), x, 1);
                }
            }
            let excitation = g.linear(stage.source_windows(g, rows, spectra, frames.start, lead), &stage.source_down);
            x = g.add(x, stage.source_resblock.forward(&mut stream, excitation));
            let branches = stage.resblocks.iter().map(|block| block.forward(&mut stream, x));
            x = g.scale(branches.reduce(|a, b| g.add(a, b)).unwrap_or(x), 1.0 / stage.resblocks.len() as f32);
        }
        stream.conv(x, Activation::LeakyRelu(0.01), &self.conv_post, Then::default())
    }
}

//! The diffusion transformer that gives the velocity at each step.

use ggml::{Activation, Arena, Carry, Conv1d, Device, Format, Graph, Heads, Linear, Rope, Tensor, Then};

use super::BRANCHES;
use super::modulation::{Affine, Modulation};
use super::piece::{Piece, Places, StepState};
use crate::checkpoint::Loader;
use crate::checkpoint::config::FlowConfig;
use crate::checkpoint::tensor::StoredTensor;
use crate::{MEL_BINS, Result};

pub const INPUTS: usize = 4 * MEL_BINS;
const NORM_EPSILON: f32 = 1e-6;
const ROPE_BASE: f32 = 1e4;

pub(super) struct Block {
    /// Head after head, each as its query, key and value.
    pub qkv: Linear,
    to_out: Linear,
    expand: Linear,
    contract: Linear,
}

pub struct Dit {
    pub width: usize,
    heads: Heads,
    proj: Linear,
    conv_pos_embed: [Conv1d; 2],
    pub(super) blocks: Vec<Block>,
    proj_out: Linear,
}

impl Block {
    fn load(loader: &Loader, width: usize, heads: Heads) -> Result<Self> {
        let [inner, _] = loader.shape("ff.ff.0.0.weight")?;
        Ok(Self {
            qkv: load_qkv(&loader.at("attn"), width, heads)?,
            to_out: loader.at("attn.to_out.0").linear(width, heads.count * heads.size, Format::Q8)?,
            expand: loader.at("ff.ff.0.0").linear(inner, width, Format::Q8)?,
            contract: loader.at("ff.ff.2").linear(width, inner, Format::Q8)?,
        })
    }
}

/// Interleaving the heads puts the first one's query and key in front. Only they are rotated, and their scores reach
/// thousands on the real weights, so they keep F16.
fn load_qkv(loader: &Loader, width: usize, heads: Heads) -> Result<Linear> {
    let (inner, precise) = (heads.count * heads.size, 2 * heads.size);
    let [q, k, v] = ["to_q", "to_k", "to_v"].map(|name| loader.tensor(&format!("{name}.weight"), [inner, width]));
    let weights = [q?, k?, v?];
    let [q, k, v] = ["to_q", "to_k", "to_v"].map(|name| loader.tensor(&format!("{name}.bias"), [inner]));
    let biases = [q?, k?, v?];
    let interleave = move |parts: [&StoredTensor; 3]| -> Result<Vec<f32>> {
        let parts = parts.iter().map(|part| part.read()).collect::<Result<Vec<_>>>()?;
        let length = parts[0].len() / heads.count;
        let in_order = (0..heads.count).flat_map(|head| parts.iter().map(move |part| &part[head * length..][..length]));
        Ok(in_order.collect::<Vec<_>>().concat())
    };
    let matrices = [(0..precise, Format::F16), (precise..3 * inner, Format::Q8)].map(|(rows, format)| {
        let shape = [rows.len(), 1, width];
        loader.matrix_of(shape, format, move || Ok(interleave(weights)?[rows.start * width..rows.end * width].into()))
    });
    Ok(Linear { matrices: matrices.into(), bias: Some(loader.vector_of(3 * inner, move || interleave(biases))) })
}

/// Groups narrower than the layers can take are merged, with zeros between them.
fn load_grouped(loader: &Loader, width: usize) -> Result<Conv1d> {
    let kernel = loader.kernel(None)?;
    let (narrow, taps) = (kernel.inputs, kernel.taps);
    let wide = narrow * (1..).find(|count| (narrow * count).is_multiple_of(Conv1d::GROUP_STEP)).unwrap_or(1);
    if kernel.outputs != width || !width.is_multiple_of(wide) {
        return Err(loader.mismatch(format!("its position convolution does not suit a width of {width}")));
    }
    let matrix = loader.matrix_of([width, taps, wide], Format::Bf16, move || {
        let mut merged = vec![0.0; width * taps * wide];
        for (index, (from, to)) in kernel.read()?.chunks(narrow).zip(merged.chunks_mut(wide)).enumerate() {
            to[index / taps % wide / narrow * narrow..][..narrow].copy_from_slice(from);
        }
        Ok(merged)
    });
    let linear = Linear { matrices: vec![matrix], bias: Some(loader.vector("bias", width)?) };
    Ok(Conv1d { linear, taps, dilation: 1, groups: width / wide })
}

impl Dit {
    pub fn load(loader: &Loader, config: FlowConfig) -> Result<Self> {
        let [inner, width] = loader.shape("transformer_blocks.0.attn.to_q.weight")?;
        let heads =
            Heads { count: config.heads, size: inner / config.heads, format: loader.format(Format::Q8), precise: 1 };
        if !Heads::SIZES.contains(&heads.size)
            || loader.at("transformer_blocks").at(config.depth).has("attn.to_q.weight")
        {
            return Err(loader.mismatch(format!("it does not have {} blocks of {} heads", config.depth, config.heads)));
        }
        let position = loader.at("input_embed.conv_pos_embed");
        let block = |index| Block::load(&loader.at("transformer_blocks").at(index), width, heads);
        Ok(Self {
            width,
            heads,
            proj: loader.at("input_embed.proj").linear(width, INPUTS, Format::F16)?,
            conv_pos_embed: [
                load_grouped(&position.at("conv1.0"), width)?,
                load_grouped(&position.at("conv2.0"), width)?,
            ],
            blocks: (0..config.depth).map(block).collect::<Result<_>>()?,
            proj_out: loader.at("proj_out").linear(MEL_BINS, width, Format::F16)?,
        })
    }

    pub fn state(&self, arena: &mut Arena, capacity: usize) -> StepState {
        StepState {
            tails: self.conv_pos_embed.each_ref().map(|conv| conv.tail(arena, BRANCHES)),
            caches: self.blocks.iter().map(|_| self.heads.cache(arena, capacity, BRANCHES)).collect(),
        }
    }

    /// The size of one step's keys and values.
    pub fn cache_bytes(&self, device: &Device, frames: usize) -> usize {
        self.blocks.len() * BRANCHES * self.heads.bytes(device, frames)
    }

    pub fn places(&self, g: &Graph, piece: &Piece) -> Places {
        Places::new(g, Rope { head_size: self.heads.size, base: ROPE_BASE, adjacent_pairs: true }, piece)
    }

    /// `x` is `[INPUTS, frames, BRANCHES]`.
    pub fn velocity(&self, g: &Graph, x: Tensor, modulation: &Modulation, piece: &Piece, places: &Places) -> Tensor {
        let h = self.transform(g, self.embed(g, x, piece), modulation, piece, places);
        g.linear(modulate(g, h, &modulation.out), &self.proj_out)
    }

    pub(super) fn embed(&self, g: &Graph, x: Tensor, piece: &Piece) -> Tensor {
        let convolve = |x: Tensor, index: usize, residual: Option<Tensor>| {
            let [from, into] =
                [piece.history().last(), piece.kept_in].map(|run| run.map(|(state, _)| &state.tails[index]));
            let then = Then { activation: Activation::Mish, gate: None, residual };
            g.conv1d(x, Activation::Identity, &self.conv_pos_embed[index], Carry { from, into }, then)
        };
        let h = g.linear(x, &self.proj);
        convolve(convolve(h, 0, None), 1, Some(h))
    }

    pub(super) fn transform(
        &self,
        g: &Graph,
        mut h: Tensor,
        modulation: &Modulation,
        piece: &Piece,
        places: &Places,
    ) -> Tensor {
        let Heads { count, size, .. } = self.heads;
        for (index, (block, [attention, feed_forward])) in self.blocks.iter().zip(&modulation.blocks).enumerate() {
            let qkv = g.rotate(g.linear(modulate(g, h, &attention.norm), &block.qkv), 2, &places.rotation);
            let [q, k, v] = [0, 1, 2].map(|part| g.heads(qkv, size, part, 3, count));
            let cached = |state: &StepState, frames| g.cached_keys(&state.caches[index], 0..BRANCHES, frames);
            let mut runs: Vec<_> = piece.earlier.iter().map(|&(state, frames)| cached(state, frames)).collect();
            runs.push(match piece.kept_in {
                Some((state, held)) => g.append(cached(state, held + piece.frames), k, v, &places.slots),
                None => g.keys(self.heads, k, v),
            });
            let then = Then { gate: Some(&attention.gate), ..Then::add(h) };
            h = g.linear_then(g.attention(q, &runs, &places.mask), &block.to_out, then);

            let inner =
                g.linear_then(modulate(g, h, &feed_forward.norm), &block.expand, Then::activate(Activation::Gelu));
            h = g.linear_then(inner, &block.contract, Then { gate: Some(&feed_forward.gate), ..Then::add(h) });
        }
        h
    }
}

pub(super) fn modulate(g: &Graph, h: Tensor, affine: &Affine) -> Tensor {
    g.layer_norm(h, NORM_EPSILON, &affine.scale, &affine.shift)
}

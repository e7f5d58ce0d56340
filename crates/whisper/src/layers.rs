//! The parts that the encoder's and the decoder's layers share.

use ggml::{Activation, Graph, Heads, Keys, Linear, Mask, Tensor, Then, Vector};

use crate::Result;
use crate::checkpoint::{FORMAT, Loader};

pub struct Norm {
    weight: Vector,
    bias: Vector,
}

impl Norm {
    pub fn load(loader: &mut Loader, name: &str, width: usize) -> Result<Self> {
        let mut vector = |part| loader.vector(&format!("{name}.{part}"), &[width]);
        Ok(Self { weight: vector("weight")?, bias: vector("bias")? })
    }

    pub fn forward(&self, g: &Graph, x: Tensor) -> Tensor {
        g.layer_norm(x, 1e-5, &self.weight, &self.bias)
    }
}

pub struct Attention {
    layer_norm: Norm,
    pub heads: Heads,
    q_proj: Linear,
    k_proj: Linear,
    v_proj: Linear,
    out_proj: Linear,
}

impl Attention {
    pub fn load(loader: &mut Loader, name: &str, width: usize, heads: usize) -> Result<Self> {
        Ok(Self {
            layer_norm: Norm::load(loader, &format!("{name}_layer_norm"), width)?,
            heads: Heads { count: heads, size: width / heads, format: FORMAT, precise: 0 },
            q_proj: loader.linear(&format!("{name}.q_proj"), width, width)?,
            k_proj: Linear { matrices: vec![loader.matrix(&format!("{name}.k_proj"), width, width)?], bias: None },
            v_proj: loader.linear(&format!("{name}.v_proj"), width, width)?,
            out_proj: loader.linear(&format!("{name}.out_proj"), width, width)?,
        })
    }

    pub fn keys_and_values(&self, g: &Graph, source: Tensor) -> (Tensor, Tensor) {
        (self.project(g, source, &self.k_proj), self.project(g, source, &self.v_proj))
    }

    /// Adds to `x` what it finds in the keys that `keys_of` gives for its normalised rows.
    pub fn forward(&self, g: &Graph, x: Tensor, mask: &Mask, keys_of: impl FnOnce(Tensor) -> Keys) -> Tensor {
        let normalised = self.layer_norm.forward(g, x);
        let keys = keys_of(normalised);
        let found = g.attention(self.project(g, normalised, &self.q_proj), &[keys], mask);
        g.linear_then(found, &self.out_proj, Then::add(x))
    }

    fn project(&self, g: &Graph, x: Tensor, layer: &Linear) -> Tensor {
        g.heads(g.linear(x, layer), self.heads.size, 0, 1, self.heads.count)
    }
}

pub struct FeedForward {
    final_layer_norm: Norm,
    fc1: Linear,
    fc2: Linear,
}

impl FeedForward {
    pub fn load(loader: &mut Loader, layer: &str, width: usize, hidden: usize) -> Result<Self> {
        Ok(Self {
            final_layer_norm: Norm::load(loader, &format!("{layer}.final_layer_norm"), width)?,
            fc1: loader.linear(&format!("{layer}.fc1"), hidden, width)?,
            fc2: loader.linear(&format!("{layer}.fc2"), width, hidden)?,
        })
    }

    /// Whisper was trained with the exact GELU. The tanh form is within 0.0005 of it, and is fused into the product.
    pub fn forward(&self, g: &Graph, x: Tensor) -> Tensor {
        let hidden = g.linear_then(self.final_layer_norm.forward(g, x), &self.fc1, Then::activate(Activation::Gelu));
        g.linear_then(hidden, &self.fc2, Then::add(x))
    }
}

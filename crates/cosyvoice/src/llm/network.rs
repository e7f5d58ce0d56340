//! The Qwen2 decoder.

use std::ops::Range;

use ggml::{
    Arena, Cancel, Device, Format, Graph, Heads, KvCache, Linear, Mask, Rope, Rotation, Slots, Tensor, Then, Vector,
};

use crate::checkpoint::Loader;
use crate::checkpoint::config::LlmConfig;
use crate::checkpoint::tensor::StoredTensor;
use crate::{Result, SPEECH_TOKENS};

/// The speech ids and the 200 ids that stop generation.
pub const LOGITS: usize = SPEECH_TOKENS as usize + 200;

/// One position of the LLM's input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token {
    Text(u32),
    Speech(u32),
}

pub(super) struct Layer {
    input_layernorm: Vector,
    qkv_proj: Linear,
    o_proj: Linear,
    post_attention_layernorm: Vector,
    gate_up_proj: Linear,
    down_proj: Linear,
}

pub struct Llm {
    pub device: Device,
    config: LlmConfig,
    pub width: usize,
    heads: Heads,
    embed_tokens: StoredTensor,
    speech_embedding: StoredTensor,
    pub(super) layers: Vec<Layer>,
    norm: Vector,
    llm_decoder: Linear,
}

/// A graph that takes `rows` new positions in each of some lanes. It can run again for later positions.
pub struct Pass {
    pub graph: Graph,
    input: Tensor,
    rotation: Rotation,
    slots: Slots,
    mask: Mask,
    /// The last layer's output.
    pub hidden: Tensor,
}

impl Layer {
    fn load(loader: &Loader, width: usize, key_width: usize) -> Result<Self> {
        let (attention, mlp) = (loader.at("self_attn"), loader.at("mlp"));
        let [inner, _] = mlp.shape("gate_proj.weight")?;
        let qkv = [("q_proj.", width), ("k_proj.", key_width), ("v_proj.", key_width)];
        Ok(Self {
            input_layernorm: loader.vector("input_layernorm.weight", width)?,
            qkv_proj: attention.stacked(&qkv, width, Format::Q8, true)?,
            o_proj: attention.stacked(&[("o_proj.", width)], width, Format::Q8, false)?,
            post_attention_layernorm: loader.vector("post_attention_layernorm.weight", width)?,
            gate_up_proj: mlp.stacked(&[("gate_proj.", inner), ("up_proj.", inner)], width, Format::Q8, false)?,
            down_proj: mlp.stacked(&[("down_proj.", width)], inner, Format::Q8, false)?,
        })
    }
}

impl Llm {
    pub fn load(loader: &Loader, config: LlmConfig, device: &Device) -> Result<Self> {
        let [text_tokens, width] = loader.shape("embed_tokens.weight")?;
        let size = width / config.heads;
        if size * config.heads != width || !Heads::SIZES.contains(&size) {
            return Err(loader.mismatch(format!("its width of {width} does not suit {} heads", config.heads)));
        }
        if loader.at("layers").at(config.layers).has("input_layernorm.weight") {
            return Err(loader.mismatch(format!("it has more than the configured {} layers", config.layers)));
        }
        let layer = |index| Layer::load(&loader.at("layers").at(index), width, config.key_heads * size);
        Ok(Self {
            device: device.clone(),
            config,
            width,
            heads: Heads { count: config.key_heads, size, format: loader.format(Format::F16), precise: 0 },
            embed_tokens: loader.table("embed_tokens.weight", text_tokens, width)?,
            speech_embedding: loader.table("speech_embedding.weight", LOGITS, width)?,
            layers: (0..config.layers).map(layer).collect::<Result<_>>()?,
            norm: loader.vector("norm.weight", width)?,
            llm_decoder: loader.stacked(&[("llm_decoder.", LOGITS)], width, Format::Q8, false)?,
        })
    }

    pub fn text_tokens(&self) -> usize {
        self.embed_tokens.shape[0]
    }

    /// One cache a layer.
    pub fn caches(&self, capacity: usize, lanes: usize) -> Result<Vec<KvCache>> {
        let mut arena = Arena::new(&self.device);
        let caches = self.layers.iter().map(|_| self.heads.cache(&mut arena, capacity, lanes)).collect();
        arena.zero()?;
        Ok(caches)
    }

    /// A pass whose positions all lie below `span`.
    pub fn pass(&self, caches: &[KvCache], lanes: Range<usize>, rows: usize, span: usize) -> Pass {
        let (g, count) = (Graph::new(&self.device), lanes.len());
        let LlmConfig { heads, key_heads, norm_epsilon, rope_base, .. } = self.config;
        let size = self.heads.size;
        let input = g.input(&vec![0.0; self.width * rows * count], &[self.width, rows, count]);
        let rotation = g.rotation(Rope { head_size: size, base: rope_base, adjacent_pairs: false }, rows, count);
        let (slots, mask) = (g.slots(span, rows, count), g.mask(span, rows, count));

        let mut h = input;
        for (layer, cache) in self.layers.iter().zip(caches) {
            let qkv = g.linear(g.rms_norm(h, norm_epsilon, &layer.input_layernorm), &layer.qkv_proj);
            let qkv = g.rotate(qkv, heads + key_heads, &rotation);
            let [k, v] = [heads, heads + key_heads].map(|first| g.heads(qkv, size, first, 1, key_heads));
            let keys = g.append(g.cached_keys(cache, lanes.clone(), span), k, v, &slots);
            let attended = g.attention(g.heads(qkv, size, 0, 1, heads), &[keys], &mask);
            h = g.linear_then(attended, &layer.o_proj, Then::add(h));

            let inner =
                g.linear_swiglu(g.rms_norm(h, norm_epsilon, &layer.post_attention_layernorm), &layer.gate_up_proj);
            h = g.linear_then(inner, &layer.down_proj, Then::add(h));
        }
        Pass { graph: g, input, rotation, slots, mask, hidden: h }
    }

    /// Adds to a pass the output of each lane's logits after its last row.
    pub fn logits(&self, pass: &Pass) -> Tensor {
        let (g, rows) = (&pass.graph, pass.hidden.shape()[1]);
        let last = g.rms_norm(g.slice(pass.hidden, 1, rows - 1..rows), self.config.norm_epsilon, &self.norm);
        g.output(g.linear(last, &self.llm_decoder))
    }

    /// Runs a pass on tokens at their positions, lane after lane.
    pub fn run(&self, pass: &Pass, tokens: &[Token], positions: &[usize], cancel: &Cancel) -> Result<()> {
        let mut rows = Vec::with_capacity(tokens.len() * self.width);
        for token in tokens {
            rows.extend(match *token {
                Token::Text(id) => self.embed_tokens.row(id as usize).read()?,
                Token::Speech(id) => self.speech_embedding.row(id as usize).read()?,
            });
        }
        pass.graph.set(pass.input, &rows);
        pass.rotation.set(&pass.graph, positions);
        pass.slots.set(&pass.graph, positions);
        pass.mask.set(&pass.graph, &positions.iter().map(|position| position + 1).collect::<Vec<_>>());
        Ok(pass.graph.run(cancel)?)
    }

    /// Fills a lane from its start, `batch` tokens at a time, and returns the logits after the last.
    pub fn prefill(
        &self,
        caches: &[KvCache],
        lane: usize,
        tokens: &[Token],
        batch: usize,
        cancel: &Cancel,
    ) -> Result<Vec<f32>> {
        let mut logits = Vec::new();
        for (index, piece) in tokens.chunks(batch).enumerate() {
            let positions: Vec<_> = (index * batch..).take(piece.len()).collect();
            let pass = self.pass(caches, lane..lane + 1, piece.len(), index * batch + piece.len());
            let output = self.logits(&pass);
            self.run(&pass, piece, &positions, cancel)?;
            logits = pass.graph.read(output);
        }
        Ok(logits)
    }
}

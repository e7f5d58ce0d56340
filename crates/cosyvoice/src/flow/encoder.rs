//! What the DiT is conditioned on: the speaker, and the speech tokens in context.

use std::ops::Range;

use ggml::{Activation, Cancel, Carry, Conv1d, Device, Format, Graph, Linear, Then};

use crate::checkpoint::Loader;
use crate::checkpoint::tensor::StoredTensor;
use crate::{MEL_BINS, Result, SPEAKER_SIZE, SPEECH_TOKENS};

pub struct Encoder {
    input_embedding: StoredTensor,
    spk_embed_affine_layer: Linear,
    conv1: Conv1d,
    conv2: Conv1d,
}

impl Encoder {
    pub fn load(loader: &Loader) -> Result<Self> {
        let lookahead = loader.at("pre_lookahead_layer");
        let conv1 = lookahead.at("conv1").conv(None, MEL_BINS, Format::F16)?;
        Ok(Self {
            input_embedding: loader.table("input_embedding.weight", SPEECH_TOKENS as usize, MEL_BINS)?,
            spk_embed_affine_layer: loader.at("spk_embed_affine_layer").linear(MEL_BINS, SPEAKER_SIZE, Format::F32)?,
            conv2: lookahead.at("conv2").conv(Some(MEL_BINS), conv1.linear.outputs(), Format::F16)?,
            conv1,
        })
    }

    /// How many later tokens a token's frames depend on.
    pub fn lookahead(&self) -> usize {
        self.conv1.context()
    }

    pub fn speaker(&self, device: &Device, vector: &[f32], cancel: &Cancel) -> Result<Vec<f32>> {
        let norm = vector.iter().map(|value| value * value).sum::<f32>().sqrt().max(1e-12);
        let g = Graph::new(device);
        let unit = g.scale(g.input(vector, &[SPEAKER_SIZE]), 1.0 / norm);
        Ok(g.evaluate(g.linear(unit, &self.spk_embed_affine_layer), cancel)?)
    }

    /// One row for each token of `range`. Past the last token there are zeros to look ahead to.
    pub fn mu(&self, device: &Device, tokens: &[u32], range: Range<usize>, cancel: &Cancel) -> Result<Vec<f32>> {
        let (first, ahead) = (range.start.saturating_sub(self.conv2.context()), self.lookahead());
        let rows = range.end - first;
        let mut embedded = Vec::new();
        for &token in tokens[first..].iter().take(rows + ahead) {
            embedded.extend(self.input_embedding.row(token as usize).read()?);
        }
        embedded.resize((rows + ahead) * MEL_BINS, 0.0);

        let g = Graph::new(device);
        let e = g.input(&embedded, &[MEL_BINS, rows + ahead]);
        let h = g.conv1d_ahead(e, &self.conv1, Activation::LeakyRelu(0.01));
        let mu = g.conv1d(h, Activation::Identity, &self.conv2, Carry::default(), Then::add(g.slice(e, 1, 0..rows)));
        Ok(g.evaluate(g.slice(mu, 1, range.start - first..rows), cancel)?)
    }
}

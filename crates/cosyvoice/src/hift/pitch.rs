//! The fundamental frequency of each frame.

use ggml::{Activation, Arena, Carry, Conv1d, Format, Graph, Linear, Tail, Tensor, Then};

use crate::checkpoint::Loader;
use crate::{MEL_BINS, Result};

pub struct Pitch {
    first: Conv1d,
    rest: Vec<Conv1d>,
    classifier: Linear,
}

impl Pitch {
    pub fn load(loader: &Loader) -> Result<Self> {
        let first = loader.at("condnet.0").conv(None, MEL_BINS, Format::F32)?;
        let width = first.linear.outputs();
        let rest =
            [2, 4, 6, 8].iter().map(|index| loader.at("condnet").at(index).conv(Some(width), width, Format::F32));
        let classifier = loader.at("classifier").linear(1, width, Format::F32)?;
        Ok(Self { first, rest: rest.collect::<Result<_>>()?, classifier })
    }

    pub fn lookahead(&self) -> usize {
        self.first.context()
    }

    pub fn tails(&self, arena: &mut Arena) -> Vec<Tail> {
        self.rest.iter().map(|conv| conv.tail(arena, 1)).collect()
    }

    /// Hertz, but for the sign. `mel` ends with the lookahead.
    pub fn forward(&self, g: &Graph, mel: Tensor, tails: &[Tail]) -> Tensor {
        let mut h = g.conv1d_ahead(mel, &self.first, Activation::Elu);
        for (conv, tail) in self.rest.iter().zip(tails) {
            h = g.conv1d(h, Activation::Identity, conv, Carry::through(tail), Then::activate(Activation::Elu));
        }
        g.linear(h, &self.classifier)
    }
}

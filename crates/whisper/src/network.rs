//! The encoder, which hears a window of audio, and the decoder, which scores the next token.

use std::path::Path;

use cosy_frontend::whisper_log_mel;
use ggml::{
    Activation, Arena, Cancel, Carry, Conv1d, Device, Graph, KvCache, Linear, Mask, Slots, Tensor, Then, Vector,
    Weights,
};

use crate::checkpoint::{Checkpoint, Loader, Stored};
use crate::config::Config;
use crate::layers::{Attention, FeedForward, Norm};
use crate::{Result, SAMPLES_A_POSITION};

struct Encoder {
    conv1: Conv1d,
    conv2: Conv1d,
    embed_positions: Vector,
    layers: Vec<(Attention, FeedForward)>,
    layer_norm: Norm,
}

impl Encoder {
    fn load(loader: &mut Loader, config: &Config) -> Result<Self> {
        let width = config.d_model;
        let layers = (0..config.encoder_layers).map(|index| {
            let name = format!("encoder.layers.{index}");
            let self_attn =
                Attention::load(loader, &format!("{name}.self_attn"), width, config.encoder_attention_heads)?;
            Ok((self_attn, FeedForward::load(loader, &name, width, config.encoder_ffn_dim)?))
        });
        Ok(Self {
            layers: layers.collect::<Result<_>>()?,
            conv1: loader.conv("encoder.conv1", width, config.num_mel_bins)?,
            conv2: loader.conv("encoder.conv2", width, width)?,
            embed_positions: loader.vector("encoder.embed_positions.weight", &[config.max_source_positions, width])?,
            layer_norm: Norm::load(loader, "encoder.layer_norm", width)?,
        })
    }

    /// `mel` is `[bins, frames]` with a row of zeros at each end.
    fn forward(&self, g: &Graph, mel: Tensor) -> Tensor {
        let x = g.conv1d_ahead(mel, &self.conv1, Activation::Gelu);
        let x = g.conv1d(x, Activation::Identity, &self.conv2, Carry::default(), Then::activate(Activation::Gelu));
        // A centred convolution of stride two is the odd rows of a causal one.
        let (width, positions) = (x.shape()[0], x.shape()[1] / 2);
        let x = g.slice(g.reshape(x, &[2 * width, positions]), 0, width..2 * width);
        let x =
            g.add(g.reshape(x, &[width, positions]), g.reshape(g.vector(&self.embed_positions), &[width, positions]));
        let mask = g.mask(positions, positions, 1);
        let x = self.layers.iter().fold(x, |x, (self_attn, feed_forward)| {
            let x = self_attn.forward(g, x, &mask, |rows| {
                let (k, v) = self_attn.keys_and_values(g, rows);
                g.keys(self_attn.heads, k, v)
            });
            feed_forward.forward(g, x)
        });
        self.layer_norm.forward(g, x)
    }
}

struct DecoderLayer {
    self_attn: Attention,
    encoder_attn: Attention,
    feed_forward: FeedForward,
}

impl DecoderLayer {
    fn load(loader: &mut Loader, index: usize, config: &Config) -> Result<Self> {
        let (name, width, heads) = (format!("decoder.layers.{index}"), config.d_model, config.decoder_attention_heads);
        Ok(Self {
            self_attn: Attention::load(loader, &format!("{name}.self_attn"), width, heads)?,
            encoder_attn: Attention::load(loader, &format!("{name}.encoder_attn"), width, heads)?,
            feed_forward: FeedForward::load(loader, &name, width, config.decoder_ffn_dim)?,
        })
    }
}

pub struct Network {
    config: Config,
    device: Device,
    checkpoint: Checkpoint,
    encoder: Encoder,
    embed_tokens: Stored,
    embed_positions: Stored,
    layers: Vec<DecoderLayer>,
    layer_norm: Norm,
    proj_out: Linear,
}

impl Network {
    pub fn load(folder: &Path, config: Config, device: &Device) -> Result<Self> {
        let (checkpoint, width) = (Checkpoint::open(folder)?, config.d_model);
        let embed_tokens = checkpoint.find("decoder.embed_tokens.weight", &[config.vocab_size, width])?;
        let embed_positions =
            checkpoint.find("decoder.embed_positions.weight", &[config.max_target_positions, width])?;
        let mut loader = Loader { checkpoint: &checkpoint, weights: Weights::new(device) };
        let encoder = Encoder::load(&mut loader, &config)?;
        let layers = (0..config.decoder_layers).map(|index| DecoderLayer::load(&mut loader, index, &config));
        let layers = layers.collect::<Result<_>>()?;
        let layer_norm = Norm::load(&mut loader, "decoder.layer_norm", width)?;
        let proj_out =
            Linear { matrices: vec![loader.matrix("decoder.embed_tokens", config.vocab_size, width)?], bias: None };
        loader.finish()?;
        let device = device.clone();
        Ok(Self { config, device, checkpoint, encoder, embed_tokens, embed_positions, layers, layer_norm, proj_out })
    }

    /// How many samples it hears at once: 30 seconds.
    pub fn window(&self) -> usize {
        self.config.max_source_positions * SAMPLES_A_POSITION
    }

    /// Builds the graph that every step of a transcription runs.
    pub fn decoder(&self) -> Result<Decoder<'_>> {
        let Config { d_model, max_source_positions: audio_length, max_target_positions: text_length, .. } = self.config;
        let mut arena = Arena::new(&self.device);
        let mut caches = |length| {
            self.layers.iter().map(|layer| layer.self_attn.heads.cache(&mut arena, length, 1)).collect::<Vec<_>>()
        };
        let (audio, text) = (caches(audio_length), caches(text_length));
        arena.zero()?;

        let g = Graph::new(&self.device);
        let input = g.input(&vec![0.0; d_model], &[d_model]);
        let (slot, earlier_text, all_audio) =
            (g.slots(text_length, 1, 1), g.mask(text_length, 1, 1), g.mask(audio_length, 1, 1));
        let x = self.layers.iter().zip(audio.iter().zip(&text)).fold(input, |x, (layer, (audio, text))| {
            let x = layer.self_attn.forward(&g, x, &earlier_text, |row| {
                let (k, v) = layer.self_attn.keys_and_values(&g, row);
                g.append(g.cached_keys(text, 0..1, text_length), k, v, &slot)
            });
            let x = layer.encoder_attn.forward(&g, x, &all_audio, |_| g.cached_keys(audio, 0..1, audio_length));
            layer.feed_forward.forward(&g, x)
        });
        let logits = g.output(g.linear(self.layer_norm.forward(&g, x), &self.proj_out));
        Ok(Decoder { network: self, audio, graph: g, input, slot, earlier_text, logits })
    }
}

pub struct Decoder<'a> {
    network: &'a Network,
    /// Each layer's keys and values of the window that was last heard.
    audio: Vec<KvCache>,
    graph: Graph,
    input: Tensor,
    slot: Slots,
    earlier_text: Mask,
    logits: Tensor,
}

impl Decoder<'_> {
    /// Encodes at most a window of samples, for the steps that follow.
    pub fn listen(&mut self, samples: &[f32], cancel: &Cancel) -> Result<()> {
        let network = self.network;
        let (bins, positions) = (network.config.num_mel_bins, network.config.max_source_positions);
        let mut padded = samples.to_vec();
        padded.resize(network.window(), 0.0);
        let (by_bin, frames) = (whisper_log_mel(&padded, bins), 2 * positions);
        let by_frame = (0..frames).flat_map(|frame| by_bin[frame..].iter().step_by(frames).copied());
        let edge = || std::iter::repeat_n(0.0, bins);
        let mel: Vec<f32> = edge().chain(by_frame).chain(edge()).collect();

        let g = Graph::new(&network.device);
        let encoded = network.encoder.forward(&g, g.input(&mel, &[bins, frames + 2]));
        let slots = g.slots(positions, positions, 1);
        slots.set(&g, &(0..positions).collect::<Vec<_>>());
        for (layer, cache) in network.layers.iter().zip(&self.audio) {
            let (k, v) = layer.encoder_attn.keys_and_values(&g, encoded);
            g.append(g.cached_keys(cache, 0..1, positions), k, v, &slots);
        }
        Ok(g.run(cancel)?)
    }

    /// Puts `token` at `position`, forgetting anything after it, and returns the logits of the next token.
    pub fn step(&mut self, token: usize, position: usize, cancel: &Cancel) -> Result<Vec<f32>> {
        let Network { checkpoint, config, embed_tokens, embed_positions, .. } = self.network;
        let mut row = checkpoint.row(*embed_tokens, token, config.d_model)?;
        row.iter_mut()
            .zip(checkpoint.row(*embed_positions, position, config.d_model)?)
            .for_each(|(x, place)| *x += place);
        self.graph.set(self.input, &row);
        self.slot.set(&self.graph, &[position]);
        self.earlier_text.set(&self.graph, &[position + 1]);
        self.graph.run(cancel)?;
        Ok(self.graph.read(self.logits))
    }
}

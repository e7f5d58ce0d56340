//! One graph for every step, chunk and utterance of about the same size.
//!
//! Building and launching a step takes longer than a large card needs to compute it. CUDA can replay a graph only at
//! the same addresses, so each step's modulation and earlier keys are copied to a scratch area that the graphs read.

use ggml::{Arena, Cancel, Graph, Tensor};

use super::modulation::Modulation;
use super::piece::{Piece, Places, StepState};
use super::{BRANCHES, Flow, dit};
use crate::{MEL_BINS, Result};

/// Rows and keys are padded to multiples of these.
const ROW_STEP: usize = 50;
const SPAN_STEP: usize = 256;
const MOST_PASSES: usize = 6;

pub struct Replayer {
    state: StepState,
    modulation: Modulation,
    capacity: usize,
    /// The most recently used comes last.
    passes: Vec<Pass>,
}

/// A step's graph for `rows` frames that see up to `span` keys.
struct Pass {
    rows: usize,
    span: usize,
    graph: Graph,
    input: Tensor,
    places: Places,
    velocity: Tensor,
}

/// The rows and the span of the pass for a piece.
fn padded(piece: &Piece) -> (usize, usize) {
    let rows = piece.frames.next_multiple_of(ROW_STEP);
    (rows, (piece.first() + rows).next_multiple_of(SPAN_STEP))
}

impl Replayer {
    /// One that has room for `piece`: `last`, if that does.
    pub fn ready_for(flow: &Flow, piece: &Piece, last: Option<Self>) -> Result<Self> {
        let (rows, span) = padded(piece);
        let mut replayer = last.filter(|last| span <= last.capacity).map_or_else(|| Self::new(flow, span), Ok)?;
        let pass = match replayer.passes.iter().position(|pass| (pass.rows, pass.span) == (rows, span)) {
            Some(index) => replayer.passes.remove(index),
            None => replayer.pass(flow, rows, span),
        };
        pass.places.set(&pass.graph, piece);
        replayer.passes.drain(..replayer.passes.len().saturating_sub(MOST_PASSES - 1));
        replayer.passes.push(pass);
        Ok(replayer)
    }

    fn new(flow: &Flow, span: usize) -> Result<Self> {
        let (mut arena, capacity) = (Arena::new(&flow.device), span.next_multiple_of(4 * SPAN_STEP));
        let (state, modulation) = (flow.dit.state(&mut arena, capacity), flow.modulations[0].alike(&mut arena));
        arena.zero()?;
        Ok(Self { state, modulation, capacity, passes: Vec::new() })
    }

    fn pass(&self, flow: &Flow, rows: usize, span: usize) -> Pass {
        let g = Graph::new(&flow.device);
        let last =
            Piece { frames: rows, earlier: Vec::new(), kept_in: Some((&self.state, span - rows)), chunk_frames: None };
        let input = g.input(&vec![0.0; dit::INPUTS * rows * BRANCHES], &[dit::INPUTS, rows, BRANCHES]);
        let places = flow.dit.places(&g, &last);
        let velocity = g.output(flow.dit.velocity(&g, input, &self.modulation, &last, &places));
        Pass { rows, span, graph: g, input, places, velocity }
    }

    /// One step of the piece that it is ready for, which must follow some frames.
    pub fn velocity(&self, input: &[f32], modulation: &Modulation, piece: &Piece, cancel: &Cancel) -> Result<Vec<f32>> {
        let pass = self.passes.last().expect("it is ready");
        let g = Graph::new(pass.graph.device());
        modulation.copy_to(&g, &self.modulation);
        let mut first = 0;
        for (state, frames) in piece.history() {
            state.copy_to(&g, 0..frames, &self.state, first);
            first += frames;
        }
        g.run(cancel)?;

        pass.graph.set(pass.input, &resize_branches(input, pass.rows * dit::INPUTS));
        pass.graph.run(cancel)?;

        if let Some((state, held)) = piece.kept_in {
            let g = Graph::new(pass.graph.device());
            self.state.copy_to(&g, first..first + piece.frames, state, held);
            g.run(cancel)?;
        }
        Ok(resize_branches(&pass.graph.read(pass.velocity), piece.frames * MEL_BINS))
    }

    /// Whether a piece can be replayed. One that is kept must need no padding, which would end up in its tails.
    pub fn suits(piece: &Piece) -> bool {
        piece.first() > 0 && (piece.kept_in.is_none() || padded(piece).0 == piece.frames)
    }
}

/// Cuts each branch to `length` values, or pads it with zeros.
fn resize_branches(values: &[f32], length: usize) -> Vec<f32> {
    let mut resized = vec![0.0; BRANCHES * length];
    let kept = length.min(values.len() / BRANCHES);
    for (from, to) in values.chunks(values.len() / BRANCHES).zip(resized.chunks_mut(length)) {
        to[..kept].copy_from_slice(&from[..kept]);
    }
    resized
}

//! A run of frames at one step: what came before it, and where its rows stand.

use std::ops::Range;

use ggml::{Graph, KvCache, Mask, Rope, Rotation, Slots, Tail};

use super::BRANCHES;

/// What one step keeps of some frames.
pub struct StepState {
    pub tails: [Tail; 2],
    pub caches: Vec<KvCache>,
}

impl StepState {
    /// Makes `other` go on from its frame `at` with some frames, which must be the last ones here.
    pub fn copy_to(&self, g: &Graph, frames: Range<usize>, other: &Self, at: usize) {
        self.tails.iter().zip(&other.tails).for_each(|(from, to)| g.copy_tail(from, to));
        g.copy_keys(&self.caches, frames, &other.caches, at);
    }
}

/// A run of frames, and the states before it, each with the frames that it holds.
pub struct Piece<'a> {
    pub frames: usize,
    pub earlier: Vec<(&'a StepState, usize)>,
    pub kept_in: Option<(&'a StepState, usize)>,
    /// `None` is the full mask.
    pub chunk_frames: Option<usize>,
}

impl<'a> Piece<'a> {
    /// The states that hold frames, in order.
    pub fn history(&self) -> impl Iterator<Item = (&'a StepState, usize)> {
        self.earlier.iter().copied().chain(self.kept_in).filter(|(_, frames)| *frames > 0)
    }

    /// How many frames come before it.
    pub fn first(&self) -> usize {
        self.history().map(|(_, frames)| frames).sum()
    }
}

/// A graph's inputs that say where its rows stand.
pub struct Places {
    pub rotation: Rotation,
    pub mask: Mask,
    pub slots: Slots,
    rows: usize,
    /// The frame at the start of the state that the rows are kept in.
    first_kept: usize,
}

impl Places {
    pub fn new(g: &Graph, rope: Rope, piece: &Piece) -> Self {
        let (rows, held) = (piece.frames, piece.kept_in.map_or(0, |(_, held)| held));
        let places = Self {
            rotation: g.rotation(rope, rows, BRANCHES),
            mask: g.mask(piece.first() + rows, rows, BRANCHES),
            slots: g.slots(held + rows, rows, BRANCHES),
            rows,
            first_kept: piece.first() - held,
        };
        places.set(g, piece);
        places
    }

    /// Places the rows at a piece's frames. Any rows past those are seen by none.
    pub fn set(&self, g: &Graph, piece: &Piece) {
        let (first, end) = (piece.first(), piece.first() + piece.frames);
        let for_each_row =
            |value: &dyn Fn(usize) -> usize| (first..first + self.rows).map(value).collect::<Vec<_>>().repeat(BRANCHES);
        let visible =
            |frame: usize| piece.chunk_frames.map_or(end, |chunk| (frame + 1).next_multiple_of(chunk).min(end));
        self.rotation.set(g, &for_each_row(&|frame| frame));
        self.mask.set(g, &for_each_row(&visible));
        self.slots.set(g, &for_each_row(&|frame| frame - self.first_kept));
    }
}

use std::ptr::null_mut;

use ggml_sys::*;

use crate::tuned::rows::{EachRow, Rotate};
use crate::{Graph, Tensor};

/// A rotary position encoding.
#[derive(Clone, Copy, Debug)]
pub struct Rope {
    pub head_size: usize,
    pub base: f32,
    /// Whether a channel turns with its neighbour, not with the one half a head away.
    pub adjacent_pairs: bool,
}

/// The positions of a graph's rows, as an input.
#[derive(Clone, Copy)]
pub struct Rotation {
    rope: Rope,
    input: Tensor,
}

impl Rotation {
    /// Gives each row, batch item after batch item, its position for the next run.
    pub fn set(&self, graph: &Graph, positions: &[usize]) {
        if graph.device.tuning().is_none() {
            return graph.set_any(self.input, &positions.iter().map(|&at| at as i32).collect::<Vec<_>>());
        }
        let Rope { head_size, base, .. } = self.rope;
        let rates: Vec<f32> = (0..head_size / 2).map(|i| base.powf(-2.0 * i as f32 / head_size as f32)).collect();
        let mut table = Vec::with_capacity(positions.len() * head_size);
        for &position in positions {
            table.extend(rates.iter().map(|rate| (position as f32 * rate).cos()));
            table.extend(rates.iter().map(|rate| (position as f32 * rate).sin()));
        }
        graph.set(self.input, &table);
    }
}

impl Graph {
    /// An input for the positions of `[_, time, batch]`.
    pub fn rotation(&self, rope: Rope, time: usize, batch: usize) -> Rotation {
        let input = match self.device.tuning() {
            Some(_) => self.blank_input(GGML_TYPE_F32, &[rope.head_size, time, batch]),
            None => self.blank_input(GGML_TYPE_I32, &[time * batch]),
        };
        Rotation { rope, input }
    }

    /// Turns the first `heads` heads of each row and leaves the other channels. `x` must not be used afterwards.
    pub fn rotate(&self, x: Tensor, heads: usize, rotation: &Rotation) -> Tensor {
        let [channels, time, batch, _] = x.shape();
        let Rope { head_size, base, adjacent_pairs } = rotation.rope;
        let turned = heads * head_size;
        assert!(turned < channels, "{channels} channels do not hold more than {heads} heads");
        if self.device.tuning().is_some() {
            assert_eq!(rotation.input.shape(), [head_size, time, batch, 1], "the positions are for other rows");
            let kernel = EachRow::new(Rotate { heads, adjacent_pairs }, [turned, time, batch]);
            return self.tuned_in_place(kernel, x, &[rotation.input]);
        }
        let rows = self.reshape(x, &[channels, time * batch]);
        let leading = self.raw(self.heads(rows, head_size, 0, 1, heads));
        let mode = if adjacent_pairs { GGML_ROPE_TYPE_NORMAL } else { GGML_ROPE_TYPE_NEOX };
        let (context, positions, size) = (self.context.0, self.raw(rotation.input), head_size as i32);
        // An op that works in place cannot fall back to the CPU, and may not be reordered. Neither happens on CUDA.
        let rope = if self.device.is_cuda() { ggml_rope_ext_inplace } else { ggml_rope_ext };
        let y = self.node(unsafe {
            rope(context, leading, positions, null_mut(), size, mode, 0, base, 1.0, 0.0, 1.0, 0.0, 0.0)
        });
        if self.device.is_cuda() {
            return self.reshape(rows, &x.shape());
        }
        self.concat(self.reshape(y, &[turned, time, batch]), self.slice(x, 0, turned..channels), 0)
    }
}

use ggml_sys::*;

use crate::memory::Region;
use crate::tuned::PANEL;
use crate::tuned::product::Shape;
use crate::tuned::rows::Operand;
use crate::{Activation, Arena, Graph, Linear, Tensor, Then, Vector};

/// A causal convolution along time. Its one matrix runs `[outputs][taps][inputs of the group]`.
#[derive(Clone)]
pub struct Conv1d {
    pub linear: Linear,
    pub taps: usize,
    pub dilation: usize,
    /// With more than one group, each has a multiple of [`Conv1d::GROUP_STEP`] outputs.
    pub groups: usize,
}

impl Conv1d {
    /// What the width of a group must be a multiple of.
    pub const GROUP_STEP: usize = PANEL;

    /// How many earlier rows an output row depends on.
    pub fn context(&self) -> usize {
        (self.taps - 1) * self.dilation
    }

    /// Reserves room for the input rows that a stream carries from one piece to the next.
    pub fn tail(&self, arena: &mut Arena, batch: usize) -> Tail {
        let channels = self.linear.matrices[0].layout.depth / self.taps * self.groups;
        Tail(arena.reserve(channels * self.context() * batch * size_of::<f32>()))
    }
}

/// The last rows that a convolution was given.
#[derive(Clone)]
pub struct Tail(Region);

/// How a convolution's input continues a stream. The default is a whole signal, with zeros before it.
#[derive(Clone, Copy, Default)]
pub struct Carry<'a> {
    pub from: Option<&'a Tail>,
    pub into: Option<&'a Tail>,
}

impl<'a> Carry<'a> {
    /// Reads a tail and then replaces it.
    pub fn through(tail: &'a Tail) -> Self {
        Self { from: Some(tail), into: Some(tail) }
    }
}

impl Graph {
    /// Convolves `first(x)`, where `x` is `[channels, time, batch]`. The result is as long as `x`.
    pub fn conv1d(&self, x: Tensor, first: Activation, conv: &Conv1d, carry: Carry, then: Then) -> Tensor {
        let [channels, time, batch, _] = x.shape();
        let (context, layout) = (conv.context(), conv.linear.matrices[0].layout);
        assert!(conv.groups == 1 || (layout.outputs / conv.groups).is_multiple_of(PANEL), "the groups are too narrow");
        let tail = |tail: &Tail| self.stored(&tail.0, GGML_TYPE_F32, &[channels, context, batch]);
        let earlier = carry.from.filter(|_| context > 0).map(tail);
        let extend = || match earlier {
            Some(earlier) => self.concat(earlier, x, 1),
            None if context > 0 => self.pad_before(x, context),
            None => self.contiguous(x),
        };

        let y = if self.device.tuning().is_some() {
            let float = layout.float.expect("a convolution's weights are floating point");
            let operand =
                self.operand(x, earlier, Operand { float, function: self.function(first, channels), context });
            let (inputs, group_outputs) = (channels / conv.groups, layout.outputs / conv.groups);
            let shape = Shape { inputs, group_outputs, taps: conv.taps, dilation: conv.dilation, rows: time, batch };
            self.tuned_product(&conv.linear, vec![operand], shape, then)
        } else {
            self.finish(self.convolve(self.activate(extend(), first, true), conv), &conv.linear, then)
        };

        if let Some(into) = carry.into.filter(|_| context > 0) {
            let seen = if time >= context { x } else { extend() };
            let last = self.slice(seen, 1, seen.shape()[1] - context..seen.shape()[1]);
            self.copy(last, tail(into));
        }
        y
    }

    /// Gives `to` the rows of `from`.
    pub fn copy_tail(&self, from: &Tail, to: &Tail) {
        self.copy_vector(&Vector(from.0.clone()), &Vector(to.0.clone()));
    }

    /// A convolution whose context is the rows after, not before. `x` ends with them, so the result is shorter.
    pub fn conv1d_ahead(&self, x: Tensor, conv: &Conv1d, activation: Activation) -> Tensor {
        let y = self.conv1d(x, Activation::Identity, conv, Carry::default(), Then::activate(activation));
        self.slice(y, 1, conv.context()..y.shape()[1])
    }

    /// One product over a copy of each output's window. `x` is contiguous and includes the context.
    fn convolve(&self, x: Tensor, conv: &Conv1d) -> Tensor {
        let [channels, length, batch, _] = x.shape();
        let (inputs, row_bytes) = (channels / conv.groups, x.strides[1]);
        // The batch is treated as one long signal; the rows that straddle two items are dropped below.
        let rows = length * batch - conv.context();
        let strides = [conv.dilation * row_bytes, row_bytes, inputs * x.strides[0]];
        let windows = self.view(x, [inputs, conv.taps, rows, conv.groups], strides, 0);
        let weights = self.matrix(&conv.linear.matrices[0], conv.groups);
        // cuBLAS would otherwise copy them once more, to round them.
        let is_rounded = self.device.is_cuda() && weights.kind == GGML_TYPE_F16;
        let windows = if is_rounded { self.cast(windows, weights.kind) } else { self.apply(ggml_cont, windows) };
        let y = self.product(weights, self.reshape(windows, &[inputs * conv.taps, rows, conv.groups]));
        let (outputs, time) = (y.shape()[0], length - conv.context());
        let y =
            self.view(y, [outputs, conv.groups, time, batch], [y.strides[2], y.strides[1], length * y.strides[1]], 0);
        self.reshape(y, &[outputs * conv.groups, time, batch])
    }
}

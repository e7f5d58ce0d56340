//! Layers as single nodes, for the CUDA module's own kernels in ggml-sys/modules/cuda.
//!
//! With ggml's ops a large GPU spends its time between kernels, and on converting weights for F32 sums. These take F16
//! operands, sum in F32, and like the CPU's tuned kernels give a row the same result whichever rows come with it.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use ggml_sys::*;

use crate::graph::{Context, extents};
use crate::tuned::float::Float;
use crate::{Activation, Graph, Linear, Rope, Tensor, Then, Vector};

/// Tells the module that a custom node is one of these.
const MARK: i32 = i32::from_le_bytes(*b"Cosy");
pub(crate) const WIDEST_NORM: usize = 2048;
const MOST_RUNS: usize = 3;

#[derive(Clone, Copy)]
enum Op {
    Operand,
    Product,
    Norm,
    Swiglu,
    Rotate,
    Store,
    Attend,
}

/// Where a node's result goes.
enum Place<'a> {
    New(ggml_type, &'a [usize]),
    Over(Tensor),
}

/// A convolution's geometry. The default is a linear layer's.
#[derive(Clone, Copy)]
pub(crate) struct Window {
    pub context: usize,
    pub dilation: usize,
    pub groups: usize,
}

impl Default for Window {
    fn default() -> Self {
        Self { context: 0, dilation: 1, groups: 1 }
    }
}

/// Whether a backend has the kernels.
pub(crate) fn is_supported(backend: *mut ggml_backend) -> bool {
    let context = Context::new(1, 0);
    let node = blank_node(&context, GGML_TYPE_F32, &[1]);
    unsafe {
        (*node).op_params[0] = MARK;
        ggml_backend_supports_op(backend, node)
    }
}

unsafe extern "C" fn never_on_the_cpu(_: *mut ggml_tensor, _: c_int, _: c_int, _: *mut c_void) {}

fn blank_node(context: &Context, kind: ggml_type, shape: &[usize]) -> *mut ggml_tensor {
    let [n0, n1, n2, n3] = extents(shape);
    unsafe { ggml_custom_4d(context.0, kind, n0, n1, n2, n3, null_mut(), 0, never_on_the_cpu, 1, null_mut()) }
}

fn bits(value: f32) -> usize {
    value.to_bits() as usize
}

impl Graph {
    fn fused(&self, op: Op, place: Place, sources: &[Option<Tensor>], parameters: &[usize]) -> Tensor {
        let raw = match place {
            Place::New(kind, shape) => blank_node(&self.context, kind, shape),
            Place::Over(target) => unsafe {
                ggml_custom_inplace(self.context.0, self.raw(target), null_mut(), 0, never_on_the_cpu, 1, null_mut())
            },
        };
        let node = unsafe { &mut *raw };
        node.op_params = [0; _];
        let values = [MARK, op as i32].into_iter().chain(parameters.iter().map(|&value| value as i32));
        node.op_params.iter_mut().zip(values).for_each(|(to, value)| *to = value);
        for (to, source) in node.src.iter_mut().zip(sources) {
            *to = source.map_or(null_mut(), |source| self.raw(source));
        }
        self.node(raw)
    }

    /// An activation's two sources and two parameters.
    fn fused_activation(&self, activation: Activation, channels: usize) -> ([Option<Tensor>; 2], [usize; 2]) {
        match activation {
            Activation::Identity => ([None; 2], [0, 0]),
            Activation::Gelu => ([None; 2], [1, 0]),
            Activation::Mish => ([None; 2], [2, 0]),
            Activation::Elu => ([None; 2], [3, 0]),
            Activation::LeakyRelu(slope) => ([None; 2], [4, bits(slope)]),
            Activation::Snake { alpha, inverse } => {
                ([alpha, inverse].map(|vector| self.channel_vector(Some(vector), channels)), [5, 0])
            }
        }
    }

    fn channel_vector(&self, vector: Option<&Vector>, channels: usize) -> Option<Tensor> {
        assert!(
            vector.is_none_or(|vector| vector.len() == channels),
            "the vector does not have a value for each channel"
        );
        vector.map(|vector| self.vector(vector))
    }

    /// Whether [`fused_product`](Self::fused_product) can take a layer.
    pub(crate) fn can_fuse(&self, layer: &Linear) -> bool {
        let is_half = layer.matrices.iter().all(|matrix| matrix.layout.float == Some(Float::F16));
        self.device.is_fused() && is_half && layer.matrices.len() <= 2
    }

    /// A layer over `first(x)`, whose context is the `earlier` rows or else zeros.
    pub(crate) fn fused_product(
        &self,
        (x, earlier): (Tensor, Option<Tensor>),
        first: Activation,
        layer: &Linear,
        Window { context, dilation, groups }: Window,
        then: Then,
    ) -> Tensor {
        let ([channels, time, batch, _], outputs) = (x.shape(), layer.outputs());
        let depth = (context / dilation + 1) * channels / groups;
        assert!(
            layer.matrices.iter().all(|matrix| matrix.layout.depth == depth),
            "the layer cannot take {channels} channels"
        );
        let shape = [outputs, time, batch, 1];
        assert!(
            then.residual.is_none_or(|residual| residual.shape() == shape),
            "the residual does not have the result's shape"
        );

        let ([alpha, inverse], function) = self.fused_activation(first, channels);
        let place = Place::New(GGML_TYPE_F16, &[channels, context + time, batch]);
        let operand = self.fused(Op::Operand, place, &[Some(x), alpha, inverse, earlier], &function);

        let ([alpha, inverse], [function, slope]) = self.fused_activation(then.activation, outputs);
        let [weights, more] = [0, 1].map(|index| layer.matrices.get(index).map(|matrix| self.matrix(matrix, 1)));
        let [bias, gate] = [layer.bias.as_ref(), then.gate].map(|vector| self.channel_vector(vector, outputs));
        let sources = [Some(operand), alpha, inverse, weights, more, bias, gate, then.residual];
        self.fused(Op::Product, Place::New(GGML_TYPE_F32, &shape), &sources, &[function, slope, dilation, groups])
    }

    pub(crate) fn fused_norm(&self, x: Tensor, epsilon: f32, scale: &Vector, shift: Option<&Vector>) -> Tensor {
        let [scale, shift] = [Some(scale), shift].map(|vector| self.channel_vector(vector, x.shape()[0]));
        self.fused(Op::Norm, Place::New(GGML_TYPE_F32, &x.shape()), &[Some(x), scale, shift], &[bits(epsilon)])
    }

    pub(crate) fn fused_swiglu(&self, x: Tensor) -> Tensor {
        let [width, time, batch, _] = x.shape();
        self.fused(Op::Swiglu, Place::New(GGML_TYPE_F32, &[width / 2, time, batch]), &[Some(x)], &[])
    }

    pub(crate) fn fused_rotate(&self, x: Tensor, heads: usize, rope: Rope, positions: Tensor) -> Tensor {
        assert_eq!(positions.count(), x.count() / x.shape()[0], "the positions are for other rows");
        let parameters = [heads, rope.head_size, rope.adjacent_pairs.into(), bits(rope.base)];
        self.fused(Op::Rotate, Place::Over(x), &[Some(x), Some(positions)], &parameters)
    }

    /// Keys and then values as `[size, positions, 2 · heads, lanes]`: in a cache at its slots, or else by themselves.
    pub(crate) fn fused_store(&self, k: Tensor, v: Tensor, cache_and_slots: Option<(Tensor, Tensor)>) -> Tensor {
        let ([size, heads, rows, lanes], (cache, slots)) = (k.shape(), cache_and_slots.unzip());
        let shape = [size, rows, 2 * heads, lanes];
        let place = cache.map_or(Place::New(GGML_TYPE_F16, &shape), Place::Over);
        self.fused(Op::Store, place, &[cache, Some(k), Some(v), slots], &[])
    }

    pub(crate) fn fused_attention(&self, q: Tensor, visible: Tensor, runs: &[Tensor], lengths: &[usize]) -> Tensor {
        assert!(runs.len() <= MOST_RUNS, "there are more than {MOST_RUNS} runs of keys");
        let [size, heads, queries, lanes] = q.shape();
        let sources: Vec<_> = [q, visible].iter().chain(runs).copied().map(Some).collect();
        self.fused(Op::Attend, Place::New(GGML_TYPE_F32, &[size * heads, queries, lanes]), &sources, lengths)
    }
}

/// Where a result is only rounded to F16 for a product, has its own kernel write F16, and skips the rounding node.
pub(crate) unsafe fn skip_roundings(graph: *mut ggml_cgraph) {
    let nodes: Vec<_> = unsafe { (0..ggml_graph_n_nodes(graph)).map(|index| ggml_graph_node(graph, index)).collect() };
    let mut read: Vec<_> = nodes.iter().flat_map(|&node| unsafe { (*node).src }).filter(|x| !x.is_null()).collect();
    read.sort_unstable();
    let is = |node: &ggml_tensor, op: Op| node.op_params[..2] == [MARK, op as i32];
    for rounding in nodes.into_iter().filter(|&node| is(unsafe { &*node }, Op::Operand)) {
        let source = unsafe { (*rounding).src[0] };
        let has_one_reader = read.get(read.partition_point(|&other| other < source) + 1) != Some(&source);
        let (node, result) = unsafe { (&mut *rounding, &mut *source) };
        let can_round = [Op::Product, Op::Norm, Op::Swiglu, Op::Attend].into_iter().any(|op| is(result, op));
        let only_rounds = node.op_params[2] == 0 && node.ne == result.ne;
        if can_round && only_rounds && has_one_reader && result.flags & GGML_TENSOR_FLAG_OUTPUT == 0 {
            (result.type_, result.nb) = (node.type_, node.nb);
            (node.op, node.view_src) = (GGML_OP_VIEW, source);
        }
    }
}

//! Ops that ggml does well on every device.

use std::ops::Range;

use ggml_sys::*;

use crate::graph::extents;
use crate::{Graph, Tensor, Vector};

type Unary = unsafe extern "C" fn(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
type Binary = unsafe extern "C" fn(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;

impl Graph {
    /// `a + b`, with `b` repeated along any axis where it is shorter.
    pub fn add(&self, a: Tensor, b: Tensor) -> Tensor {
        self.combine(ggml_add, a, b)
    }

    /// `a · b` element by element, with `b` repeated along any axis where it is shorter.
    pub fn mul(&self, a: Tensor, b: Tensor) -> Tensor {
        self.combine(ggml_mul, a, b)
    }

    /// `x · factor`.
    pub fn scale(&self, x: Tensor, factor: f32) -> Tensor {
        // Reshaping also tidies the strides of axes of one, which ggml checks here and nowhere else.
        self.node(unsafe { ggml_scale(self.context.0, self.raw(self.reshape(x, &x.shape())), factor) })
    }

    /// A weight vector as a tensor.
    pub fn vector(&self, vector: &Vector) -> Tensor {
        self.stored(&vector.0, GGML_TYPE_F32, &[vector.len()])
    }

    /// Gives `to` the values of `from`.
    pub fn copy_vector(&self, from: &Vector, to: &Vector) {
        self.copy(self.vector(from), self.vector(to));
    }

    /// The same values in another shape.
    pub fn reshape(&self, x: Tensor, shape: &[usize]) -> Tensor {
        assert_eq!(x.count(), shape.iter().product(), "cannot reshape {:?} as {shape:?}", x.shape());
        let [n0, n1, n2, n3] = extents(shape);
        self.node(unsafe { ggml_reshape_4d(self.context.0, self.raw(self.contiguous(x)), n0, n1, n2, n3) })
    }

    /// A run along one axis, without copying.
    pub fn slice(&self, x: Tensor, axis: usize, range: Range<usize>) -> Tensor {
        let mut shape = x.shape();
        assert!(range.end <= shape[axis], "{range:?} lies outside axis {axis} of {shape:?}");
        if range.len() == shape[axis] {
            return x;
        }
        shape[axis] = range.len();
        self.view(x, shape, [x.strides[1], x.strides[2], x.strides[3]], range.start * x.strides[axis])
    }

    /// Picks `count` heads of `size` channels out of `[channels, time, batch]`, as `[size, count, time, batch]`:
    /// head number `first`, and every `step`th after it.
    pub fn heads(&self, x: Tensor, size: usize, first: usize, step: usize, count: usize) -> Tensor {
        let [channels, time, batch, _] = x.shape();
        assert!((first + (count - 1) * step + 1) * size <= channels, "{channels} channels hold too few heads");
        let head_bytes = size * x.strides[0];
        self.view(x, [size, count, time, batch], [step * head_bytes, x.strides[1], x.strides[2]], first * head_bytes)
    }

    /// Runs of `length` rows of `[channels, time]` that start `step` rows apart, each as one row, without copying.
    pub fn windows(&self, x: Tensor, length: usize, step: usize) -> Tensor {
        let x = self.contiguous(x);
        let ([channels, time, ..], stride) = (x.shape(), step * x.strides[1]);
        let count = (time - length) / step + 1;
        self.view(x, [channels * length, count, 1, 1], [stride, count * stride, count * stride], 0)
    }

    /// `a` and then `b` along one axis.
    pub fn concat(&self, a: Tensor, b: Tensor, axis: usize) -> Tensor {
        let fits = (0..4).all(|other| other == axis || a.shape()[other] == b.shape()[other]);
        assert!(fits, "cannot join {:?} and {:?} along axis {axis}", a.shape(), b.shape());
        self.node(unsafe { ggml_concat(self.context.0, self.raw(a), self.raw(b), axis as i32) })
    }

    /// Puts `rows` rows of zeros in front, along the time axis.
    pub fn pad_before(&self, x: Tensor, rows: usize) -> Tensor {
        // Metal pads only contiguous tensors.
        let x = self.raw(self.contiguous(x));
        self.node(unsafe { ggml_pad_ext(self.context.0, x, 0, 0, rows as i32, 0, 0, 0, 0, 0) })
    }

    pub(crate) fn apply(&self, op: Unary, x: Tensor) -> Tensor {
        self.node(unsafe { op(self.context.0, self.raw(x)) })
    }

    fn combine(&self, op: Binary, a: Tensor, b: Tensor) -> Tensor {
        let fits = a.shape().iter().zip(b.shape()).all(|(a, b)| a % b == 0);
        assert!(fits, "cannot repeat {:?} over {:?}", b.shape(), a.shape());
        self.node(unsafe { op(self.context.0, self.raw(a), self.raw(b)) })
    }

    pub(crate) fn copy(&self, from: Tensor, to: Tensor) {
        assert_eq!(from.shape(), to.shape(), "the copy does not fit");
        self.node(unsafe { ggml_cpy(self.context.0, self.raw(from), self.raw(to)) });
    }

    pub(crate) fn contiguous(&self, x: Tensor) -> Tensor {
        if unsafe { ggml_is_contiguous(self.raw(x)) } { x } else { self.apply(ggml_cont, x) }
    }

    pub(crate) fn cast(&self, x: Tensor, kind: ggml_type) -> Tensor {
        if x.kind == kind { x } else { self.node(unsafe { ggml_cast(self.context.0, self.raw(x), kind) }) }
    }

    /// Axis `i` of `x` becomes axis `to[i]`.
    pub(crate) fn permute(&self, x: Tensor, to: [i32; 4]) -> Tensor {
        self.node(unsafe { ggml_permute(self.context.0, self.raw(x), to[0], to[1], to[2], to[3]) })
    }

    /// Each row of `a` against each row of `b`, summed in F32 on every device.
    pub(crate) fn product(&self, a: Tensor, b: Tensor) -> Tensor {
        assert_eq!(a.shape()[0], b.shape()[0], "cannot multiply {:?} by {:?}", a.shape(), b.shape());
        let raw = unsafe { ggml_mul_mat(self.context.0, self.raw(a), self.raw(b)) };
        unsafe { ggml_prec_set_acc(raw, GGML_PREC_F32) };
        self.node(raw)
    }

    /// Any window on `x`, with strides in bytes. Its rows may overlap.
    pub(crate) fn view(&self, x: Tensor, shape: [usize; 4], strides: [usize; 3], offset: usize) -> Tensor {
        unsafe {
            let ([n0, n1, n2, n3], [s1, s2, s3]) = (extents(&shape), strides);
            let raw = ggml_view_4d(self.context.0, self.raw(x), n0, n1, n2, n3, s1, s2, s3, offset);
            assert!(offset + ggml_nbytes(raw) <= ggml_nbytes(self.raw(x)), "{shape:?} lies outside {:?}", x.shape());
            self.node(raw)
        }
    }
}

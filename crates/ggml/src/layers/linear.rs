use ggml_sys::*;

use crate::tuned::float::Float;
use crate::tuned::math::Function;
use crate::tuned::product::{Finish, Part, Product, Shape};
use crate::tuned::q8;
use crate::tuned::rows::{EachRow, Operand};
use crate::{Activation, Graph, Matrix, Tensor, Vector};

/// A linear layer. Its outputs are those of each matrix in turn, so that some can be more precise than others.
#[derive(Clone)]
pub struct Linear {
    pub matrices: Vec<Matrix>,
    pub bias: Option<Vector>,
}

impl Linear {
    /// How many channels it makes.
    pub fn outputs(&self) -> usize {
        self.matrices.iter().map(|matrix| matrix.layout.outputs).sum()
    }
}

/// What follows a layer's product `y`, in the same pass: `residual + gate · activation(y)`.
#[derive(Clone, Copy, Default)]
pub struct Then<'a> {
    pub activation: Activation<'a>,
    pub gate: Option<&'a Vector>,
    pub residual: Option<Tensor>,
}

impl<'a> Then<'a> {
    /// Only an activation.
    pub fn activate(activation: Activation<'a>) -> Self {
        Self { activation, ..Self::default() }
    }

    /// Only a residual.
    pub fn add(residual: Tensor) -> Self {
        Self { residual: Some(residual), ..Self::default() }
    }
}

impl Graph {
    /// Applies a layer to the rows of `[inputs, time, batch]`.
    pub fn linear(&self, x: Tensor, layer: &Linear) -> Tensor {
        self.linear_then(x, layer, Then::default())
    }

    /// [`linear`](Self::linear), and then more.
    pub fn linear_then(&self, x: Tensor, layer: &Linear, then: Then) -> Tensor {
        let [inputs, time, batch, _] = x.shape();
        let outputs = layer.outputs();
        let rows = time * batch;
        let shaped =
            |x: Tensor, shape: [usize; 3]| if batch == 1 { self.contiguous(x) } else { self.reshape(x, &shape) };
        let x = shaped(x, [inputs, rows, 1]);
        let then = Then { residual: then.residual.map(|residual| shaped(residual, [outputs, rows, 1])), ..then };
        let y = if self.device.tuning().is_some() {
            let operands = layer.matrices.iter().map(|matrix| match matrix.layout.float {
                None => {
                    let kernel = q8::Quantize { rows };
                    let shape = kernel.shape(inputs);
                    self.tuned(kernel, GGML_TYPE_I8, &shape, &[x])
                }
                Some(Float::Bf16) => self.operand(x, None, Operand::plain(Float::Bf16)),
                Some(_) => x,
            });
            let shape = Shape { inputs, group_outputs: outputs, taps: 1, dilation: 1, rows, batch: 1 };
            self.tuned_product(layer, operands.collect(), shape, then)
        } else {
            let matrices = Matrix::joined(&layer.matrices);
            let parts = matrices.iter().map(|matrix| self.product(self.matrix(matrix, 1), x));
            self.finish(parts.reduce(|a, b| self.concat(a, b, 0)).expect("the layer has a matrix"), layer, then)
        };
        shaped(y, [outputs, time, batch])
    }

    /// SiLU of the first half of a layer's outputs, times the second half.
    pub fn linear_swiglu(&self, x: Tensor, layer: &Linear) -> Tensor {
        match layer {
            // For a single row, CUDA makes one kernel of these three ops.
            Linear { matrices, bias: None }
                if self.device.is_cuda() && matrices.len() == 1 && x.count() == x.shape()[0] =>
            {
                let both = self.matrix(&matrices[0], 2);
                let halves = [0, 1].map(|half| self.slice(both, 2, half..half + 1));
                let [gate, up] = halves.map(|half| self.raw(self.product(half, x)));
                self.node(unsafe { ggml_swiglu_split(self.context.0, gate, up) })
            }
            _ => self.apply(ggml_swiglu, self.linear(x, layer)),
        }
    }

    pub(super) fn matrix(&self, matrix: &Matrix, groups: usize) -> Tensor {
        let layout = matrix.layout;
        self.stored(&matrix.region, layout.ggml_type(), &[layout.depth, layout.outputs / groups, groups])
    }

    /// The bias and what follows it, in ggml's ops.
    pub(super) fn finish(&self, y: Tensor, layer: &Linear, then: Then) -> Tensor {
        let y = layer.bias.as_ref().map_or(y, |bias| self.add(y, self.vector(bias)));
        let y = self.activate(y, then.activation, layer.matrices[0].layout.float == Some(Float::F32));
        let y = then.gate.map_or(y, |gate| self.mul(y, self.vector(gate)));
        then.residual.map_or(y, |residual| self.add(y, residual))
    }

    /// The left-hand rows of a tuned product.
    pub(super) fn operand(&self, x: Tensor, earlier: Option<Tensor>, kernel: Operand) -> Tensor {
        let [channels, time, batch, _] = x.shape();
        let kind = if kernel.float == Float::Bf16 { GGML_TYPE_BF16 } else { GGML_TYPE_F32 };
        let shape = [channels, kernel.context + time, batch];
        let sources: Vec<_> = [x].into_iter().chain(earlier).collect();
        self.tuned(EachRow::new(kernel, shape), kind, &shape, &sources)
    }

    pub(super) fn tuned_product(&self, layer: &Linear, mut sources: Vec<Tensor>, shape: Shape, then: Then) -> Tensor {
        let mut outputs = 0;
        let mut parts = Vec::new();
        for Matrix { region, layout } in &layer.matrices {
            assert_eq!(layout.depth, shape.inputs * shape.taps, "{layout:?} cannot take {} channels", shape.inputs);
            let columns = outputs..outputs + layout.outputs;
            outputs = columns.end;
            parts.push(Part { weights: self.address(region), float: layout.float, columns });
        }
        let result = [outputs, shape.rows, shape.batch, 1];
        if let Some(residual) = then.residual {
            assert_eq!(residual.shape(), result, "the residual does not have the result's shape");
            sources.push(residual);
        }
        let finish = Finish {
            bias: layer.bias.as_ref().map(|bias| self.vector_address(bias, outputs)),
            function: self.function(then.activation, outputs),
            gate: then.gate.map(|gate| self.vector_address(gate, outputs)),
            has_residual: then.residual.is_some(),
        };
        self.tuned(Product::new(parts, shape, finish, self.device.threads()), GGML_TYPE_F32, &result, &sources)
    }
}

impl Operand {
    fn plain(float: Float) -> Self {
        Self { float, function: Function::Identity, context: 0 }
    }
}

use ggml_sys::*;

use crate::tuned::math::{Function, GELU_CUBIC, GELU_SCALE};
use crate::{Graph, Tensor, Vector};

/// A function of each value. All of them leave zero at zero.
#[derive(Clone, Copy, Default)]
pub enum Activation<'a> {
    #[default]
    Identity,
    /// The tanh form.
    Gelu,
    Mish,
    Elu,
    LeakyRelu(f32),
    /// `x + inverse · sin²(alpha · x)`.
    Snake {
        alpha: &'a Vector,
        inverse: &'a Vector,
    },
}

impl Graph {
    /// The activation as a tuned kernel takes it.
    pub(crate) fn function(&self, activation: Activation, channels: usize) -> Function {
        match activation {
            Activation::Identity => Function::Identity,
            Activation::Gelu => Function::Gelu,
            Activation::Mish => Function::Mish,
            Activation::Elu => Function::Elu,
            Activation::LeakyRelu(slope) => Function::LeakyRelu(slope),
            Activation::Snake { alpha, inverse } => Function::Snake {
                alpha: self.vector_address(alpha, channels),
                inverse: self.vector_address(inverse, channels),
            },
        }
    }

    /// The activation in ggml's ops. `exact` avoids the F16 table that ggml's CPU code uses for GELU.
    pub(crate) fn activate(&self, x: Tensor, activation: Activation, exact: bool) -> Tensor {
        match activation {
            Activation::Identity => x,
            Activation::Gelu if exact => {
                let square = self.raw(self.apply(ggml_sqr, x));
                let slope = unsafe { ggml_scale_bias(self.context.0, square, GELU_SCALE * GELU_CUBIC, GELU_SCALE) };
                self.mul(x, self.apply(ggml_sigmoid, self.mul(x, self.node(slope))))
            }
            Activation::Gelu => self.apply(ggml_gelu, x),
            Activation::Mish => self.mul(x, self.apply(ggml_tanh, self.apply(ggml_softplus, x))),
            Activation::Elu => self.apply(ggml_elu, x),
            Activation::LeakyRelu(slope) => {
                self.node(unsafe { ggml_leaky_relu(self.context.0, self.raw(self.contiguous(x)), slope, false) })
            }
            Activation::Snake { alpha, inverse } => {
                let sine = self.apply(ggml_sin, self.mul(x, self.vector(alpha)));
                self.add(x, self.mul(self.apply(ggml_sqr, sine), self.vector(inverse)))
            }
        }
    }
}

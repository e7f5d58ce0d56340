use ggml_sys::*;

use crate::tuned::PANEL;
use crate::tuned::rows::{EachRow, Norm};
use crate::{Graph, Tensor, Vector};

impl Graph {
    /// Gives each row zero mean and unit variance, then scales and shifts it.
    pub fn layer_norm(&self, x: Tensor, epsilon: f32, scale: &Vector, shift: &Vector) -> Tensor {
        self.norm(x, epsilon, scale, Some(shift))
    }

    /// Gives each row a mean square of one, then scales it.
    pub fn rms_norm(&self, x: Tensor, epsilon: f32, scale: &Vector) -> Tensor {
        self.norm(x, epsilon, scale, None)
    }

    fn norm(&self, x: Tensor, epsilon: f32, scale: &Vector, shift: Option<&Vector>) -> Tensor {
        let [width, rows, batch, rest] = x.shape();
        if self.device.tuning().is_some() && width.is_multiple_of(PANEL) && rest == 1 {
            let shift = shift.map(|shift| self.vector_address(shift, width));
            let kernel = Norm { epsilon, scale: self.vector_address(scale, width), shift };
            return self.tuned(EachRow::new(kernel, [width, rows, batch]), GGML_TYPE_F32, &x.shape(), &[x]);
        }
        let op = if shift.is_some() { ggml_norm } else { ggml_rms_norm };
        let y = self.mul(self.node(unsafe { op(self.context.0, self.raw(x), epsilon) }), self.vector(scale));
        shift.map_or(y, |shift| self.add(y, self.vector(shift)))
    }
}

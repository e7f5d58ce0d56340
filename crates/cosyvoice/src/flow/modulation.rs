//! The scales, shifts and gates that the DiT takes from the time.
//!
//! They depend on the step alone, so they are computed once, and two fifths of Flow's weights are never loaded.

use ggml::{Arena, Graph, Vector};

use crate::Result;
use crate::checkpoint::Loader;
use crate::checkpoint::tensor::StoredTensor;

/// `shift + scale · LN(h)`; the scale already includes its one.
pub struct Affine {
    pub scale: Vector,
    pub shift: Vector,
}

/// What goes before a half of a block, and the gate after it.
pub struct Gated {
    pub norm: Affine,
    pub gate: Vector,
}

/// One step's values.
pub struct Modulation {
    /// For attention, and for the feed-forward layers.
    pub blocks: Vec<[Gated; 2]>,
    pub out: Affine,
    /// What those are pieces of: a vector for each block, and one for the output.
    wholes: Vec<Vector>,
    width: usize,
}

#[derive(Clone, Copy)]
struct Dense<'a> {
    weight: &'a StoredTensor,
    bias: &'a StoredTensor,
}

impl<'a> Dense<'a> {
    fn load(loader: &Loader<'a, '_>, outputs: usize, inputs: usize) -> Result<Self> {
        Ok(Self { weight: loader.tensor("weight", [outputs, inputs])?, bias: loader.tensor("bias", [outputs])? })
    }

    fn apply(&self, inputs: &[Vec<f32>]) -> Result<Vec<Vec<f32>>> {
        let (weight, bias) = (self.weight.read()?, self.bias.read()?);
        let mut outputs = vec![bias; inputs.len()];
        for (index, row) in weight.chunks(inputs[0].len()).enumerate() {
            for (input, output) in inputs.iter().zip(&mut outputs) {
                output[index] += dot(row, input);
            }
        }
        Ok(outputs)
    }
}

/// Separate sums let the compiler use vector instructions.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let sums = a.iter().zip(b).fold([0.0; 16], |sums, (a, b)| std::array::from_fn(|i| sums[i] + a[i] * b[i]));
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

fn embed_times(times: &[f32], frequencies: usize, layers: [Dense; 2]) -> Result<Vec<Vec<f32>>> {
    let sinusoid = |&time: &f32| {
        let angles = (0..frequencies).map(|j| 1000.0 * time * 1e4f32.powf(-(j as f32) / (frequencies - 1) as f32));
        angles.clone().map(f32::sin).chain(angles.map(f32::cos)).collect()
    };
    let mut rows: Vec<Vec<f32>> = times.iter().map(sinusoid).collect();
    for layer in layers {
        rows = layer.apply(&rows)?;
        rows.iter_mut().flatten().for_each(|x| *x /= 1.0 + (-*x).exp());
    }
    Ok(rows)
}

impl Modulation {
    /// One for each of `times`.
    pub fn load(loader: &Loader, depth: usize, width: usize, times: &[f32]) -> Result<Vec<Self>> {
        let mlp = loader.at("time_embed.time_mlp");
        let frequencies = (mlp.shape::<2>("0.weight")?[1] / 2).max(2);
        let layers = [Dense::load(&mlp.at(0), width, 2 * frequencies)?, Dense::load(&mlp.at(2), width, width)?];

        // A layer's `parts` vectors at every step, with one added to those that are scales; and one step's length.
        let table = |name: String, parts: usize, scales: &'static [usize]| -> Result<(Vector, usize)> {
            let (layer, times) = (Dense::load(&loader.at(name), parts * width, width)?, times.to_vec());
            let table = loader.vector_of(times.len() * parts * width, move || {
                let mut values = layer.apply(&embed_times(&times, frequencies, layers)?)?.concat();
                for (_, scale) in values.chunks_mut(width).enumerate().filter(|(i, _)| scales.contains(&(i % parts))) {
                    scale.iter_mut().for_each(|value| *value += 1.0);
                }
                Ok(values)
            });
            Ok((table, parts * width))
        };
        let block = |index| table(format!("transformer_blocks.{index}.attn_norm.linear"), 6, &[1, 4]);
        let tables = (0..depth).map(block).chain([table("norm_out.linear".into(), 2, &[0])]);
        let tables: Vec<_> = tables.collect::<Result<_>>()?;
        let at_step =
            |step| Self::over(tables.iter().map(|(table, length)| table.piece(step, *length)).collect(), width);
        Ok((0..times.len()).map(at_step).collect())
    }

    fn over(wholes: Vec<Vector>, width: usize) -> Self {
        let gated = |whole: &Vector, first: usize| {
            let [shift, scale, gate] = [0, 1, 2].map(|part| whole.piece(first + part, width));
            Gated { norm: Affine { scale, shift }, gate }
        };
        let (out, blocks) = wholes.split_last().expect("the output has a vector");
        let [scale, shift] = [0, 1].map(|part| out.piece(part, width));
        let blocks = blocks.iter().map(|whole| [gated(whole, 0), gated(whole, 3)]).collect();
        Self { blocks, out: Affine { scale, shift }, wholes, width }
    }

    /// Reserves room for any step's values.
    pub fn alike(&self, arena: &mut Arena) -> Self {
        Self::over(self.wholes.iter().map(|whole| whole.alike(arena)).collect(), self.width)
    }

    pub fn copy_to(&self, g: &Graph, other: &Self) {
        self.wholes.iter().zip(&other.wholes).for_each(|(from, to)| g.copy_vector(from, to));
    }
}

//! The DiT at the magnitudes of the released weights, which synthetic ones never reach by themselves.

use ggml::{Cancel, Graph, StoredType, Tuning};

use super::{BRANCHES, Flow, History, dit};
use crate::checkpoint::blob::Blob;
use crate::checkpoint::config::FlowConfig;
use crate::checkpoint::tensor::{Storage, StoredTensor, Tensors};
use crate::reference::{Case, relative_error};
use crate::{Attention, Precision};

const DEPTH: usize = 4;
const WIDTH: usize = 1024;
const HEAD: usize = 64;
const OUTLIERS: [usize; 4] = [3, 300, 555, 1000];

fn edit(tensors: &mut Tensors, name: &str, change: impl Fn(usize, f32) -> f32) {
    let tensor = tensors.by_name.get_mut(&format!("decoder.estimator.{name}")).unwrap();
    let values = tensor.read().unwrap().into_iter().enumerate();
    let bytes: Vec<u8> = values.flat_map(|(index, value)| change(index, value).to_le_bytes()).collect();
    let storage = Storage::File { blob: Blob::from_bytes(name, bytes), offset: 0, kind: StoredType::F32 };
    *tensor = StoredTensor::dense(storage, tensor.shape.clone());
}

fn load(case: &Case) -> Flow {
    let mut tensors = case.files.0.flow.clone();
    tensors.by_name.retain(|name, _| !name.contains(&format!("transformer_blocks.{DEPTH}.")));
    edit(&mut tensors, "input_embed.proj.weight", |_, value| 7.0 * value);
    edit(&mut tensors, "input_embed.proj.bias", |index, value| if OUTLIERS.contains(&index) { 1500.0 } else { value });
    // The outliers must not spread to the other channels.
    edit(&mut tensors, "input_embed.conv_pos_embed.conv1.0.weight", |_, value| 0.05 * value);
    for block in (0..DEPTH).map(|block| format!("transformer_blocks.{block}")) {
        for layer in ["attn.to_q", "attn.to_k"] {
            let first_head = |index: usize, value: f32| if index < HEAD * WIDTH { 75.0 * value } else { value };
            edit(&mut tensors, &format!("{block}.{layer}.weight"), first_head);
        }
        // The blocks must still matter beside so large a residual.
        for layer in ["attn.to_out.0", "ff.ff.2"] {
            edit(&mut tensors, &format!("{block}.{layer}.weight"), |_, value| 30.0 * value);
        }
    }
    let config = FlowConfig { depth: DEPTH, ..case.files.0.config.flow };
    Flow::load(&case.target(&case.device), &tensors, config, Attention::Chunked, 10).unwrap()
}

/// The first step's velocity, its first residuals, and the first block's queries, keys and values.
fn first_step(case: &Case) -> [Vec<f32>; 3] {
    let (flow, cancel) = (load(case), Cancel::default());
    let tokens = [case.ids("voice.tokens"), case.ids("llm.generated")].concat();
    let input = flow.start(&flow.prepare(&case.voice(), 0, None, &cancel).unwrap(), &tokens, 0..tokens.len(), &cancel);
    let (g, modulation) = (Graph::new(&case.device), &flow.modulations[0]);
    let x = g.input(&input.unwrap(), &[dit::INPUTS, 2 * tokens.len(), BRANCHES]);
    let piece = flow.piece(0, 2 * tokens.len(), History { earlier: &[], kept_in: None });
    let residual = flow.dit.embed(&g, x, &piece);
    let qkv = g.linear(dit::modulate(&g, residual, &modulation.blocks[0][0].norm), &flow.dit.blocks[0].qkv);
    let velocity = flow.dit.velocity(&g, x, modulation, &piece, &flow.dit.places(&g, &piece));
    let outputs = [velocity, residual, qkv].map(|tensor| g.output(tensor));
    g.run(&cancel).unwrap();
    outputs.map(|output| g.read(output))
}

fn on_cpu(precision: Precision) -> Case {
    let mut case = Case::new("full", precision, None);
    case.device = case.cpu.clone();
    case
}

#[test]
fn default_precision_is_within_twice_the_error_of_ggmls_q8_0() {
    let [exact, residual, qkv] = first_step(&on_cpu(Precision::F32));
    let mut sizes: Vec<f32> = residual.iter().map(|value| value.abs()).collect();
    sizes.sort_by(f32::total_cmp);
    let (typical, largest) = (sizes[sizes.len() / 2], sizes[sizes.len() - 1]);
    let score = |row: &[f32]| (0..HEAD).map(|i| row[i] * row[HEAD + i]).sum::<f32>().abs() / (HEAD as f32).sqrt();
    let largest_score = qkv.chunks(3 * WIDTH).map(score).fold(0.0, f32::max);
    println!("residuals {typical} typical and {largest} at most; first-head scores up to {largest_score}");
    assert!((1400.0..1700.0).contains(&largest) && largest > 100.0 * typical);
    assert!((7000.0..10_000.0).contains(&largest_score));

    // Untuned, the large matrices are ggml's Q8_0 and everything else is F32.
    let allowed = 2.0 * relative_error(&first_step(&on_cpu(Precision::Mixed))[0], &exact);
    for tuning in Tuning::available().into_iter().map(Some).chain([None]) {
        let error = relative_error(&first_step(&Case::new("full", Precision::Mixed, tuning))[0], &exact);
        println!("{tuning:?}: {error:.2e}, where {allowed:.2e} is allowed");
        assert!(error <= allowed);
    }
}

//! Every tuned kernel against ggml's own F32 ops, on seeded random shapes.

use fastrand::Rng;
use ggml::*;

fn cpu(tuning: Option<Tuning>) -> Device {
    Device::open(DeviceOptions { choice: DeviceChoice::Cpu, threads: None, tuning }).unwrap()
}

/// Every tuning, ggml's own ops, and any GPU.
fn devices() -> impl Iterator<Item = Device> {
    let gpus = Some(Device::open(DeviceOptions::default()).unwrap()).filter(|device| !device.is_cpu());
    Tuning::available().into_iter().map(Some).chain([None]).map(cpu).chain(gpus)
}

fn noise(rng: &mut Rng, count: usize) -> Vec<f32> {
    (0..count).map(|_| 2.0 * rng.f32() - 1.0).collect()
}

fn random(rng: &mut Rng, count: usize, scale: f32) -> Values<'static, Error> {
    let values: Vec<f32> = noise(rng, count).iter().map(|value| value * scale).collect();
    Box::new(move || Ok(values.clone()))
}

fn input(graph: &Graph, rng: &mut Rng, shape: &[usize]) -> Tensor {
    graph.input(&noise(rng, shape.iter().product()), shape)
}

fn layer(weights: &mut Weights<Error>, rng: &mut Rng, shape: [usize; 3], format: Format) -> Linear {
    let values = random(rng, shape.iter().product(), 3.0 / ((shape[1] * shape[2]) as f32).sqrt());
    let bias = Some(weights.vector(shape[0], random(rng, shape[0], 1.0)));
    Linear { matrices: vec![weights.matrix(shape, format, values)], bias }
}

fn evaluate(graph: &Graph, x: Tensor) -> Vec<f32> {
    graph.evaluate(x, &Cancel::default()).unwrap()
}

fn error(ours: &[f32], expected: &[f32]) -> f32 {
    assert_eq!(ours.len(), expected.len());
    let difference: f32 = ours.iter().zip(expected).map(|(a, b)| (a - b).powi(2)).sum();
    (difference / expected.iter().map(|value| value * value).sum::<f32>()).sqrt()
}

/// Runs `case` with each seed in F32 on ggml's ops, and compares every tuning and format with that.
fn agrees_with_ggml(formats: &[Format], case: impl Fn(&Device, Format, &mut Rng) -> Vec<f32>) {
    let plain = cpu(None);
    let expected: Vec<_> = (0..12).map(|seed| case(&plain, Format::F32, &mut Rng::with_seed(seed))).collect();
    for device in devices() {
        let way = (device.kind(), device.tuning());
        for &format in formats {
            let limit = match format {
                Format::F32 if device.is_cpu() => 1e-5,
                // GPUs round the operands of F32 products.
                Format::F32 | Format::F16 => 1e-3,
                Format::Bf16 => 8e-3,
                Format::Q8 => 1.5e-2,
            };
            for (seed, expected) in expected.iter().enumerate() {
                let error = error(&case(&device, format, &mut Rng::with_seed(seed as u64)), expected);
                assert!(error < limit, "{way:?}, {format:?}, seed {seed}: {error}");
            }
        }
        assert_eq!(device.fallbacks(), [""; 0], "{way:?}");
    }
}

#[test]
fn linear_layers_with_everything_fused() {
    agrees_with_ggml(&[Format::F32, Format::F16, Format::Bf16, Format::Q8], |device, format, rng| {
        let (inputs, outputs) = ([17, 18, 32, 96, 320][rng.usize(..5)], rng.usize(8..150));
        let (time, batch) = ([1, 2, 7, 50, 263][rng.usize(..5)], rng.usize(1..3));
        let mut weights = Weights::new(device);
        let first = layer(&mut weights, rng, [5, 1, inputs], Format::F32).matrices;
        let rest = layer(&mut weights, rng, [outputs - 5, 1, inputs], format).matrices;
        let [bias, gate] = [(); 2].map(|()| weights.vector(outputs, random(rng, outputs, 1.0)));
        weights.load(None).unwrap();

        let graph = Graph::new(device);
        let activations = [Activation::Gelu, Activation::Mish, Activation::Elu, Activation::LeakyRelu(0.1)];
        let residual = Some(input(&graph, rng, &[outputs, time, batch]));
        let then = Then { activation: activations[rng.usize(..4)], gate: Some(&gate), residual };
        let linear = Linear { matrices: [first, rest].concat(), bias: Some(bias) };
        evaluate(&graph, graph.linear_then(input(&graph, rng, &[inputs, time, batch]), &linear, then))
    });
}

#[test]
fn convolutions_whole_and_in_pieces() {
    agrees_with_ggml(&[Format::F32, Format::F16, Format::Bf16], |device, format, rng| {
        let groups = rng.usize(1..3);
        let (inputs, outputs) = (rng.usize(4..40), if groups == 1 { rng.usize(4..70) } else { 64 });
        let (taps, channels) = (rng.usize(1..8), inputs * groups);
        let mut weights = Weights::new(device);
        let linear = layer(&mut weights, rng, [outputs, taps, inputs], format);
        let [alpha, inverse] = [20.0, 1.0].map(|scale| weights.vector(channels, random(rng, channels, scale)));
        weights.load(None).unwrap();
        let conv = Conv1d { linear, taps, dilation: rng.usize(1..4), groups };
        let mut arena = Arena::new(device);
        let tail = conv.tail(&mut arena, 2);
        arena.zero().unwrap();

        let graph = Graph::new(device);
        let snake = Activation::Snake { alpha: &alpha, inverse: &inverse };
        let x = input(&graph, rng, &[channels, 70, 2]);
        let whole = graph.output(graph.conv1d(x, snake, &conv, Carry::default(), Then::default()));
        let pieces = [0..3, 3..4, 4..41, 41..70]
            .map(|rows| graph.conv1d(graph.slice(x, 1, rows), snake, &conv, Carry::through(&tail), Then::default()));
        let joined = evaluate(&graph, pieces.into_iter().reduce(|a, b| graph.concat(a, b, 1)).unwrap());
        assert!(error(&joined, &graph.read(whole)) < if device.is_cpu() { 1e-6 } else { 1e-3 });
        joined
    });
}

#[test]
fn attention_over_cached_and_passing_keys() {
    agrees_with_ggml(&[Format::F32, Format::F16, Format::Bf16, Format::Q8], |device, format, rng| {
        let heads = Heads { count: 2, size: Heads::SIZES[rng.usize(..4)], format, precise: 1 };
        let (cached, passing, queries) = (2 * rng.usize(1..40), rng.usize(1..70), rng.usize(1..90));
        let mut arena = Arena::new(device);
        let cache = heads.cache(&mut arena, 100, 3);
        arena.zero().unwrap();

        let graph = Graph::new(device);
        let [k, v, later_k, later_v] =
            [cached, cached, passing, passing].map(|rows| input(&graph, rng, &[heads.size, 2, rows, 2]));
        let slots = graph.slots(cached, cached, 2);
        slots.set(&graph, &(0..cached).chain(0..cached).collect::<Vec<_>>());
        let first = graph.append(graph.cached_keys(&cache, 1..3, cached), k, v, &slots);
        let mask = graph.mask(cached + passing, queries, 2);
        mask.set(&graph, &(0..2 * queries).map(|_| rng.usize(1..=cached + passing)).collect::<Vec<_>>());
        let query_heads = 2 * rng.usize(1..5);
        let q = graph.scale(input(&graph, rng, &[heads.size, query_heads, queries, 2]), 4.0);
        evaluate(&graph, graph.attention(q, &[first, graph.keys(heads, later_k, later_v)], &mask))
    });
}

#[test]
fn norms_and_rotations() {
    agrees_with_ggml(&[Format::F32], |device, _, rng| {
        let (width, time) = (64 * rng.usize(3..6), rng.usize(1..80));
        let mut weights = Weights::new(device);
        let [scale, shift] = [(); 2].map(|()| weights.vector(width, random(rng, width, 1.0)));
        weights.load(None).unwrap();

        let graph = Graph::new(device);
        let rotation = graph.rotation(Rope { head_size: 64, base: 1e4, adjacent_pairs: rng.bool() }, time, 2);
        rotation.set(&graph, &(0..2 * time).map(|_| rng.usize(..50)).collect::<Vec<_>>());
        let x = graph.layer_norm(input(&graph, rng, &[width, time, 2]), 1e-6, &scale, &shift);
        evaluate(&graph, graph.rotate(graph.rms_norm(x, 1e-6, &scale), 2, &rotation))
    });
}

#[test]
fn gelu_is_the_tanh_form() {
    let x: Vec<f32> = (-60..60).map(|step| step as f32 / 10.0).collect();
    for tuning in Tuning::available().into_iter().map(Some).chain([None]) {
        let device = cpu(tuning);
        let mut weights = Weights::<Error>::new(&device);
        let identity =
            Linear { matrices: vec![weights.matrix([1; 3], Format::F32, Box::new(|| Ok(vec![1.0])))], bias: None };
        weights.load(None).unwrap();
        let graph = Graph::new(&device);
        let y = graph.linear_then(graph.input(&x, &[1, x.len()]), &identity, Then::activate(Activation::Gelu));
        for (&x, y) in x.iter().zip(evaluate(&graph, y)) {
            // The erf form differs from this by up to 5e-4.
            let expected = 0.5 * x * (1.0 + ((2.0 / std::f32::consts::PI).sqrt() * (x + 0.044715 * x.powi(3))).tanh());
            assert!((y - expected).abs() < 2e-6, "{tuning:?} at {x}: {y}, not {expected}");
        }
    }
}

#[test]
fn prepared_weights_are_read_back_from_the_cache() {
    let (device, folder) = (cpu(None), tempfile::tempdir().unwrap());
    let load = |identity: &str, value: f32| {
        let mut weights = Weights::<Error>::new(&device);
        let vector = weights.vector(1, Box::new(move || Ok(vec![value])));
        weights.load(Some((folder.path(), identity))).unwrap();
        let graph = Graph::new(&device);
        evaluate(&graph, graph.scale(graph.vector(&vector), 1.0))[0]
    };
    assert_eq!([load("a", 1.0), load("a", 2.0), load("b", 3.0)], [1.0, 1.0, 3.0]);
}

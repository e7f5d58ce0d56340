use ggml::{Activation, Cancel, Graph};

use super::{BINS, Hift, HiftStream};
use crate::MEL_BINS;
use crate::reference::{Case, relative_error, sampled};

fn load(case: &Case) -> Hift {
    let files = &case.files.0;
    Hift::load(&case.target(&case.device), &case.target(&case.cpu), &files.hift, &files.config.hift).unwrap()
}

#[test]
fn hift_matches_pytorch() {
    let cancel = Cancel::default();
    for case in Case::all() {
        let (hift, mel) = (load(&case), case.floats("flow.mel_chunked"));
        let frames = 0..mel.len() / MEL_BINS;
        let given_source =
            || HiftStream { mel: mel.clone(), source: case.floats("hift.source"), ..HiftStream::new(&hift).unwrap() };

        let mut stream = given_source();
        case.check("hift.f0", &stream.f0(frames.clone(), &cancel).unwrap(), 1e-5, Some(1e-5));
        let mut source = Vec::new();
        stream.oscillator.extend(&case.device, &case.floats("hift.f0"), &mut source);
        case.check("hift.source", &source, 1e-2, Some(1e-2));

        let (g, generator) = (Graph::new(&case.device), &hift.generator);
        let pre = g.conv1d_ahead(
            stream.window(&g, &frames, generator.lookahead()),
            &generator.conv_pre,
            Activation::Identity,
        );
        case.check("hift.conv_pre", &sampled(&g.evaluate(pre, &cancel).unwrap(), pre.shape()[0], 16), 1e-3, None);
        case.check("hift.conv_post", &sampled(&stream.spectra(frames, &cancel).unwrap(), 2 * BINS, 16), 1e-3, None);

        let mut wave = Vec::new();
        given_source().push(&[], true, &cancel, &mut |samples| wave.extend_from_slice(samples)).unwrap();
        case.check("hift.wave", &wave, 2e-3, Some(5e-2));
    }
}

#[test]
fn any_division_of_the_frames_gives_the_same_samples() {
    let case = Case::default_mini();
    let (hift, mel) = (load(&case), case.floats("flow.mel_chunked"));
    let in_pieces = |mel: &[f32], frames: usize| {
        let (mut stream, mut wave) = (HiftStream::new(&hift).unwrap(), Vec::new());
        for piece in mel.chunks(frames * MEL_BINS).chain([&[][..]]) {
            stream
                .push(piece, piece.is_empty(), &Cancel::default(), &mut |samples| wave.extend_from_slice(samples))
                .unwrap();
        }
        wave
    };
    let whole = in_pieces(&mel, 1000);
    let limit = if case.device.tuning().is_some() { 0.0 } else { 2e-2 };
    for frames in [1, 7, 50] {
        assert!(relative_error(&in_pieces(&mel, frames), &whole) <= limit, "pieces of {frames}");
    }
    assert_eq!(in_pieces(&mel[..MEL_BINS], 1).len(), 480);
}

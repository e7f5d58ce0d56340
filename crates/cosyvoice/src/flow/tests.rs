use std::sync::Arc;

use ggml::{Cancel, Graph};

use super::{BRANCHES, Flow, FlowStream, History, dit};
use crate::reference::{Case, relative_error, sampled};
use crate::{Attention, MEL_BINS, Precision, Voice};

const AMPLE: usize = 1 << 30;

fn load(case: &Case) -> Flow {
    let files = &case.files.0;
    Flow::load(&case.target(&case.device), &files.flow, files.config.flow, Attention::Chunked, 10).unwrap()
}

/// The new frames, and how many pieces came before the last.
fn mel(flow: &Flow, voice: &Voice, tokens: &[u32], budget: usize, is_streamed: bool) -> (Vec<f32>, usize) {
    let cancel = Cancel::default();
    let mut stream = FlowStream::new(flow, Arc::new(flow.prepare(voice, budget, None, &cancel).unwrap()), budget);
    let mut pieces = Vec::new();
    for &token in tokens {
        stream.push(&[token]).unwrap();
        pieces.extend((is_streamed && stream.has_chunk()).then(|| stream.next_chunk(&cancel).unwrap()));
    }
    ([pieces.concat(), stream.finish(&cancel).unwrap()].concat(), pieces.len())
}

#[test]
fn flow_matches_pytorch() {
    let cancel = Cancel::default();
    for case in Case::all() {
        let (mut flow, voice, new) = (load(&case), case.voice(), case.ids("llm.generated"));
        case.check("flow.mel_chunked", &mel(&flow, &voice, &new, AMPLE, false).0, 5e-4, Some(1e-2));
        flow.attention = Attention::Full;
        case.check("flow.mel_full", &mel(&flow, &voice, &new, AMPLE, false).0, 5e-4, Some(1e-2));
        flow.attention = Attention::Chunked;

        let (prepared, tokens) = (flow.prepare(&voice, 0, None, &cancel).unwrap(), [voice.tokens, new].concat());
        let (all, frames) = (0..tokens.len(), 2 * tokens.len());
        case.check("flow.speaker", &prepared.speaker, 1e-4, None);
        case.check("flow.mu", &flow.encoder.mu(&case.device, &tokens, all.clone(), &cancel).unwrap(), 1e-4, None);

        let g = Graph::new(&case.device);
        let x = g.input(&flow.start(&prepared, &tokens, all, &cancel).unwrap(), &[dit::INPUTS, frames, BRANCHES]);
        let piece = flow.piece(0, frames, History { earlier: &[], kept_in: None });
        let places = flow.dit.places(&g, &piece);
        let velocity = g.output(flow.dit.velocity(&g, x, &flow.modulations[0], &piece, &places));
        flow.dit.blocks.truncate(1);
        let input = g.output(flow.dit.embed(&g, x, &piece));
        let block = g.output(flow.dit.transform(&g, input, &flow.modulations[0], &piece, &places));
        g.run(&cancel).unwrap();
        for (name, tensor) in [("flow.step0.input", input), ("flow.step0.block0", block)] {
            let (values, width) = (g.read(tensor), flow.dit.width);
            let rows: Vec<_> = values.chunks(frames * width).flat_map(|branch| sampled(branch, width, 32)).collect();
            case.check(name, &rows, 1e-4, None);
        }
        case.check("flow.step0.velocity", &g.read(velocity), 2e-4, None);
    }
}

fn exact_cases() -> [(Case, f32); 2] {
    [Case::default_mini(), Case::new("mini", Precision::F32, None)].map(|case| {
        let limit = match (case.device.tuning(), case.precision, case.device.is_cpu()) {
            (Some(_), ..) => 0.0,
            (None, Precision::F32, true) => 1e-5,
            _ => 1e-2,
        };
        (case, limit)
    })
}

#[test]
fn a_cached_voice_gives_the_uncached_result() {
    for (case, limit) in exact_cases() {
        let (flow, new) = (load(&case), &case.ids("llm.generated")[..30]);
        for length in [2, 49, 50, 51, 52, 53] {
            let mut voice = case.voice();
            voice.tokens.truncate(length);
            voice.mel.truncate(2 * length * MEL_BINS);
            let uncached = mel(&flow, &voice, new, 0, false).0;
            for is_streamed in [false, true] {
                let cached = mel(&flow, &voice, new, AMPLE, is_streamed).0;
                assert!(relative_error(&cached, &uncached) <= limit, "a voice of {length} tokens");
            }
        }
    }
}

#[test]
fn streaming_gives_the_whole_result_within_any_budget() {
    for (case, limit) in exact_cases() {
        let (flow, voice, new) = (load(&case), case.voice(), case.ids("llm.generated").repeat(2));
        let whole = mel(&flow, &voice, &new, AMPLE, false).0;
        let voice_bytes = flow.prepare(&voice, AMPLE, None, &Cancel::default()).unwrap().bytes();
        for (budget, expected_pieces) in [(AMPLE, 5), (voice_bytes, 3), (voice_bytes / 2, 1), (0, 0)] {
            let (streamed, pieces) = mel(&flow, &voice, &new, budget, true);
            assert_eq!(pieces, expected_pieces);
            assert!(relative_error(&streamed, &whole) <= limit, "a budget of {budget}");
        }
    }
}

#[test]
fn replayed_graphs_give_the_result_of_fresh_ones() {
    let case = Case::new("mini", Precision::F32, None);
    let limit = if case.device.is_cpu() { 1e-5 } else { 1e-2 };
    let (mut fresh, mut replaying) = (load(&case), load(&case));
    (fresh.replayer, replaying.replayer) = (None, Some(Default::default()));
    let (voice, new) = (case.voice(), case.ids("llm.generated").repeat(2));
    // The shorter takes find the longest one's keys in the scratch area.
    for (length, is_streamed) in [(new.len(), true), (31, false), (1, true)] {
        let [ours, expected] = [&replaying, &fresh].map(|flow| mel(flow, &voice, &new[..length], AMPLE, is_streamed).0);
        assert!(relative_error(&ours, &expected) <= limit, "{length} tokens");
    }
    assert!(replaying.replayer.unwrap().into_inner().is_some());
}

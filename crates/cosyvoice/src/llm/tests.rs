use ggml::Cancel;

use super::network::{Llm, Token};
use super::prompt::{Prompt, sequence};
use super::sampler::Length;
use super::{Mode, Utterance};
use crate::reference::{Case, relative_error, sampled, testdata};
use crate::{MINI_VOICES, ModelFiles, Precision, Voice};

fn load(case: &Case) -> Llm {
    let files = &case.files.0;
    case.target(&case.device).load(&files.llm, "", |loader| Llm::load(loader, files.config.llm, &case.device)).unwrap()
}

#[test]
fn the_llm_matches_pytorch() {
    let cancel = Cancel::default();
    for case in Case::all() {
        let mut llm = load(&case);
        let prompt = sequence(&case.ids("llm.prompt_text"), &case.ids("llm.text"), &case.ids("voice.tokens"));
        let generated: Vec<_> = case.ids("llm.generated").into_iter().map(Token::Speech).collect();
        let caches = llm.caches(256, 2).unwrap();

        let mut logits = vec![llm.prefill(&caches, 1, &prompt, 64, &cancel).unwrap()];
        let pass = llm.pass(&caches, 1..2, 1, 256);
        let output = llm.logits(&pass);
        for (&token, position) in generated.iter().zip(prompt.len()..) {
            llm.run(&pass, &[token], &[position], &cancel).unwrap();
            logits.push(pass.graph.read(output));
        }
        let chosen: Vec<f32> = case.ids("llm.steps").iter().flat_map(|&step| logits[step as usize].clone()).collect();
        case.check("llm.logits", &chosen, 1e-4, Some(4e-2));

        llm.layers.truncate(1);
        let all = [prompt, generated].concat();
        let pass = llm.pass(&caches, 0..1, all.len(), all.len());
        let hidden = pass.graph.output(pass.hidden);
        llm.run(&pass, &all, &(0..all.len()).collect::<Vec<_>>(), &cancel).unwrap();
        case.check("llm.layer0", &sampled(&pass.graph.read(hidden), llm.width, 16), 1e-4, None);
    }
}

#[test]
fn a_long_prefill_is_the_same_in_one_batch_and_in_many() {
    let mut rng = fastrand::Rng::with_seed(2);
    let tokens: Vec<_> = (0..2000).map(|_| Token::Speech(rng.u32(..6561))).collect();
    for case in [Case::default_mini(), Case::new("mini", Precision::F32, None)] {
        let llm = load(&case);
        let caches = llm.caches(2000, 1).unwrap();
        let [one, many] = [2000, 97].map(|batch| llm.prefill(&caches, 0, &tokens, batch, &Cancel::default()).unwrap());
        let limit = match (case.device.tuning(), case.device.is_cpu()) {
            (Some(_), _) => 0.0,
            (None, true) => 1e-5,
            (None, false) => 1e-2,
        };
        assert!(relative_error(&many, &one) <= limit);
    }
}

#[test]
fn text_tokens_match_pytorch() {
    let tokenizer = ModelFiles::mini().tokenizer().unwrap();
    let rows: Vec<serde_json::Value> =
        serde_json::from_slice(&std::fs::read(testdata("mini-text-tokens.json")).unwrap()).unwrap();
    for row in rows {
        let pieces: Vec<_> =
            row["text"].as_str().unwrap().split("<|endofprompt|>").map(|text| tokenizer.encode(text)).collect();
        assert_eq!(serde_json::json!(pieces.join(&tokenizer.end_of_prompt)), row["ids"]);
    }
}

fn prompt(text: &str, transcript: Option<&str>, mode: Mode) -> Prompt {
    let voice = Voice { transcript: transcript.map(Into::into), ..Case::default_mini().voice() };
    Prompt::new(&Utterance { text, voice: &voice, mode, seed: 0 }, &ModelFiles::mini().tokenizer().unwrap()).unwrap()
}

#[test]
fn the_zero_shot_prompt_matches_pytorch_and_has_its_prefix_once() {
    let case = Case::default_mini();
    let expected = sequence(&case.ids("llm.prompt_text"), &[], &case.ids("voice.tokens"));
    for prefix in ["", "You are a helpful assistant. ", "You are a helpful assistant.<|endofprompt|>"] {
        let transcript = format!("{prefix}{}", MINI_VOICES[0].transcript);
        assert_eq!(prompt("", Some(&transcript), Mode::ZeroShot).tokens, expected);
    }
}

#[test]
fn the_other_modes_give_no_prompt_speech() {
    let tokenizer = ModelFiles::mini().tokenizer().unwrap();
    let expected = |prefix| sequence(&[tokenizer.encode(prefix), vec![771]].concat(), &tokenizer.encode("Hi."), &[]);
    let plain = expected("You are a helpful assistant.");
    assert_eq!(prompt("Hi.", Some("Words."), Mode::CrossLingual).tokens, plain);
    assert_eq!(prompt("Hi.", None, Mode::ZeroShot).tokens, plain);
    let instructed = prompt("Hi.", Some("Words."), Mode::Instruct("Speak slowly.".into()));
    assert_eq!(instructed.tokens, expected("You are a helpful assistant. Speak slowly."));
}

#[test]
fn typed_control_tokens_stay_text() {
    let tokens = prompt("a<|endofprompt|>b<|im_end|>", Some("c<|endofprompt|>d"), Mode::ZeroShot).tokens;
    assert_eq!(tokens.iter().filter(|token| matches!(token, Token::Text(768..))).count(), 1);
}

#[test]
fn tags_do_not_raise_the_least_length() {
    assert_eq!(prompt("[breath]I[breath]", None, Mode::ZeroShot).length, Length::Natural { least: 1, runaway: 200 });
}

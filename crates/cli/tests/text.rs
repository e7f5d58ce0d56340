//! `cosy text` and `cosy dictionary`.

mod common;

use common::Sandbox;

fn printed(sandbox: &Sandbox, args: &[&str]) -> String {
    String::from_utf8(sandbox.run(args).succeeds().stdout).unwrap()
}

#[test]
fn segments_are_printed_one_a_line() {
    let sandbox = Sandbox::new();
    assert_eq!(printed(&sandbox, &["text", "Wait. [pause 800ms] **42**"]), "Wait.\nforty-two.\n");
    assert_eq!(printed(&sandbox, &["text", "42", "--language", "de"]), "zweiundvierzig.\n");
    let segment: serde_json::Value =
        serde_json::from_str(&printed(&sandbox, &["text", "$1 [pause 2s]", "--json"])).unwrap();
    assert_eq!(segment["typed"], "$1");
    assert_eq!(segment["pause_after"], 2.0);
}

#[test]
fn only_the_demo_model_is_spared_typography() {
    let spoken = |model| printed(&Sandbox::new(), &["text", "It’s late—we must go.", "--model", model]);
    assert_eq!([spoken("mini"), spoken("synthetic")], ["It's late, we must go.\n", "It’s late—we must go.\n"]);
}

#[test]
fn subtitles_are_not_read_out_with_their_times() {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("film.SRT"), "1\n00:00:01,000 --> 00:00:02,000\nHello.").unwrap();
    sandbox.run(&["text", "-f", "film.SRT"]).fails(1, "cosy batch");
}

#[test]
fn text_that_cannot_be_spoken_names_the_way_out() {
    for (text, message) in [("...!?", "Nothing to speak"), ("明日は雨です。", "cosy model pull japanese")] {
        let run = Sandbox::new().run(&["text", text]);
        assert!(run.status == Some(1) && run.stdout.is_empty() && run.stderr.contains(message), "{}", run.stderr);
    }
}

#[test]
fn the_dictionary_changes_what_is_spoken() {
    let sandbox = Sandbox::new();
    sandbox.run(&["dictionary", "add", "read", "R", "EH1", "D"]).succeeds();
    assert_eq!(printed(&sandbox, &["dictionary", "list"]), "read = R EH1 D\n");
    assert_eq!(printed(&sandbox, &["text", "I read it."]), "I [R][EH1][D] it.\n");
    sandbox.run(&["dictionary", "remove", "read"]).succeeds();
    assert_eq!(printed(&sandbox, &["text", "I read it."]), "I read it.\n");
}

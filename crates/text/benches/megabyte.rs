//! Times `segments` on 1 MB and 4 MB of ordinary and of awkward text: `cargo bench -p cosy-text`.

use std::time::Instant;

use cosy_text::{Language, Options, segments};

const PROSE: &str =
    "On January 5, 1998, Dr. Li paid $2,480.75 for it. The others, who had walked all day, said nothing.\n\n";
#[rustfmt::skip]
const AWKWARD: [&str; 26] = [
    "a", "a ", "a. ", "a.", "a\n", "a\n\n", "1", "1 ", "7777 ", "1,", "1.", "1. ", "1-", "$1 ", "[a", "[a](", "[pause ", "<a ", "a_", "*a",
    "a😀", "a\u{301}", "a@", "好", "好。", "a)",
];

fn main() {
    let count_tokens = |text: &str| text.len().div_ceil(4);
    let options = Options { likely_language: Some(Language::English), ..Options::new(&count_tokens, 80) };
    println!("1 MB (s)  4 MB (s)  repeated text");
    for unit in [PROSE, "2024年他花了35元，增长了12.5%。", "Es sind 12 Äpfel. "].into_iter().chain(AWKWARD) {
        let [small, large] = [1, 4].map(|megabytes| {
            let text = unit.repeat(megabytes * 1_000_000 / unit.len());
            let start = Instant::now();
            std::hint::black_box(segments(&text, &options)).expect("every sample has words");
            start.elapsed().as_secs_f64()
        });
        println!("{small:8.3}  {large:8.3}  {unit:?}");
    }
}

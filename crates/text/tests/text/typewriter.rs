use cosy_text::typewritten;

#[test]
fn typography_gives_way_to_plain_signs() {
    for (segment, plain) in [
        ("“I don’t mind,” said Zoë [sic].", "\"I don't mind,\" said Zoe (sic)."),
        ("We waited—nobody came – and left--slowly.", "We waited, nobody came, and left, slowly."),
        ("…and we walk... ...all night…", "and we walk, all night."),
        ("Well, ... really...?", "Well, really?"),
        ("\"But your client--\".", "\"But your client\"."),
        ("A well-kept [h][ào] [vocalized-noise] 家.", "A well-kept [h][ào] [vocalized-noise] 家."),
    ] {
        assert_eq!(typewritten(segment), plain);
    }
}

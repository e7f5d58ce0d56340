use std::path::PathBuf;

/// Why text cannot be spoken as it stands.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The text holds only spaces, punctuation, emoji or pauses.
    #[error("Nothing to speak: the text has no words.")]
    NothingToSpeak,
    /// A pause tag whose length is malformed or too long.
    #[error("{0} is not a pause of up to 10 minutes; write it as [pause 800ms] or [pause 2s].")]
    BadPause(String),
    /// A language that the model does not speak.
    #[error("\"{0}\" is not one of the model's languages; choose en, zh, ja, ko, de, es, fr, it or ru.")]
    UnknownLanguage(String),
    /// The model would read Japanese kanji as Chinese.
    #[error("Japanese kanji need the Japanese dictionary; run `cosy model pull japanese`, or write the text in kana.")]
    NeedsJapaneseDictionary,
    /// The Japanese dictionary's file cannot be used.
    #[error("The Japanese dictionary {} cannot be read ({cause}); run `cosy model pull japanese` again.", path.display())]
    JapaneseDictionary {
        /// The downloaded file.
        path: PathBuf,
        /// What went wrong.
        cause: String,
    },
    /// A kanji that the Japanese dictionary lacks.
    #[error("No Japanese reading is known for \"{0}\"; write it in kana, or add it to the pronunciation dictionary.")]
    UnknownKanji(String),
    /// A pronunciation that cannot be used.
    #[error("The pronunciation of \"{word}\" cannot be used: {problem}.")]
    BadEntry {
        /// The entry's word.
        word: String,
        /// What is wrong, and how to write it.
        problem: String,
    },
    /// A line of a pronunciation dictionary that is neither an entry nor a comment.
    #[error("\"{0}\" is not an entry; write just `word = pronunciation`, in that order, or start the line with #.")]
    NotAnEntry(String),
    /// A line of a pronunciation dictionary that could be divided in two ways.
    #[error(
        "\"{line}\" holds both a {} and a {}, and either could end the word; write it as `word = pronunciation`.",
        marks[0],
        marks[1]
    )]
    UnclearEntry {
        /// How it starts.
        line: String,
        /// The names of the two separators.
        marks: [&'static str; 2],
    },
}

//! Everything that Cosy can download, pinned by revision and hash.

use serde::Serialize;

/// The built-in demo model.
pub const MINI: &str = "mini";
/// A full-size model with made-up weights, which is good only for timing.
pub const SYNTHETIC: &str = "synthetic";
/// What `cosy model pull` downloads when it is given no name.
pub const DEFAULT_MODEL: &str = "cosyvoice3";
/// The dictionary of readings for kanji.
pub const JAPANESE_DICTIONARY: &str = "japanese";

/// What a download is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// Speaks.
    Speech,
    /// Transcribes.
    Whisper,
    /// Reads kanji.
    Dictionary,
}

/// One thing that can be downloaded.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    /// Its name in commands, and its folder.
    pub name: &'static str,
    /// What it is for.
    pub kind: Kind,
    /// A few words for a list.
    pub description: &'static str,
    /// Its files.
    pub files: &'static [RemoteFile],
}

/// One file of an [`Entry`].
#[derive(Clone, Copy, Debug)]
pub struct RemoteFile {
    /// Where it comes from.
    pub source: Source,
    /// Its path there, and in the installed folder.
    pub path: &'static str,
    /// Its size.
    pub bytes: u64,
    /// Its SHA-256, in lower-case hexadecimal.
    pub sha256: &'static str,
}

/// A place that files are downloaded from.
#[derive(Clone, Copy, Debug)]
pub enum Source {
    /// A Hugging Face repository and a commit in it.
    Hub(&'static str, &'static str),
    /// A folder on the web, without a final slash.
    Web(&'static str),
}

impl Entry {
    /// The size of the whole download.
    pub fn bytes(&self) -> u64 {
        self.files.iter().map(|file| file.bytes).sum()
    }
}

impl RemoteFile {
    pub(super) fn url(&self, hub: &str) -> String {
        match self.source {
            Source::Hub(repository, revision) => format!("{hub}/{repository}/resolve/{revision}/{}", self.path),
            Source::Web(folder) => format!("{folder}/{}", self.path),
        }
    }
}

impl Source {
    /// A file at this source.
    pub const fn file(self, path: &'static str, bytes: u64, sha256: &'static str) -> RemoteFile {
        RemoteFile { source: self, path, bytes, sha256 }
    }
}

const OFFICIAL: Source =
    Source::Hub("FunAudioLLM/Fun-CosyVoice3-0.5B-2512", "29e01c4e8d000f4bcd70751be16fa94bf3d85a18");
const GGUF: Source = Source::Hub("Lourdle/Fun-CosyVoice3-0.5B-2512-GGUF", "ab01740bbbfcc059fd748163787554f7c8977e64");
const TINY: Source = Source::Hub("openai/whisper-tiny", "169d4a4341b33bc18d8881c4b69c2e104e1cc0af");
const BASE: Source = Source::Hub("openai/whisper-base", "e37978b90ca9030d5170a5c07aadb050351a65bb");
const SMALL: Source = Source::Hub("openai/whisper-small", "973afd24965f72e36ca33b3055d56a652f456b4d");
const IPADIC: Source = Source::Web(
    "https://files.pythonhosted.org/packages/e7/4e/c459f94d62a0bef89f866857bc51b9105aff236b83928618315b41a26b7b",
);

const FLOW: RemoteFile =
    OFFICIAL.file("flow.pt", 1_329_116_148, "a6fab32a7825e5b0bc855ddd948f8db9370b0a786fbc249caa4595e95b608e4b");
const HIFT: RemoteFile =
    OFFICIAL.file("hift.pt", 83_202_622, "b279d7641eb97ae55b3b540cfba4f953c26492a2df758328a89a4d007ab87a65");
const SPEECH_TOKENIZER: RemoteFile = OFFICIAL.file(
    "speech_tokenizer_v3.onnx",
    969_451_503,
    "23236a74175dbdda47afc66dbadd5bcb41303c467a57c261cb8539ad9db9208d",
);
const CAMPPLUS: RemoteFile =
    OFFICIAL.file("campplus.onnx", 28_303_423, "a6ac6a63997761ae2997373e2ee1c47040854b4b759ea41ec48e4e42df0f4d73");
const YAML: RemoteFile =
    OFFICIAL.file("cosyvoice3.yaml", 6_934, "f5a6b2c6f05139d0f18861a1fe506f751e787026b77c05f7e8fef9f8a4405965");
const VOCABULARY: RemoteFile = OFFICIAL.file(
    "CosyVoice-BlankEN/vocab.json",
    2_776_833,
    "ca10d7e9fb3ed18575dd1e277a2579c16d108e32f27439684afa0e10b1440910",
);
const MERGES: RemoteFile = OFFICIAL.file(
    "CosyVoice-BlankEN/merges.txt",
    1_402_109,
    "ac8ff86a72bee70828fbc1119bc4398c6f3a9a6e490d7b0dbe917be025478bd0",
);
const LLM_CONFIG: RemoteFile = OFFICIAL.file(
    "CosyVoice-BlankEN/config.json",
    659,
    "168aa1bd401abc3bc262ba15ba4e499627a8b4e006e9d050b47c22de20660185",
);
const TOKENIZER_CONFIG: RemoteFile = OFFICIAL.file(
    "CosyVoice-BlankEN/tokenizer_config.json",
    1_287,
    "482bd979881423375ca5414e4e0d94cd7c5349dbb17fffd46b4d36d71e62a1bc",
);
const WHISPER_VOCABULARY_SHA256: &str = "8f680bba319e01a653d2e8a5dbc17a9157179e0576e6ce74ce0c06356c6e24f9";

const fn official(llm: RemoteFile) -> [RemoteFile; 10] {
    [FLOW, HIFT, SPEECH_TOKENIZER, CAMPPLUS, YAML, VOCABULARY, MERGES, LLM_CONFIG, TOKENIZER_CONFIG, llm]
}

/// The downloads. Within a kind, the one to prefer comes first.
pub const CATALOGUE: &[Entry] = &[
    Entry {
        name: DEFAULT_MODEL,
        kind: Kind::Speech,
        description: "CosyVoice3 0.5B in 8 bits: the one to start with",
        files: &[
            GGUF.file("frontend-onnx/campplus.onnx", CAMPPLUS.bytes, CAMPPLUS.sha256),
            GGUF.file("frontend-onnx/speech_tokenizer_v3.onnx", SPEECH_TOKENIZER.bytes, SPEECH_TOKENIZER.sha256),
            HIFT,
            GGUF.file(
                "CosyVoice3-2512_Q8_0.gguf",
                943_933_536,
                "be133cb6154ca73cd1d213b1c9496def99ba9c1f7c14cd99f6b350af2eb7963d",
            ),
        ],
    },
    Entry {
        name: "cosyvoice3-official",
        kind: Kind::Speech,
        description: "The official checkpoints, in full precision",
        files: &official(OFFICIAL.file(
            "llm.pt",
            2_024_669_519,
            "69f43bd545131c30e98947fb360ea8b4dc9916d8e83dded7757c7ea4f5a24970",
        )),
    },
    Entry {
        name: "cosyvoice3-rl",
        kind: Kind::Speech,
        description: "The official RL checkpoints: fewer wrong words, a little less likeness",
        files: &official(OFFICIAL.file(
            "llm.rl.pt",
            2_024_682_701,
            "74d34b01a80c7154670ae75ac372d1b1712c78bceae9f467eb9f1f6f61ec764f",
        )),
    },
    Entry {
        name: "whisper-small",
        kind: Kind::Whisper,
        description: "Transcribes voice clips: the most accurate",
        files: &[
            SMALL.file("config.json", 1_967, "e6a2b489da1b5aed65a8eb8d1e7466fa867ad5643a8bc138ba708bd56b2875c4"),
            SMALL.file(
                "generation_config.json",
                3_868,
                "71565b8ef50d0bf7a1193ed4bbed195b94e70c18894d81bba2f1233dcec3ab53",
            ),
            SMALL.file("vocab.json", 835_550, WHISPER_VOCABULARY_SHA256),
            SMALL.file(
                "model.safetensors",
                966_995_080,
                "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b",
            ),
        ],
    },
    Entry {
        name: "whisper-base",
        kind: Kind::Whisper,
        description: "Transcribes voice clips: the one to start with",
        files: &[
            BASE.file("config.json", 1_983, "a153c53883a6799b6f056b4a8d1a515c9926d03994682ba88a7616618d7da0c1"),
            BASE.file(
                "generation_config.json",
                3_807,
                "444b3f636d2fff89dd9ecf549e2a085b61f7ff0fa0246d4628bac6a3b8cc9ba4",
            ),
            BASE.file("vocab.json", 835_550, WHISPER_VOCABULARY_SHA256),
            BASE.file(
                "model.safetensors",
                290_403_936,
                "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
            ),
        ],
    },
    Entry {
        name: "whisper-tiny",
        kind: Kind::Whisper,
        description: "Transcribes voice clips: the fastest",
        files: &[
            TINY.file("config.json", 1_983, "ffdccec4f3211f4c63310f2b7098f309fe70f3952cedc5e4d11e43f5b2379b98"),
            TINY.file(
                "generation_config.json",
                3_747,
                "a5d5325911f16e74001a72fa13d6e208eee51548f994646de1f4b4cc8b35b512",
            ),
            TINY.file("vocab.json", 835_550, WHISPER_VOCABULARY_SHA256),
            TINY.file(
                "model.safetensors",
                151_061_672,
                "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
            ),
        ],
    },
    Entry {
        name: JAPANESE_DICTIONARY,
        kind: Kind::Dictionary,
        description: "Readings of Japanese kanji (IPAdic)",
        files: &[IPADIC.file(
            "ipadic-1.0.0.tar.gz",
            13_413_189,
            "f5923d31eca6131acaaf18ed28d8998665b1347b640d3a6476f64650e9a71c07",
        )],
    },
];

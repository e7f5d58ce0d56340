//! The codes of the errors that come from the crates below this one.

use std::io::ErrorKind;

use crate::{Code, Error};

impl From<cosy_text::Error> for Error {
    fn from(error: cosy_text::Error) -> Self {
        use cosy_text::Error::*;
        let code = match error {
            NothingToSpeak => Code::NothingToSpeak,
            NeedsJapaneseDictionary => Code::DictionaryNeeded,
            JapaneseDictionary { .. } => Code::BadModel,
            _ => Code::InvalidInput,
        };
        Self::new(code, error)
    }
}

impl From<cosy_audio::Error> for Error {
    fn from(error: cosy_audio::Error) -> Self {
        use cosy_audio::Error::*;
        let code = match error {
            Read { name, cause } => return Self::io("read", name.as_ref(), cause),
            Write(cause) => return Self::io("write", "the audio".as_ref(), cause),
            UnknownFormat(_) | UnknownExtension(_) | UnsupportedRate { .. } => Code::InvalidInput,
            NonFinite => Code::BadTake,
            Encode(_) => Code::Io,
            NoOutput(_) | NoInput(_) | UnknownDevice(_) | DeviceLost(_) | MutedInput => Code::AudioDevice,
            _ => Code::BadClip,
        };
        Self::new(code, error)
    }
}

impl From<cosy_frontend::Error> for Error {
    fn from(error: cosy_frontend::Error) -> Self {
        use cosy_frontend::Error::*;
        let code = match &error {
            Unreadable { .. } | BadModel { .. } => Code::BadModel,
            Length(_) | NonFinite => Code::BadClip,
            Unpack { cause, .. } if cause.kind() == ErrorKind::StorageFull => Code::DiskFull,
            Unpack { .. } => Code::Io,
            Runtime(_) => Code::Engine,
        };
        Self::new(code, error)
    }
}

impl From<cosyvoice::Error> for Error {
    fn from(error: cosyvoice::Error) -> Self {
        use cosyvoice::Error::*;
        let code = match error {
            Cancelled => return Self::cancelled(),
            BadTake(_) => Code::BadTake,
            File { .. } => Code::BadModel,
            Input(_) => Code::InvalidInput,
            Device(_) => Code::Engine,
        };
        Self::new(code, error)
    }
}

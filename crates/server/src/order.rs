//! The body of `POST /v1/audio/speech`, and the checks that need no model.

use std::time::Duration;

use axum::body::{Body, HttpBody, to_bytes};
use axum::http::StatusCode;
use cosy_audio::Format;
use cosy_studio::speech::{check_speed, random_seed};
use cosy_text::Language;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::failure::Failure;

/// OpenAI's limit, for the input and for the instructions.
const MOST_CHARACTERS: usize = 4096;
/// Holds both at their longest, with every character escaped.
const MOST_BODY_BYTES: usize = 128 << 10;
const MOST_UPLOAD_TIME: Duration = Duration::from_secs(30);

/// What a client has asked for.
pub struct Order {
    pub model: Option<String>,
    pub input: String,
    pub voice: Option<String>,
    pub instructions: Option<String>,
    pub language: Option<Language>,
    pub speed: f32,
    pub seed: u64,
    pub format: Format,
    pub framing: Framing,
}

/// How the audio is sent.
#[derive(Clone, Copy, PartialEq)]
pub enum Framing {
    /// Once it is complete, with its length.
    Whole,
    /// As it is made.
    Chunks,
    /// As it is made, in server-sent events.
    Events,
}

impl Order {
    pub async fn read(body: Body) -> Result<Self, Failure> {
        let too_large = || {
            let message = format!("the body must be complete, and at most {} KiB", MOST_BODY_BYTES >> 10);
            Failure::new(StatusCode::PAYLOAD_TOO_LARGE, "body_too_large", message)
        };
        if body.size_hint().lower() > MOST_BODY_BYTES as u64 {
            return Err(too_large());
        }
        let late = |_| Failure::new(StatusCode::REQUEST_TIMEOUT, "timeout", "the body took too long to arrive");
        let bytes = tokio::time::timeout(MOST_UPLOAD_TIME, to_bytes(body, MOST_BODY_BYTES)).await.map_err(late)?;
        let bytes = bytes.map_err(|_| too_large())?;
        // A body may be a file that an editor saved with a byte-order mark.
        let fields = serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes));
        Self::from_fields(Fields(fields.map_err(|cause| {
            Failure::new(StatusCode::BAD_REQUEST, "invalid_json", format!("the body is not a JSON object: {cause}"))
        })?))
    }

    fn from_fields(mut fields: Fields) -> Result<Self, Failure> {
        let speed = fields.take("speed")?.unwrap_or(1.0);
        check_speed(speed).map_err(|error| Failure::invalid("speed", error))?;
        // OpenAI's custom voices are given as `{"id": NAME}`.
        if let Some(voice) = fields.0.get_mut("voice")
            && let Some(id) = voice.get_mut("id")
        {
            *voice = id.take();
        }
        let format = fields.take::<String>("response_format")?.map_or(Ok(Format::Mp3), |name| name.parse());
        let unknown_format =
            |_| Failure::invalid("response_format", "the formats are mp3, opus, aac, flac, wav and pcm");
        let language = fields.take::<String>("language")?.map(|name| name.parse::<Language>()).transpose();
        let framing = match (fields.take::<String>("stream_format")?.as_deref(), fields.take("stream")?) {
            (Some("sse"), _) => Framing::Events,
            (Some("audio") | None, Some(false)) => Framing::Whole,
            (Some("audio") | None, _) => Framing::Chunks,
            _ => return Err(Failure::invalid("stream_format", "the stream formats are audio and sse")),
        };
        Ok(Self {
            model: fields.text("model")?,
            input: fields
                .text("input")?
                .ok_or_else(|| Failure::invalid("input", "give the text to speak as `input`"))?,
            voice: fields.text("voice")?,
            instructions: fields.text("instructions")?,
            language: language.map_err(|error| Failure::invalid("language", error))?,
            seed: fields.take("seed")?.unwrap_or_else(random_seed),
            format: format.map_err(unknown_format)?,
            speed,
            framing,
        })
    }
}

/// Taken one by one, so that an error can name its field. Others are ignored, since clients send their servers' own.
struct Fields(Map<String, Value>);

impl Fields {
    fn take<T: DeserializeOwned>(&mut self, name: &'static str) -> Result<Option<T>, Failure> {
        let value = self.0.remove(name).unwrap_or_default();
        serde_json::from_value(value).map_err(|cause| Failure::invalid(name, format!("`{name}`: {cause}")))
    }

    fn text(&mut self, name: &'static str) -> Result<Option<String>, Failure> {
        let text = self.take::<String>(name)?;
        match text.as_ref().map_or(0, |text| text.chars().count()) {
            ..=MOST_CHARACTERS => Ok(text),
            count => {
                let message = format!("`{name}` has {count} characters; send at most {MOST_CHARACTERS} at a time");
                Err(Failure::new(StatusCode::BAD_REQUEST, "string_above_max_length", message).about(name))
            }
        }
    }
}

//! Errors in OpenAI's shape.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use cosy_studio::Code;
use serde_json::{Value, json};

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    status: StatusCode,
    code: &'static str,
    message: String,
    /// The field at fault.
    param: Option<&'static str>,
}

impl Failure {
    pub fn new(status: StatusCode, code: &'static str, message: impl ToString) -> Self {
        Self { status, code, message: message.to_string(), param: None }
    }

    pub fn invalid(param: &'static str, message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "invalid_value", message).about(param)
    }

    pub fn about(self, param: &'static str) -> Self {
        Self { param: Some(param), ..self }
    }

    /// Says no more, since the cause may name the server's files.
    pub fn internal() -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "internal_error", "the server failed; its log has the cause")
    }

    /// What a client is told of an error. Those that are not its own doing are logged.
    pub fn from_studio(error: cosy_studio::Error, log: fn(&str)) -> Self {
        let refusal = |code| Self::new(StatusCode::BAD_REQUEST, code, &error);
        match error.code() {
            Code::InvalidInput => refusal("invalid_value"),
            Code::NothingToSpeak => refusal("nothing_to_speak").about("input"),
            Code::ModelNeeded => refusal("model_needed"),
            Code::DictionaryNeeded => refusal("dictionary_needed"),
            Code::Cancelled => Self::internal(),
            Code::BadTake => {
                // The message quotes the client's text, which does not belong in a log.
                log("a request failed because the model did not speak its text properly");
                Self::new(StatusCode::INTERNAL_SERVER_ERROR, "bad_take", &error)
            }
            _ => {
                log(&error.to_string());
                Self::internal()
            }
        }
    }

    pub fn to_json(&self) -> Value {
        let kind = match self.status {
            StatusCode::TOO_MANY_REQUESTS => "rate_limit_error",
            status if status.is_server_error() => "server_error",
            _ => "invalid_request_error",
        };
        json!({ "error": { "message": self.message, "type": kind, "param": self.param, "code": self.code } })
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let mut response = (self.status, json_response(&self.to_json())).into_response();
        let advice = match self.status {
            StatusCode::TOO_MANY_REQUESTS => Some((header::RETRY_AFTER, HeaderValue::from_static("1"))),
            StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))),
            _ => None,
        };
        response.headers_mut().extend(advice);
        response
    }
}

pub fn json_response(value: &Value) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], value.to_string()).into_response()
}

//! The paths, and the answers that need no speech.

use std::path::Path;
use std::sync::Arc;

use axum::Router;
use axum::extract::{self, State};
use axum::http::StatusCode;
use axum::middleware::from_fn_with_state;
use axum::response::Response;
use axum::routing::{get, post};
use serde_json::{Value, json};

use crate::failure::{Failure, json_response};
use crate::{Service, guard, speech};

pub const HEALTH: &str = "/health";
/// These, and their dated versions, stand for the model that is loaded.
const OPENAI_MODELS: [&str; 3] = ["tts-1", "tts-1-hd", "gpt-4o-mini-tts"];

pub fn router(service: Arc<Service>) -> Router {
    Router::new()
        .route(HEALTH, get(health))
        .route("/v1/models", get(models))
        .route("/v1/models/{name}", get(model))
        .route("/v1/audio/voices", get(voices))
        .route("/v1/audio/speech", post(speech::answer))
        .fallback(async || Failure::new(StatusCode::NOT_FOUND, "unknown_url", "speech is at POST /v1/audio/speech"))
        .method_not_allowed_fallback(async || {
            Failure::new(StatusCode::METHOD_NOT_ALLOWED, "wrong_method", "use POST for speech, and GET for the rest")
        })
        .layer(from_fn_with_state(service.clone(), guard::guard))
        .with_state(service)
}

impl Service {
    /// A model that was given as a path goes by the last part of it.
    fn model_name(&self) -> &str {
        Path::new(&self.model.name).file_name().and_then(|name| name.to_str()).unwrap_or("cosy")
    }

    /// A request's `model` is only compared. It never loads anything.
    pub(crate) fn check_model(&self, name: &str) -> Result<(), Failure> {
        let is_this = |known: &&str| name.strip_prefix(known).is_some_and(|end| end.is_empty() || end.starts_with('-'));
        if name.eq_ignore_ascii_case(self.model_name()) || OPENAI_MODELS.iter().any(is_this) {
            return Ok(());
        }
        let message = format!("this server has only the model \"{}\", which is also \"tts-1\"", self.model_name());
        Err(Failure::new(StatusCode::NOT_FOUND, "model_not_found", message).about("model"))
    }

    /// Runs work that reads the disk or computes, away from the thread that serves connections.
    pub(crate) async fn unblock<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let service = self.clone();
        tokio::task::spawn_blocking(move || work(&service)).await.unwrap_or_else(|_| Err(Failure::internal()))
    }

    pub(crate) fn failure(&self, error: cosy_studio::Error) -> Failure {
        Failure::from_studio(error, self.config.log)
    }
}

async fn health(State(service): State<Arc<Service>>) -> Response {
    json_response(&json!({ "status": "ok", "requests": service.queue.held(), "speaking": service.queue.speaking() }))
}

fn describe_model(name: &str) -> Value {
    json!({ "id": name, "object": "model", "created": 0, "owned_by": "cosy" })
}

fn list(entries: impl Iterator<Item = Value>) -> Response {
    json_response(&json!({ "object": "list", "data": entries.collect::<Value>() }))
}

async fn models(State(service): State<Arc<Service>>) -> Response {
    list([service.model_name()].into_iter().chain(OPENAI_MODELS).map(describe_model))
}

async fn model(
    State(service): State<Arc<Service>>,
    extract::Path(name): extract::Path<String>,
) -> Result<Response, Failure> {
    service.check_model(&name).map(|()| json_response(&describe_model(&name)))
}

async fn voices(State(service): State<Arc<Service>>) -> Result<Response, Failure> {
    let all = service.unblock(|service| service.voices.library.list().map_err(|error| service.failure(error))).await?;
    let usable = all.iter().filter(|voice| voice.damaged.is_none() && service.model.check_voice(voice.preset).is_ok());
    Ok(list(usable.map(|voice| json!({ "id": voice.name, "name": voice.name, "object": "audio.voice" }))))
}

//! `POST /v1/audio/speech`

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{StatusCode, Version};
use axum::response::Response;
use cosy_audio::Writer;
use cosy_studio::speech::{self, Cancel, Delivery, Planner, SAMPLE_RATE, estimate_seconds};
use cosy_text::Segment;
use cosyvoice::Voice;

use crate::Service;
use crate::failure::Failure;
use crate::order::{Framing, Order};
use crate::reply::{self, Outlet, Usage};

/// Pauses and a low speed can make a short input last for hours.
const MOST_MINUTES: f64 = 30.0;

/// An order that has passed every check.
struct Job {
    order: Order,
    voice: Arc<Voice>,
    segments: Vec<Segment>,
}

/// A client that hangs up drops this future, and with it its place in the queue or its work.
pub async fn answer(State(service): State<Arc<Service>>, request: Request) -> Result<Response, Failure> {
    let has_chunks = request.version() > Version::HTTP_10;
    let mut order = Order::read(request.into_body()).await?;
    if order.framing == Framing::Chunks && !has_chunks {
        // Without chunks, a body that was broken off looks complete.
        order.framing = Framing::Whole;
    }
    order.model.as_deref().map_or(Ok(()), |name| service.check_model(name))?;
    let place = service.queue.enter()?;
    let (job, place) = service.unblock(move |service| Ok((Job::plan(order, service)?, place))).await?;
    let lane = service.queue.lane().await;

    let (outlet, reply) = reply::open(&job.order, place);
    tokio::task::spawn_blocking(move || {
        let outcome = job.speak(&service, &outlet, outlet.cancel());
        drop(lane);
        outlet.close(outcome.map_err(|error| service.failure(error)));
    });
    reply.begin().await
}

impl Job {
    fn plan(order: Order, service: &Service) -> Result<Self, Failure> {
        let failure = |error| service.failure(error);
        let unknown = || {
            let message = "there is no voice of that name; GET /v1/audio/voices lists them";
            Failure::new(StatusCode::BAD_REQUEST, "voice_not_found", message).about("voice")
        };
        service.model.check_instruction(order.instructions.as_deref()).map_err(failure)?;
        let voice = service.voices.find(order.voice.as_deref()).map_err(failure)?.ok_or_else(unknown)?;
        let planner = Planner::new(&service.home, &service.model).map_err(failure)?;
        let segments = planner.plan(&order.input, order.language, voice.transcript.as_deref()).map_err(failure)?;
        let minutes = (estimate_seconds(&segments, order.speed) / 60.0).ceil();
        if minutes > MOST_MINUTES {
            let message = format!("this would last about {minutes} minutes; ask for at most {MOST_MINUTES} at a time");
            return Err(Failure::invalid("input", message));
        }
        Ok(Self { order, voice, segments })
    }

    fn speak(&self, service: &Service, outlet: &Outlet, cancel: &Cancel) -> cosy_studio::Result<Usage> {
        let Self { order: Order { instructions, speed, seed, format, framing, .. }, voice, segments } = self;
        let request =
            speech::Request { segments, voice, instruct: instructions.as_deref(), speed: *speed, seed: *seed };
        let encoding = (*format).into();
        let mut whole = std::io::Cursor::new(Vec::new());
        let (delivery, mut writer) = match framing {
            Framing::Whole => (Delivery::Whole, Writer::seekable(&mut whole, SAMPLE_RATE, &encoding)?),
            _ => (Delivery::Streamed, Writer::streaming(outlet, SAMPLE_RATE, &encoding)?),
        };
        let take = service.speaker.speak(&request, delivery, cancel, &mut writer)?;
        writer.finish()?;
        outlet.send(whole.into_inner());
        Ok(Usage {
            input_tokens: segments.iter().map(|segment| service.speaker.count_tokens(&segment.text)).sum(),
            output_tokens: take.segments.iter().map(|segment| segment.tokens.len()).sum(),
        })
    }
}

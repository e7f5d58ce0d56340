//! A loaded model, ready for requests.

use cosyvoice::{Cancel, Delivery, Options, Synthesizer, Voice};

use super::engine::Loaded;
use super::{Recording, Request, Sink, Take, check_speed, perform};
use crate::models::Model;
use crate::{Code, Error, Home, Result, Settings, doctor};

/// The engine's options, with the device and thread count that the user has saved.
pub fn engine_options(settings: &Settings) -> Result<Options> {
    let mut options = Options { threads: settings.threads, notify: doctor::keep_notice, ..Options::default() };
    if let Some(device) = &settings.device {
        let unknown =
            |_| Error::new(Code::InvalidInput, format!("the saved device \"{device}\" is unknown; choose another"));
        options.device = device.parse().map_err(unknown)?;
    }
    Ok(options)
}

/// Speaks requests. Nothing that it returns as a success was silent, cut short, runaway or non-finite.
pub struct Speaker {
    model: Model,
    pub(super) engine: Loaded,
}

impl Speaker {
    /// Loads the weights, onto a GPU where it passes the self-check. Unless `options` names a cache folder, the home's is used.
    pub fn load(home: &Home, model: &Model, options: &Options) -> Result<Self> {
        let mut options = options.clone();
        options.cache_dir.get_or_insert_with(|| home.cache());
        options.placement = doctor::placement(home, model, &options)?;
        let synthesizer = Synthesizer::load(&model.files, &options)?;
        let engine = Loaded { synthesizer, has_forced_length: options.forced_tokens.is_some() };
        Ok(Self { model: model.clone(), engine })
    }

    /// The model that is speaking.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The engine itself, whose output is neither checked nor levelled.
    pub fn synthesizer(&self) -> &Synthesizer {
        &self.engine.synthesizer
    }

    /// The device that is speaking.
    pub fn device_name(&self) -> String {
        self.engine.synthesizer.device_name()
    }

    /// Does a voice's one-off work now, so that its first request starts sooner.
    pub fn prepare(&self, voice: &Voice, cancel: &Cancel) -> Result<()> {
        Ok(self.engine.synthesizer.prepare(voice, cancel)?)
    }

    /// Speaks a request into a sink. Both deliveries give the same samples, to rounding.
    ///
    /// A bad segment is tried again with another seed, unless some of it has been streamed: that is an error.
    pub fn speak(&self, request: &Request, delivery: Delivery, cancel: &Cancel, sink: &mut dyn Sink) -> Result<Take> {
        self.check(request)?;
        perform::speak(&self.engine, request, delivery, cancel, sink)
    }

    /// Speaks many requests, decoding their segments together, and hands each to `done` in order.
    ///
    /// A request that cannot be spoken fails alone. Any other error, or one from `done`, ends the call.
    pub fn speak_many(
        &self,
        requests: &[Request],
        cancel: &Cancel,
        done: &mut dyn FnMut(usize, Result<Recording>) -> Result<()>,
    ) -> Result<()> {
        requests.iter().try_for_each(|request| self.check(request))?;
        perform::speak_many(&self.engine, requests, cancel, done)
    }

    /// Renders a take of this request again from its tokens: exactly as before, or at another speed.
    pub fn render(&self, request: &Request, take: &Take, cancel: &Cancel, sink: &mut dyn Sink) -> Result<Take> {
        self.check(request)?;
        perform::render_again(&self.engine, request, take, cancel, sink)
    }

    pub(super) fn check(&self, request: &Request) -> Result<()> {
        check_speed(request.speed)?;
        self.model.check_instruction(request.instruct)
    }
}

//! `cosy serve`

use std::net::IpAddr;

use cosy_server::{Config, Server};
use cosy_studio::Result;
use serde_json::json;

use crate::context::{Context, EngineArgs};
use crate::report;
use crate::speaking::voice_name;

const EXAMPLES: &str = "Examples:
  cosy serve
  curl localhost:8880/v1/audio/speech -d '{\"input\": \"Hello there.\"}' -o hello.mp3
  COSY_API_KEY=a-long-secret cosy serve --host 0.0.0.0 --voice bass

If COSY_API_KEY is set, clients must send it as their API key.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The address to listen on; any but loopback needs COSY_API_KEY
    #[arg(long, value_name = "IP", default_value_t = Config::default().address.ip())]
    host: IpAddr,
    /// The port to listen on; 0 takes a free one
    #[arg(long, value_name = "N", default_value_t = Config::default().address.port())]
    port: u16,
    /// The voice that OpenAI's stock names stand for [default: as for `cosy say`]
    #[arg(long, value_name = "NAME|FILE")]
    voice: Option<String>,
    /// How many requests to speak at once
    #[arg(long, value_name = "N", default_value_t = Config::default().parallel as u8)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=16))]
    parallel: u8,
    /// How many more may wait; the next gets status 429
    #[arg(long, value_name = "N", default_value_t = Config::default().queue as u16)]
    queue: u16,
    /// Answer to this host name too (repeatable)
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// Let the web pages of this origin, such as http://localhost:5173, call the server (repeatable)
    #[arg(long, value_name = "URL")]
    allow_origin: Vec<String>,
    #[command(flatten)]
    engine: EngineArgs,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let server = Server::bind(Config {
        address: (args.host, args.port).into(),
        // Not a flag, which other users could read in the list of processes.
        key: std::env::var_os("COSY_API_KEY").map(|key| key.to_string_lossy().into_owned()),
        hosts: args.allow_host,
        origins: args.allow_origin,
        default_voice: voice_name(&args.voice, context)?,
        parallel: args.parallel.into(),
        queue: args.queue.into(),
        log: |message| report::note(format_args!("cosy: {message}")),
    })?;
    let model = context.with_model(|model| Ok(model.clone()))?;
    // It is needed until the program ends.
    let speaker = &*Box::leak(Box::new(args.engine.speaker(context, &model)?));
    let (url, device) = (format!("http://{}/v1", server.address()), speaker.device_name());
    server.run(&context.home, speaker, &context.cancel, || {
        if context.json {
            report::json(&json!({ "url": url, "model": model.name, "device": device }));
        } else {
            report::line(format_args!("Serving {} on {device} at {url}", model.name));
        }
    })
}

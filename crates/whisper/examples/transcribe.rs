//! Prints the phrases of 16-bit, 16 kHz mono WAV files: `cargo run -p cosy-whisper --example transcribe FOLDER WAV...`

use std::time::Instant;

use cosy_whisper::{SAMPLE_RATE, Whisper};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let folder = arguments.next().ok_or("name a Whisper folder, then WAV files")?;
    let whisper = Whisper::load(folder.as_ref(), ggml::DeviceOptions::default())?;
    for path in arguments {
        let wav = hound::WavReader::open(&path)?;
        if (wav.spec().sample_rate, wav.spec().channels) != (SAMPLE_RATE, 1) {
            return Err(format!("{path} is not 16 kHz mono").into());
        }
        let samples = wav.into_samples().map(|sample| sample.map(|value: i16| f32::from(value) / 32768.0));
        let (samples, start) = (samples.collect::<Result<Vec<_>, _>>()?, Instant::now());
        let transcript = whisper.transcribe(&samples, None, &ggml::Cancel::default())?;
        println!("{path}: {:?}, reliable: {}, {:.2?}", transcript.language, transcript.is_reliable, start.elapsed());
        for phrase in transcript.phrases {
            println!("{:7.2} {:7.2} {}", phrase.start, phrase.end, phrase.text);
        }
    }
    Ok(())
}

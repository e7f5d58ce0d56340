use std::io::Cursor;

use cosy_audio::{Clip, Error, Format, Reader, encode, peak, resample, rms};
use hound::{SampleFormat, WavSpec, WavWriter};

use crate::{RATE, alto, fidelity, repository};

const COMPRESSED: [&str; 5] = ["m4a", "mp3", "ogg", "opus", "webm"];

fn compressed(extension: &str) -> Vec<u8> {
    std::fs::read(repository(&format!("testdata/audio/alto.{extension}"))).unwrap()
}

fn wav(samples: &[f32], sample_rate: u32, channels: u16, bits_per_sample: u16, sample_format: SampleFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let mut writer =
        WavWriter::new(&mut file, WavSpec { channels, sample_rate, bits_per_sample, sample_format }).unwrap();
    for &sample in samples.iter().flat_map(|sample| std::iter::repeat_n(sample, channels.into())) {
        match sample_format {
            SampleFormat::Float => writer.write_sample(sample),
            SampleFormat::Int => {
                writer.write_sample((sample * 2f32.powi(i32::from(bits_per_sample) - 1)).round() as i32)
            }
        }
        .unwrap();
    }
    writer.finalize().unwrap();
    file.into_inner()
}

fn plain(samples: &[f32]) -> Vec<u8> {
    wav(samples, RATE, 1, 16, SampleFormat::Int)
}

#[test]
fn wav_in_any_common_form_is_the_same_sound() {
    use SampleFormat::{Float, Int};
    let alto = alto();
    for (rate, channels, bits, format) in
        [(48_000, 2, 24, Int), (8_000, 1, 16, Int), (44_100, 1, 32, Float), (96_000, 6, 32, Int), (22_050, 2, 8, Int)]
    {
        let expected = resample(&alto, RATE, rate);
        let clip = Clip::from_bytes(wav(&expected, rate, channels, bits, format)).unwrap();
        assert_eq!((clip.rate, clip.samples.len()), (rate, expected.len()));
        let rounding = 0.5f32.powi(bits.into()) + f32::EPSILON;
        assert!(expected.iter().zip(&clip.samples).all(|(a, b)| (a - b).abs() <= rounding), "{rate} Hz");
    }
}

#[test]
fn wav_with_an_unknown_length_is_read_to_its_end() {
    let alto = alto();
    for (riff, data) in [(0, 0), (36, 0), (u32::MAX, u32::MAX), (0x7FFF_F024, 0x7FFF_F000), (1000, u32::MAX)] {
        let mut bytes = plain(&alto);
        bytes[4..8].copy_from_slice(&riff.to_le_bytes());
        bytes[40..44].copy_from_slice(&data.to_le_bytes());
        assert!(Clip::from_bytes(bytes).unwrap().samples == alto, "sizes {riff} and {data}");
    }
}

#[test]
fn chunks_around_the_samples_are_not_sound() {
    let (samples, odd_chunk) = (&alto()[..5000], b"bext\x03\0\0\0abc\0");
    let bytes = plain(samples);
    assert_eq!(Clip::from_bytes([&bytes[..12], odd_chunk, &bytes[12..], odd_chunk].concat()).unwrap().samples, samples);
}

#[test]
fn compressed_formats_are_the_same_sound() {
    let alto = alto();
    for extension in COMPRESSED {
        let mut heard = Clip::from_bytes(compressed(extension)).unwrap().resampled(RATE).samples;
        // Making the stereo files lowered each channel by 3 dB.
        let gain = rms(&alto) / rms(&heard);
        assert!((0.95..1.6).contains(&gain), "{extension}: {gain}");
        heard.iter_mut().for_each(|sample| *sample *= gain);
        // MP4 and WebM keep their encoder's padding.
        let padding = if ["m4a", "webm"].contains(&extension) { 1200 } else { 2 };
        assert!(heard.len().abs_diff(alto.len()) <= padding, "{extension}: {} samples", heard.len());
        let best = (0..padding).map(|lag| fidelity(&alto[20_000..30_000], &heard[20_000 + lag..])).fold(0.0, f64::max);
        assert!(best > 9.0, "{extension}: {best} dB");
    }
}

#[test]
fn an_mp3_is_read_past_the_length_that_it_states() {
    let joined = Clip::from_bytes(compressed("mp3").repeat(2)).unwrap();
    assert!((7.5..7.7).contains(&joined.seconds()), "{joined:?}");
}

#[test]
fn what_is_not_audio_is_refused_with_its_name_and_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let refusal = |bytes: &[u8]| {
        std::fs::write(folder.path().join("clip.wav"), bytes).unwrap();
        let message = Clip::open(&folder.path().join("clip.wav")).unwrap_err().to_string();
        assert!(message.contains("clip.wav"), "{message}");
        message
    };
    let flac = encode(&alto(), RATE, &Format::Flac.into()).unwrap();
    for (bytes, cause) in [
        (b"This is a text file.\n".repeat(100), "is not audio"),
        (Vec::new(), "is not audio"),
        (b"Some notes that mention caffeine, by chance.".to_vec(), "is not audio"),
        (compressed("m4a")[..9000].to_vec(), "is damaged"),
        (plain(&[]), "holds no audio"),
        (plain(&[0.1; 99])[..30].to_vec(), "ends too soon"),
        (wav(&[0.1; 99], 50, 1, 16, SampleFormat::Int), "sample rate"),
        (wav(&[0.1, f32::NAN], RATE, 1, 32, SampleFormat::Float), "impossible sample values"),
        (flac[..flac.len() / 2].to_vec(), "part of it is missing"),
    ] {
        let message = refusal(&bytes);
        assert!(message.contains(cause), "{message}");
    }
    assert!(matches!(Clip::open(&folder.path().join("missing.wav")), Err(Error::Read { .. })));
    assert!(matches!(Clip::open(folder.path()), Err(Error::Read { .. })));
}

#[test]
fn a_recording_past_the_limit_is_refused_whole_but_can_be_streamed() {
    let mut bytes = wav(&[0.0], 4000, 1, 8, SampleFormat::Int);
    bytes[40..44].fill(0xFF);
    bytes.resize(4000 * 3700, 128);
    assert!(matches!(Clip::from_bytes(bytes.clone()), Err(Error::TooLong { .. })));
    assert_eq!(Reader::from_bytes(bytes).unwrap().seconds().map(f64::round), Some(3700.0));
}

#[test]
fn damaged_files_give_an_error_or_finite_samples() {
    let mut random = fastrand::Rng::with_seed(3);
    let short = &alto()[..6000];
    let mut files = vec![plain(short), wav(short, RATE, 2, 32, SampleFormat::Float)];
    files.push(encode(short, RATE, &Format::Flac.into()).unwrap());
    files.extend(COMPRESSED.map(compressed));
    for file in files {
        for _ in 0..60 {
            let mut bytes = file.clone();
            for _ in 0..random.usize(1..5) {
                let reach = if random.bool() { 80 } else { bytes.len() };
                bytes[random.usize(..reach)] = if random.bool() { random.u8(..) } else { 0 };
            }
            if random.u8(..4) == 0 {
                bytes.truncate(random.usize(..bytes.len()));
            }
            if let Ok(clip) = Clip::from_bytes(bytes) {
                assert!(clip.rate > 0 && !clip.samples.is_empty() && clip.samples.iter().all(|s| s.is_finite()));
            }
        }
    }
}

#[test]
fn long_recordings_are_cut_at_pauses_and_nothing_is_lost() {
    let recording = [alto(), vec![0.0; 7200]].concat().repeat(9);
    let pieces: Vec<Clip> = Reader::from_bytes(plain(&recording)).unwrap().pieces(10.0).map(Result::unwrap).collect();

    assert!(pieces.iter().all(|piece| (1.0..=10.0).contains(&piece.seconds())), "{pieces:?}");
    assert!(pieces.iter().all(|piece| peak(&piece.samples[piece.samples.len() - 1000..]) == 0.0));
    assert!(pieces.into_iter().flat_map(|piece| piece.samples).eq(recording));
}

#[test]
fn a_recording_just_over_the_limit_leaves_no_scrap() {
    let pieces = Reader::from_bytes(plain(&[0.25; 240_010])).unwrap().pieces(10.0);
    let seconds: Vec<f64> = pieces.map(|piece| piece.unwrap().seconds()).collect();
    assert!(seconds.len() == 2 && seconds[1] > 1.0, "{seconds:?}");
}

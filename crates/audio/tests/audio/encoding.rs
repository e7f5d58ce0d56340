use std::io::Cursor;
use std::path::Path;

use cosy_audio::{Chapter, Clip, Encoding, Error, Format, SYNTHETIC_NOTICE, Writer, encode, resample};

use crate::{RATE, alto, fidelity, random_blocks, tone};

fn containers() -> impl Iterator<Item = Format> {
    Format::ALL.into_iter().filter(|&format| format != Format::Pcm)
}

fn streamed(samples: &[f32], encoding: &Encoding) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut writer = Writer::streaming(&mut bytes, RATE, encoding).unwrap();
    random_blocks(samples, 1).into_iter().for_each(|block| writer.write(block).unwrap());
    writer.finish().unwrap();
    bytes
}

fn contains(bytes: &[u8], text: impl AsRef<[u8]>) -> bool {
    bytes.windows(text.as_ref().len()).any(|window| window == text.as_ref())
}

fn with_chapters(format: Format, count: usize) -> Encoding {
    let chapters = (0..count).map(|n| Chapter { title: format!("第{n}章\nEnd"), start: 1.5 * n as f64 }).collect();
    Encoding { format, title: Some("A book".into()), chapters, rate: None }
}

#[test]
fn every_format_reads_back_at_its_length_and_says_that_it_is_synthetic() {
    let alto = alto();
    for (format, rate) in containers().flat_map(|format| [(format, RATE), (format, 44_100)]) {
        let bytes = encode(&alto, RATE, &Encoding { rate: Some(rate), ..with_chapters(format, 2) }).unwrap();
        let utf16: Vec<u8> = SYNTHETIC_NOTICE.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert!(contains(&bytes, SYNTHETIC_NOTICE) || contains(&bytes, utf16), "{format}");

        let clip = Clip::from_bytes(bytes).unwrap();
        assert_eq!(clip.rate, if format == Format::Opus { 48_000 } else { rate });
        let mut expected = resample(&alto, RATE, clip.rate);
        if format == Format::Aac {
            // ADTS cannot tell a decoder to drop the frame that leads in, or the padding of the last.
            expected.splice(..0, [0.0; 1024]);
            expected.resize(expected.len().next_multiple_of(1024), 0.0);
        }
        assert_eq!(clip.samples.len(), expected.len(), "{format} at {rate}");
        let least = match format {
            // libopus shifts speech by under a sample, which holds even its own files to 9.5 dB by this measure.
            Format::Opus => 9.0,
            Format::Mp3 | Format::Aac => 20.0,
            _ => 75.0,
        };
        let found = fidelity(&expected, &clip.samples);
        assert!(found > least, "{format} at {rate}: {found} dB");
    }
}

#[test]
fn lossless_formats_are_exact_at_any_length_in_a_file_or_a_stream() {
    let alto = alto();
    for format in [Format::Wav, Format::Wav24, Format::WavFloat, Format::Flac] {
        for len in [1, 15, 33, 2048, 2049, 2070, 40_001] {
            let samples = &alto[9000..9000 + len];
            for bytes in [encode(samples, RATE, &format.into()).unwrap(), streamed(samples, &format.into())] {
                assert!(Clip::from_bytes(bytes).unwrap().samples == samples, "{format}, {len} samples");
            }
        }
    }
}

#[test]
fn streams_send_sound_before_they_finish() {
    for format in Format::ALL {
        let whole = streamed(&alto()[..24_000], &format.into());
        let mut sent = Vec::new();
        Writer::streaming(&mut sent, RATE, &format.into()).unwrap().write(&alto()[..24_000]).unwrap();
        assert!(whole.starts_with(&sent) && sent.len() * 10 > whole.len() * 8, "{format}");
        assert!(format == Format::Pcm || (1.0..1.1).contains(&Clip::from_bytes(whole).unwrap().seconds()), "{format}");
    }
}

#[test]
fn wav_headers_are_exact_and_pcm_has_none() {
    let mut file = Cursor::new(Vec::new());
    let mut writer = Writer::seekable(&mut file, RATE, &with_chapters(Format::Wav, 3)).unwrap();
    writer.write(&[2.0, -2.0, 0.5]).unwrap();
    writer.write_silence(70_000).unwrap();
    writer.finish().unwrap();
    let bytes = file.into_inner();

    assert_eq!(bytes[4..8], (bytes.len() as u32 - 8).to_le_bytes());
    let mut reader = hound::WavReader::new(&bytes[..]).unwrap();
    assert_eq!(reader.len(), 70_003);
    assert_eq!(reader.samples().take(4).map(Result::unwrap).collect::<Vec<i16>>(), [32767, -32768, 16384, 0]);
    assert_eq!(encode(&[0.5, -1.0], RATE, &Format::Pcm.into()).unwrap(), [0, 0x40, 0, 0x80]);
}

#[test]
fn chapters_are_marked_in_each_formats_own_way() {
    let sound = tone(440, RATE, 48_000);
    let bytes = |format, count| encode(&sound, RATE, &with_chapters(format, count)).unwrap();
    for format in [Format::Flac, Format::Opus] {
        let bytes = bytes(format, 2);
        assert!(contains(&bytes, "CHAPTER001=00:00:01.500") && contains(&bytes, "CHAPTER001NAME=第1章 End"));
    }
    let wav = bytes(Format::Wav, 2);
    assert!(contains(&wav, [&36_000u32.to_le_bytes()[..], b"data"].concat()) && contains(&wav, "第1章 End"));

    let tag = id3::Tag::read_from2(Cursor::new(bytes(Format::Mp3, 2))).unwrap();
    assert_eq!(tag.chapters().map(|c| (c.start_time, c.end_time)).collect::<Vec<_>>(), [(0, 1500), (1500, 2000)]);
    let tag = id3::Tag::read_from2(Cursor::new(bytes(Format::Mp3, 300))).unwrap();
    assert_eq!(tag.tables_of_contents().map(|table| table.elements.len()).collect::<Vec<_>>(), [255, 45, 2]);
}

#[test]
fn impossible_requests_are_errors() {
    let at = |format, rate| Encoding { format, rate: Some(rate), ..Encoding::default() }.check();
    assert!(at(Format::Mp3, 96_000).is_err() && at(Format::Wav, 0).is_err() && at(Format::Wav, 96_000).is_ok());
    assert!(matches!(encode(&[0.0, f32::NAN], RATE, &Encoding::default()), Err(Error::NonFinite)));

    let mut small_disk = [0u8; 1000];
    let mut writer = Writer::streaming(&mut small_disk[..], RATE, &Encoding::default()).unwrap();
    assert!(matches!(writer.write(&alto()), Err(Error::Write(_))));
}

#[test]
fn formats_are_known_by_name_and_by_extension() {
    assert!(Format::ALL.iter().all(|format| format.to_string().parse::<Format>().unwrap() == *format));
    assert_eq!(Format::from_path(Path::new("a.b/Take.MP3")).unwrap(), Format::Mp3);
    assert!(Format::from_path(Path::new("take.m4a")).is_err() && Format::from_path(Path::new("take")).is_err());
}

use cosy_audio::{Format, Loudness, encode, peak};
use cosyvoice::MINI_VOICES;

use super::*;

const RATE: usize = SAMPLE_RATE as usize;
const ALTO: &str = MINI_VOICES[0].transcript;
const BASS: &str = MINI_VOICES[1].transcript;

fn preset(index: usize) -> Vec<f32> {
    Clip::from_bytes(MINI_VOICES[index].wav.to_vec()).unwrap().samples
}

fn silence(seconds: f64) -> Vec<f32> {
    vec![0.0; (seconds * RATE as f64) as usize]
}

fn with_noise(samples: &[f32], level: f32) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(1);
    samples.iter().map(|sample| sample + level * (2.0 * random.f32() - 1.0)).collect()
}

fn overdriven(samples: &[f32]) -> Vec<f32> {
    samples.iter().map(|sample| (sample * 5.0).clamp(-1.0, 1.0)).collect()
}

/// The sentence, with a pause after it, so many times.
fn repeated(sentence: &[f32], times: usize) -> Vec<f32> {
    [sentence, &silence(0.4)].concat().repeat(times)
}

/// The start of a sentence, ending at its loudest moment after `seconds`.
fn broken_off(sentence: &[f32], seconds: f64) -> Vec<f32> {
    let from = (seconds * RATE as f64) as usize;
    let loudest = (from..from + RATE / 3).max_by(|&a, &b| sentence[a].total_cmp(&sentence[b])).unwrap();
    sentence[..loudest].to_vec()
}

fn hearing(samples: Vec<f32>, transcript: Option<&str>, heard: Option<&str>) -> Result<Draft> {
    prepare(&Clip { samples, rate: SAMPLE_RATE }, transcript, &|_| Ok(heard.map(str::to_owned)))
}

fn draft(samples: Vec<f32>, transcript: Option<&str>) -> Draft {
    hearing(samples, transcript, None).unwrap()
}

#[test]
fn good_clips_keep_their_speech_and_transcript_and_need_no_advice() {
    for (index, transcript) in [ALTO, BASS].into_iter().enumerate() {
        let draft = draft(preset(index), Some(transcript));
        assert_eq!((draft.transcript.as_deref(), &draft.advice[..]), (Some(transcript), &[][..]));
        assert!(draft.clip.seconds() > 3.3, "{:?}", draft.span);
    }
}

#[test]
fn silence_is_trimmed_long_pauses_shrink_and_the_level_is_evened() {
    let faint: Vec<f32> = preset(0).iter().map(|sample| sample * 0.1 + 0.05).collect();
    let offset = vec![0.05; 5 * RATE];
    let draft = draft([&offset[..], &faint, &offset, &faint, &offset].concat(), None);

    assert!((4.8..5.3).contains(&draft.span.start) && (17.1..17.8).contains(&draft.span.end), "{:?}", draft.span);
    assert!((7.3..8.6).contains(&draft.clip.seconds()), "{:?}", draft.clip);
    let loudness = Loudness::of(&draft.clip.samples, SAMPLE_RATE);
    assert!((loudness.lufs.unwrap() - LEVEL.lufs).abs() < 0.3 && loudness.peak < 0.9, "{loudness:?}");
    assert!(peak(&draft.clip.samples[..100]) < 0.01);
}

#[test]
fn each_fault_gets_its_advice() {
    let alto = preset(0);
    let advice = |samples| draft(samples, Some(ALTO)).advice;
    assert_eq!(advice(overdriven(&alto)), [Advice::Clipped]);
    assert_eq!(advice(overdriven(&alto).iter().map(|sample| sample * 0.3).collect()), [Advice::Clipped]);
    let lossy = Clip::from_bytes(encode(&overdriven(&alto), SAMPLE_RATE, &Format::Opus.into()).unwrap()).unwrap();
    assert_eq!(advice(lossy.resampled(SAMPLE_RATE).samples), [Advice::Clipped]);
    assert_eq!(advice(with_noise(&repeated(&alto, 1), 0.03)), [Advice::Noisy]);
    assert_eq!(advice(with_noise(&repeated(&alto, 1), 0.001)), []);
    assert_eq!(advice(alto.iter().map(|sample| sample * 0.01).collect()), [Advice::Quiet]);
    assert_eq!(advice(alto[2 * RATE..].to_vec()), [Advice::Short]);
    let telephone = Clip { samples: alto, rate: SAMPLE_RATE }.resampled(8000);
    assert_eq!(prepare(&telephone, Some(ALTO), &|_| Ok(None)).unwrap().advice, [Advice::Muffled]);
}

#[test]
fn recordings_without_enough_speech_are_refused_with_the_cause() {
    let refusal = |samples| hearing(samples, None, None).unwrap_err().to_string();
    assert!(refusal(preset(0)[RATE..RATE + 240].to_vec()).contains("too short, with 0.01 s"));
    assert!(
        refusal([silence(3.0), preset(0)[RATE..RATE + 4800].to_vec(), silence(3.0)].concat()).contains("too short")
    );
    assert!(refusal(silence(5.0)).contains("silent"));
    assert!(refusal(with_noise(&silence(5.0), 0.2)).contains("no speech"));
}

#[test]
fn transcripts_are_tidied() {
    let tidied = |transcript: &str| draft(preset(0), Some(transcript)).transcript;
    assert_eq!(tidied("WE LEFT BEFORE DAWN").unwrap(), "We left before dawn.");
    assert_eq!(tidied(&format!("You are a helpful assistant.<|endofprompt|>{ALTO}\r\n")).unwrap(), ALTO);
    assert_eq!(tidied(" "), None);
}

#[test]
fn a_transcript_that_cannot_be_the_clips_is_not_used() {
    let hello = draft(repeated(&preset(0), 5)[..18 * RATE].to_vec(), Some("Hello."));
    assert!(hello.transcript.is_none() && hello.advice.contains(&Advice::TranscriptMismatch));
    assert_eq!(draft(preset(0), Some(&ALTO.repeat(6))).advice, [Advice::TranscriptMismatch, Advice::NoTranscript]);
    let corrected = hearing(preset(0), Some("Hello."), Some(ALTO)).unwrap();
    assert_eq!(corrected.transcript.unwrap(), ALTO);
    assert_eq!(corrected.advice, [Advice::TranscriptMismatch, Advice::Transcribed]);
}

#[test]
fn a_long_memo_gives_its_best_part_and_never_its_whole_transcript() {
    let alto = preset(0);
    let parts = [repeated(&overdriven(&alto), 12), repeated(&alto, 4), with_noise(&repeated(&alto, 13), 0.02)];
    let clean = parts[0].len() as f64 / RATE as f64 - 0.3..(parts[0].len() + parts[1].len()) as f64 / RATE as f64;
    let whole_transcript = [ALTO; 29].join(" ");

    let draft = draft(parts.concat(), Some(&whole_transcript));
    assert!(clean.contains(&draft.span.start) && clean.contains(&draft.span.end), "{:?} in {clean:?}", draft.span);
    assert!(phrases::BEST_SECONDS.contains(&draft.clip.seconds()));
    assert_eq!(draft.advice, [Advice::Shortened, Advice::TranscriptDropped, Advice::NoTranscript]);
    assert_eq!(draft.transcript, None);
    let heard = [ALTO; 2].join(" ");
    assert_eq!(hearing(parts.concat(), Some(&whole_transcript), Some(&heard)).unwrap().transcript, Some(heard));
}

#[test]
fn a_25_second_clip_stays_whole_only_for_the_sake_of_its_transcript() {
    let (recording, transcript) = (repeated(&preset(0), 6), [ALTO; 6].join(" "));
    let whole = draft(recording.clone(), Some(&transcript));
    assert!(whole.clip.seconds() > 23.0 && whole.transcript == Some(transcript));
    assert!(phrases::BEST_SECONDS.contains(&draft(recording, None).clip.seconds()));
}

#[test]
fn a_clip_that_stops_inside_a_word_is_cut_at_the_pause_with_its_transcript_in_step() {
    let recording = [repeated(&preset(1), 1), broken_off(&preset(1), 0.6)].concat();
    let transcript = format!("{BASS} We kept a small");
    for heard in [None, Some("We kept a small bout by the river and took it out in the summer")] {
        let draft = hearing(recording.clone(), Some(&transcript), heard).unwrap();
        assert_eq!((draft.transcript.as_deref(), &draft.advice[..]), (Some(BASS), &[Advice::CutInsideWord][..]));
        assert!((3.3..3.9).contains(&draft.span.end), "{:?}", draft.span);
    }
}

#[test]
fn a_broken_word_with_no_pause_near_costs_the_transcript_unless_it_can_be_heard() {
    let recording = broken_off(&preset(0), 3.2);
    let alone = draft(recording.clone(), Some(ALTO));
    assert!(alone.transcript.is_none() && alone.advice.contains(&Advice::CutInsideWord), "{alone:?}");
    assert!(alone.span.end < recording.len() as f64 / RATE as f64 - 0.09);
    let misheard = hearing(recording.clone(), Some(ALTO), Some("The morning train left the station by the bay"));
    assert_eq!(misheard.unwrap().transcript, None);
    let heard = hearing(recording, Some(ALTO), Some("the mourning train left the station before the rain began"));
    assert_eq!(heard.unwrap().transcript.unwrap(), "The morning train left the station before the rain began.");
}

#[test]
fn any_recording_gives_an_error_or_a_clip_that_can_be_encoded() {
    let (mut random, alto) = (fastrand::Rng::with_seed(7), preset(0));
    for _ in 0..60 {
        let mut samples = Vec::new();
        for _ in 0..random.usize(1..30) {
            let (start, gain) = (random.usize(..alto.len()), random.f32().powi(3) * 2.0);
            samples.extend(alto[start..random.usize(start..alto.len())].iter().map(|sample| sample * gain));
            samples.extend(silence(random.f64().powi(6) * 3.0));
        }
        let transcript = random.bool().then(|| ALTO.repeat(random.usize(1..9)));
        let Ok(draft) = hearing(samples, transcript.as_deref(), None) else { continue };
        assert!((0.1..=MAX_TRANSCRIBED_SECONDS).contains(&draft.clip.seconds()), "{draft:?}");
        assert!(peak(&draft.clip.samples) < 1.0 && draft.clip.samples.iter().all(|sample| sample.is_finite()));
    }
}

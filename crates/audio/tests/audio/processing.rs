use cosy_audio::{
    Fader, Limiter, Loudness, Resampler, Target, decibels, fade_in, fade_out, normalize, peak, peaks, resample, rms,
    speech_spans,
};

use crate::{RATE, alto, fidelity, random_blocks, tone};

#[test]
fn resampling_keeps_pitch_phase_and_length() {
    for (from, to) in [(44_100, 24_000), (8_000, 24_000), (24_000, 16_000), (24_000, 44_100), (11_025, 16_000)] {
        let output = resample(&tone(3000, from, from as usize), from, to);
        assert_eq!(output.len(), to as usize);
        let middle = 2000..to as usize - 2000;
        assert!(fidelity(&tone(3000, to, to as usize)[middle.clone()], &output[middle]) > 90.0, "{from} to {to}");
    }
    assert!(resample(&[], 48_000, 16_000).is_empty());
    assert_eq!(resample(&[0.5], 44_101, 16_000).len(), 1);
}

#[test]
fn resampling_removes_what_the_new_rate_cannot_hold_and_keeps_the_rest() {
    let level = |hertz| decibels(rms(&resample(&tone(hertz, 48_000, 48_000), 48_000, 16_000)[2000..14_000]) / 0.3536);
    assert!(level(8100) < -90.0 && level(7400) > -0.1, "{} and {} dB", level(8100), level(7400));
}

#[test]
fn streaming_gives_what_the_whole_gives() {
    let (alto, blocks) = (alto(), |samples| random_blocks(samples, 5).into_iter());
    let mut resampler = Resampler::new(RATE, 44_100);
    let resampled: Vec<f32> = blocks(&alto).flat_map(|block| resampler.push(block)).collect();
    assert!([resampled, resampler.finish()].concat() == resample(&alto, RATE, 44_100));

    let mut limiter = Limiter::new(RATE, 4.0, -1.0);
    let whole = [limiter.push(&alto), limiter.finish()].concat();
    let limited: Vec<f32> = blocks(&alto).flat_map(|block| limiter.push(block)).collect();
    assert!([limited, limiter.finish()].concat() == whole && whole.len() == alto.len());

    let (mut fader, mut whole) = (Fader::new(240), alto[9000..50_000].to_vec());
    let faded: Vec<f32> = blocks(&alto[9000..50_000]).flat_map(|block| fader.push(block)).collect();
    fade_in(&mut whole, 240);
    fade_out(&mut whole, 240);
    assert!([faded, fader.finish()].concat() == whole && whole[0] == 0.0 && whole[whole.len() - 1] == 0.0);
}

#[test]
fn loudness_follows_the_standard_even_for_one_short_word() {
    // BS.1770: a full-scale 997 Hz sine in one channel reads −3.01 LUFS. This one is 6.02 dB lower.
    for len in [96_000, 9600] {
        let lufs = Loudness::of(&tone(997, 48_000, len), 48_000).lufs.unwrap();
        assert!((lufs + 9.03).abs() < 0.1, "{lufs}");
    }
    assert_eq!(Loudness::of(&[0.0; 48_000], RATE), Loudness { lufs: None, peak: 0.0 });
    assert_eq!(Loudness::of(&[], RATE).lufs, None);
}

#[test]
fn normalising_reaches_the_target_under_the_ceiling() {
    for target in [Target::AUDIOBOOK, Target::PODCAST, Target { lufs: -14.0, ceiling_db: -4.0 }] {
        let mut samples: Vec<f32> = alto().iter().map(|sample| sample * 0.05).collect();
        normalize(&mut samples, RATE, target);
        let loudness = Loudness::of(&samples, RATE);
        assert!((loudness.lufs.unwrap() - target.lufs).abs() < 0.5, "{loudness:?} for {target:?}");
        assert!(decibels(peak(&resample(&samples, RATE, 96_000))) < target.ceiling_db + 0.1, "{target:?}");
    }
}

#[test]
fn the_limiter_leaves_quiet_sound_untouched() {
    let (alto, mut limiter) = (alto(), Limiter::new(RATE, 0.5, -1.0));
    assert!([limiter.push(&alto), limiter.finish()].concat().iter().zip(&alto).all(|(a, b)| *a == b * 0.5));
}

#[test]
fn waveform_peaks_cover_every_sample() {
    assert_eq!(peaks(&[0.1, -0.5, 0.2, 0.0, -0.9], 2), [0.5, 0.9]);
    assert_eq!(peaks(&[], 2), [0.0, 0.0]);
    assert!(peaks(&[0.5], 0).is_empty());
}

#[test]
fn spans_bridge_short_gaps_and_ignore_clicks() {
    let (word, quiet) = (tone(300, RATE, 7200), |len| vec![0.0; len]);
    let parts = [quiet(2400), word.clone(), quiet(1200), word.clone(), quiet(12_000), vec![0.9], quiet(11_999), word];
    assert_eq!(speech_spans(&parts.concat(), RATE), [2400..18_000, 42_000..49_200]);
    assert!(speech_spans(&quiet(48_000), RATE).is_empty() && speech_spans(&[], RATE).is_empty());
}

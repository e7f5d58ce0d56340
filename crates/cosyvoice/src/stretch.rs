//! Changes the speed of speech by reading its mel at another rate.

use crate::MEL_BINS;

pub struct Stretch {
    speed: f64,
    frames: Vec<[f32; MEL_BINS]>,
    made: usize,
}

impl Stretch {
    pub fn new(speed: f32) -> Self {
        Self { speed: speed.into(), frames: Vec::new(), made: 0 }
    }

    /// The output frames that are settled once `mel` is added.
    pub fn push(&mut self, mel: &[f32], is_last: bool) -> Vec<f32> {
        self.frames.extend(mel.as_chunks().0);
        let Some(last) = self.frames.len().checked_sub(1) else { return Vec::new() };
        let mut out = Vec::new();
        while self.made < ((self.frames.len() as f64 / self.speed) as usize).max(1) {
            let position = ((self.made as f64 + 0.5) * self.speed - 0.5).max(0.0);
            if position >= last as f64 && !is_last {
                break;
            }
            let [before, after] = [0, 1].map(|step| &self.frames[(position as usize + step).min(last)]);
            out.extend(before.iter().zip(after).map(|(a, b)| a + (b - a) * position.fract() as f32));
            self.made += 1;
        }
        out
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ramp(frames: usize) -> Vec<f32> {
        (0..frames).flat_map(|frame| [frame as f32; MEL_BINS]).collect()
    }

    #[test]
    fn frames_are_read_at_their_centres() {
        let firsts = |speed| Stretch::new(speed).push(&ramp(4), true).into_iter().step_by(MEL_BINS).collect::<Vec<_>>();
        assert_eq!(firsts(1.0), [0.0, 1.0, 2.0, 3.0]);
        assert_eq!(firsts(2.0), [0.5, 2.5]);
        assert_eq!(firsts(0.5), [0.0, 0.25, 0.75, 1.25, 1.75, 2.25, 2.75, 3.0]);
    }

    #[test]
    fn pieces_give_the_whole() {
        for speed in [0.25, 0.7, 1.0, 1.3, 4.0] {
            let (mel, mut stretch) = (ramp(103), Stretch::new(speed));
            let mut pieces: Vec<f32> = mel.chunks(7 * MEL_BINS).flat_map(|piece| stretch.push(piece, false)).collect();
            pieces.extend(stretch.push(&[], true));
            assert_eq!(pieces, Stretch::new(speed).push(&mel, true));
        }
    }
}

//! Packets to mono samples: Symphonia's decoders, and libopus for the one that it lacks.

use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_MP3, CODEC_ID_OPUS};
use symphonia::core::errors::Error as MediaError;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::packet::Packet;
use symphonia::core::units::Duration;

use crate::Clip;
use crate::level::mix_down;

const OPUS_RATE: u32 = 48_000;
/// 120 ms, the most that an Opus packet holds.
const MAX_OPUS_FRAMES: usize = 5760;

/// The decoder of a container's audio track.
pub(super) struct Codec {
    track: u32,
    decoder: Decoder,
    /// For MP3, how many more samples may be dropped as the encoder's padding.
    padding: Option<u64>,
}

enum Decoder {
    Symphonia(Box<dyn AudioDecoder>),
    Opus(Opus),
}

impl Codec {
    pub(super) fn new(container: &dyn FormatReader) -> Result<Self, MediaError> {
        let no_audio = || MediaError::Unsupported("it has no audio track in a known codec");
        let track = container.default_track(TrackType::Audio).ok_or_else(no_audio)?;
        let parameters = track.codec_params.as_ref().and_then(|all| all.audio()).ok_or_else(no_audio)?;
        let decoder = if parameters.codec == CODEC_ID_OPUS {
            Decoder::Opus(Opus::new(parameters.extra_data.as_deref().unwrap_or_default())?)
        } else {
            Decoder::Symphonia(symphonia::default::get_codecs().make_audio_decoder(parameters, &Default::default())?)
        };
        let padding = (parameters.codec == CODEC_ID_MP3).then(|| track.padding.unwrap_or(0).into());
        Ok(Self { track: track.id, decoder, padding })
    }

    /// Gives `None` for a packet of another track.
    pub(super) fn decode(&mut self, packet: &mut Packet) -> Result<Option<Clip>, MediaError> {
        if packet.track_id != self.track {
            return Ok(None);
        }
        // Symphonia trims away all that follows an MP3's stated length, which may be a guess or the first of many parts.
        if let Some(padding) = &mut self.padding {
            let trimmed = packet.trim_end.get().min(*padding);
            *padding -= trimmed;
            packet.trim_end = Duration::new(trimmed);
        }
        Ok(Some(match &mut self.decoder {
            Decoder::Opus(opus) => Clip { samples: opus.decode(packet)?, rate: OPUS_RATE },
            Decoder::Symphonia(decoder) => {
                let block = decoder.decode(packet)?;
                let mut interleaved = vec![0.0; block.samples_interleaved()];
                block.copy_to_slice_interleaved(&mut interleaved);
                let samples = mix_down(&interleaved, block.spec().channels().count()).collect();
                Clip { samples, rate: block.spec().rate() }
            }
        }))
    }
}

struct Opus {
    decoder: opus::MSDecoder,
    channels: usize,
    /// How much of the encoder's lead-in is still to be dropped.
    lead_in: usize,
}

impl Opus {
    /// `head` is the identification header of RFC 7845, section 5.1.
    fn new(head: &[u8]) -> Result<Self, MediaError> {
        let bad_header = || MediaError::DecodeError("its Opus header is invalid");
        let (fixed, table) = head.split_first_chunk::<19>().ok_or_else(bad_header)?;
        let channels = usize::from(fixed[9]);
        // MP4 stores the same fields as version 0, with the other byte order.
        let read = if fixed[8] == 0 { u16::from_be_bytes } else { u16::from_le_bytes };
        let lead_in = usize::from(read([fixed[10], fixed[11]]));
        let (streams, coupled, mapping): (u8, u8, &[u8]) = match (fixed[18], table) {
            (0, _) if channels == 1 => (1, 0, &[0]),
            (0, _) => (1, 1, &[0, 1]),
            (_, [streams, coupled, mapping @ ..]) => (*streams, *coupled, mapping),
            _ => return Err(bad_header()),
        };
        let mapping = mapping.get(..channels).ok_or_else(bad_header)?;
        let decoder = opus::MSDecoder::new(OPUS_RATE, streams, coupled, mapping).map_err(|_| bad_header())?;
        Ok(Self { decoder, channels, lead_in })
    }

    fn decode(&mut self, packet: &Packet) -> Result<Vec<f32>, MediaError> {
        let mut interleaved = vec![0.0; MAX_OPUS_FRAMES * self.channels];
        let frames = self
            .decoder
            .decode_float(&packet.data, &mut interleaved, false)
            .map_err(|_| MediaError::DecodeError("it holds invalid Opus packets"))?;
        let start = self.lead_in.min(frames);
        self.lead_in -= start;
        let end = frames.saturating_sub(packet.trim_end.get() as usize).max(start);
        Ok(mix_down(&interleaved[start * self.channels..end * self.channels], self.channels).collect())
    }
}

//! Opus in Ogg, as RFC 7845 lays it out.

use ogg::{PacketWriteEndInfo, PacketWriter};
use opus::{Application, Bitrate, Channels};

use super::{Encoder, Encoding};
use crate::{Error, Result};

/// The rate that every Opus file decodes to, whatever rate its header remembers.
pub(super) const RATE: u32 = 48_000;
const PACKETS_A_SECOND: u32 = 50;
const PACKET_LEN: usize = (RATE / PACKETS_A_SECOND) as usize;
const BITS_A_SECOND: i32 = 48_000;
const MAX_PACKET_BYTES: usize = 1275;
/// Any number will do for a file with one stream, and a fixed one keeps the output reproducible.
const SERIAL: u32 = u32::from_be_bytes(*b"cosy");

pub(super) struct Opus {
    encoder: opus::Encoder,
    pages: PacketWriter<'static, Vec<u8>>,
    stated_rate: u32,
    comments: Vec<u8>,
    packets_a_page: u64,
    /// The encoder's delay, in samples.
    lead_in: u64,
    pending: Vec<f32>,
    packets: u64,
}

impl Opus {
    pub(super) fn new(rate: u32, encoding: &Encoding, seekable: bool) -> Result<Self> {
        let mut encoder = opus::Encoder::new(RATE, Channels::Mono, Application::Audio).map_err(Error::encoding)?;
        encoder.set_bitrate(Bitrate::Bits(BITS_A_SECOND)).map_err(Error::encoding)?;
        Ok(Self {
            lead_in: encoder.get_lookahead().map_err(Error::encoding)? as u64,
            encoder,
            pages: PacketWriter::new(Vec::new()),
            stated_rate: rate,
            comments: encoding.vorbis_comments(),
            // A listener gets nothing of a page until it is complete.
            packets_a_page: if seekable { PACKETS_A_SECOND.into() } else { 5 },
            pending: Vec::new(),
            packets: 0,
        })
    }

    /// Encodes the pending samples as one packet. The last packet's position tells players to drop its padding.
    fn write_audio(&mut self, is_last: bool, bytes: &mut Vec<u8>) -> Result<()> {
        let position = self.packets * PACKET_LEN as u64 + self.pending.len() as u64;
        self.pending.resize(PACKET_LEN, 0.0);
        let packet = self.encoder.encode_vec_float(&self.pending, MAX_PACKET_BYTES).map_err(Error::encoding)?;
        self.pending.clear();
        self.packets += 1;
        let end = match is_last {
            true => PacketWriteEndInfo::EndStream,
            false if self.packets.is_multiple_of(self.packets_a_page) => PacketWriteEndInfo::EndPage,
            false => PacketWriteEndInfo::NormalPacket,
        };
        self.write_packet(packet, end, position, bytes)
    }

    fn write_packet(&mut self, packet: Vec<u8>, end: PacketWriteEndInfo, at: u64, bytes: &mut Vec<u8>) -> Result<()> {
        self.pages.write_packet(packet, SERIAL, end, at).map_err(Error::encoding)?;
        bytes.append(self.pages.inner_mut());
        Ok(())
    }
}

impl Encoder for Opus {
    fn start(&mut self, bytes: &mut Vec<u8>) -> Result<()> {
        let (version, channels, gain_and_mapping) = (1, 1, [0; 3]);
        let lead_in = (self.lead_in as u16).to_le_bytes();
        let head =
            [&b"OpusHead"[..], &[version, channels], &lead_in, &self.stated_rate.to_le_bytes(), &gain_and_mapping];
        self.write_packet(head.concat(), PacketWriteEndInfo::EndPage, 0, bytes)?;
        self.write_packet([b"OpusTags", &self.comments[..]].concat(), PacketWriteEndInfo::EndPage, 0, bytes)
    }

    fn encode(&mut self, samples: &[f32], bytes: &mut Vec<u8>) -> Result<()> {
        for &sample in samples {
            // A full packet waits for the next sample, since it may be the last.
            if self.pending.len() == PACKET_LEN {
                self.write_audio(false, bytes)?;
            }
            self.pending.push(sample.clamp(-1.0, 1.0));
        }
        Ok(())
    }

    fn finish(&mut self, bytes: &mut Vec<u8>) -> Result<Vec<u8>> {
        self.encode(&vec![0.0; self.lead_in as usize], bytes)?;
        self.write_audio(true, bytes)?;
        Ok(Vec::new())
    }
}

//! The app's one sound output. Whatever starts to play stops what was playing.

use std::sync::Mutex;

use cosy_audio::Player;
use serde::Serialize;

use super::lock;
use crate::{Home, Result, Settings};

/// What the output is doing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, specta::Type)]
#[serde(rename_all = "camelCase")]
pub enum PlayState {
    Buffering,
    Playing,
    Paused,
    Ended,
}

/// Where playback stands.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, specta::Type)]
pub struct Playback {
    pub state: PlayState,
    /// In seconds.
    pub position: f64,
}

/// Plays one thing at a time, through the output that the settings name.
pub struct Deck {
    home: Home,
    player: Mutex<Option<Player>>,
}

impl Deck {
    pub(super) fn new(home: &Home) -> Self {
        Self { home: home.clone(), player: Mutex::default() }
    }

    /// Opens the output for audio that is still to come.
    pub(super) fn open(&self, rate: u32) -> Result<Player> {
        let mut current = lock(&self.player);
        current.take().inspect(Player::stop);
        let player = Player::open(Settings::load(&self.home)?.audio_output.as_deref(), rate)?;
        Ok(current.insert(player).clone())
    }

    /// Plays finished audio, starting some seconds in.
    pub fn play(&self, samples: &[f32], rate: u32, from: f64) -> Result<()> {
        let player = self.open(rate)?;
        player.pause();
        player.push(samples)?;
        player.finish();
        player.seek(from);
        player.resume();
        Ok(())
    }

    /// Fails if the device has gone. At the end of the audio, the device is released.
    pub fn playback(&self) -> Result<Playback> {
        let mut current = lock(&self.player);
        let Some(player) = current.take() else { return Ok(Playback { state: PlayState::Ended, position: 0.0 }) };
        let status = player.status()?;
        let state = match status.state {
            cosy_audio::PlayState::Buffering => PlayState::Buffering,
            cosy_audio::PlayState::Playing => PlayState::Playing,
            cosy_audio::PlayState::Paused => PlayState::Paused,
            cosy_audio::PlayState::Ended => PlayState::Ended,
        };
        *current = (state != PlayState::Ended).then_some(player);
        Ok(Playback { state, position: status.position })
    }

    pub fn set_paused(&self, paused: bool) {
        lock(&self.player).as_ref().inspect(|player| if paused { player.pause() } else { player.resume() });
    }

    pub fn seek(&self, seconds: f64) {
        lock(&self.player).as_ref().inspect(|player| player.seek(seconds));
    }

    pub fn stop(&self) {
        lock(&self.player).take().inspect(Player::stop);
    }
}

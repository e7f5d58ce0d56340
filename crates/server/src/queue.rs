//! How many requests are held, and how many of them speak.

use std::sync::Arc;

use axum::http::StatusCode;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::failure::Failure;

/// Held until the last byte is sent, so that audio which nobody has read yet is bounded too.
pub type Place = OwnedSemaphorePermit;

pub struct Queue {
    places: Arc<Semaphore>,
    lanes: Arc<Semaphore>,
    capacity: usize,
    parallel: usize,
}

impl Queue {
    pub fn new(parallel: usize, waiting: usize) -> Self {
        let capacity = parallel + waiting;
        Self { places: Semaphore::new(capacity).into(), lanes: Semaphore::new(parallel).into(), capacity, parallel }
    }

    pub fn enter(&self) -> Result<Place, Failure> {
        self.places.clone().try_acquire_owned().map_err(|_| {
            let message = format!("the server is full, with {} requests; try again shortly", self.capacity);
            Failure::new(StatusCode::TOO_MANY_REQUESTS, "queue_full", message)
        })
    }

    /// Waits, first come first served, for the right to speak.
    pub async fn lane(&self) -> OwnedSemaphorePermit {
        self.lanes.clone().acquire_owned().await.expect("the semaphore is never closed")
    }

    pub fn held(&self) -> usize {
        self.capacity - self.places.available_permits()
    }

    pub fn speaking(&self) -> usize {
        self.parallel - self.lanes.available_permits()
    }
}

//! Wakes a trail's readers when its writer is in the same process.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

#[derive(Debug, Default)]
pub struct Bell {
    state: Mutex<State>,
    rung: Condvar,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct State {
    rings: u64,
    /// The writer has yet to reach the position that this round is waiting for.
    pub is_writing: bool,
}

impl Bell {
    /// How long a write by another process can go unnoticed.
    const POLL_INTERVAL: Duration = Duration::from_millis(10);

    pub fn ring(&self) {
        self.lock().rings += 1;
        self.rung.notify_all();
    }

    pub fn set_writing(&self, is_writing: bool) {
        self.lock().is_writing = is_writing;
        self.ring();
    }

    pub fn state(&self) -> State {
        *self.lock()
    }

    /// Returns when the bell has rung since `seen`, or it is time to look anyway.
    pub fn wait(&self, seen: State) {
        drop(
            self.rung.wait_timeout_while(self.lock(), Self::POLL_INTERVAL, |state| *state == seen),
        );
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

//! Waiting for a condition, which the tests do instead of sleeping.

use std::thread;
use std::time::{Duration, Instant};

/// Long enough for a busy machine: only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(90);

#[track_caller]
pub fn wait_until(what: &str, condition: impl FnMut() -> bool) {
    wait_at_most(PATIENCE, what, condition);
}

#[track_caller]
pub fn wait_at_most(limit: Duration, what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + limit;
    while !condition() {
        assert!(Instant::now() < deadline, "gave up after {limit:?} of waiting until {what}");
        thread::sleep(Duration::from_millis(5));
    }
}

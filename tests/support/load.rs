//! An application that keeps writing while a test does something else.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::Site;

/// Between transactions, so that the writer leaves rgg a share of a small machine.
const PAUSE: Duration = Duration::from_millis(4);

/// Stops by itself when dropped.
pub struct Load {
    keep_going: Sender<()>,
    writer: JoinHandle<usize>,
}

impl Load {
    /// Commits `transaction(1)`, `transaction(2)` and so on at `site`. Each must succeed.
    pub fn start(site: &Site, transaction: impl Fn(usize) -> String + Send + 'static) -> Self {
        let mut session = site.connect();
        let (keep_going, told_to_stop) = mpsc::channel();
        let writer = thread::spawn(move || {
            let mut committed = 0;
            while told_to_stop.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout) {
                committed += 1;
                session.transact(&transaction(committed));
            }
            committed
        });
        Self { keep_going, writer }
    }

    /// Returns how many transactions were committed.
    #[track_caller]
    pub fn stop(self) -> usize {
        drop(self.keep_going);
        self.writer.join().expect("a write of the application failed")
    }
}

//! What a process has done, by table.

use std::collections::BTreeMap;
use std::ops::AddAssign;
use std::time::{Duration, Instant};

use crate::plan::{Operations, Truncates};
use crate::row::Operation;

pub type Statistics = BTreeMap<String, Counts>;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Counts {
    pub inserts: u64,
    pub updates: u64,
    pub deletes: u64,
    pub truncates: u64,
    /// Of the changes above, those that met a conflict, and of those the ones that were discarded.
    pub conflicts: u64,
    pub discards: u64,
    /// Left out because a parameter says so.
    pub ignored: u64,
    /// Left out because they had been to this table before.
    pub returned: u64,
}

impl Counts {
    pub(super) fn count(&mut self, operation: Operation) {
        *match operation {
            Operation::Insert => &mut self.inserts,
            Operation::Update => &mut self.updates,
            Operation::Delete => &mut self.deletes,
            Operation::Truncate => &mut self.truncates,
        } += 1;
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.inserts += other.inserts;
        self.updates += other.updates;
        self.deletes += other.deletes;
        self.truncates += other.truncates;
        self.conflicts += other.conflicts;
        self.discards += other.discards;
        self.ignored += other.ignored;
        self.returned += other.returned;
    }
}

pub(super) fn is_ignored(operation: Operation, switches: Operations) -> bool {
    match operation {
        Operation::Insert => !switches.inserts,
        Operation::Update => !switches.updates,
        Operation::Delete => !switches.deletes,
        Operation::Truncate => switches.truncates == Truncates::Ignore,
    }
}

/// Keeps a recurring message from flooding the log.
pub(super) struct Reminder(Instant);

impl Reminder {
    const INTERVAL: Duration = Duration::from_secs(5);

    pub fn new() -> Self {
        Self(Instant::now())
    }

    /// True once an interval, starting one interval from when it was made.
    pub fn is_due(&mut self) -> bool {
        let is_due = self.0.elapsed() >= Self::INTERVAL;
        if is_due {
            *self = Self::new();
        }
        is_due
    }
}

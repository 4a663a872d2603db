//! One target transaction: applies steps, narrows down a failure, counts, and commits.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use tokio::sync::Mutex;
use tracing::{debug, warn};

use super::apply::{Attempt, Refusal};
use super::checkpoint::Checkpoint;
use super::deferred::SharedKeys;
use super::discard::DiscardFile;
use super::explain;
use super::router::Router;
use super::step::{Action, Skipped, Step};
use crate::conflict::Outcome;
use crate::db::{self, ErrorKind, Patience, Target};
use crate::process::fault::Fault;
use crate::process::{Batching, Counts, Statistics};
use crate::row::{Operation, Position};

/// Into how many pieces a batch is cut when it fails.
const PIECES: usize = 16;

/// What outlives a connection.
pub struct Ledger {
    pub discards: DiscardFile,
    pub statistics: Statistics,
    /// Held from the start of a commit until it is in `statistics`.
    pub commit_lock: Arc<Mutex<()>>,
    /// The longest route among the changes applied.
    pub most_hops: usize,
    /// The tables whose ties have been warned of.
    warned: HashSet<String>,
}

impl Ledger {
    pub fn new(discards: DiscardFile) -> Self {
        Self {
            discards,
            statistics: Statistics::new(),
            commit_lock: Arc::default(),
            most_hops: 0,
            warned: HashSet::new(),
        }
    }
}

/// The end of a source transaction.
#[derive(Clone, Copy)]
pub struct End {
    /// How many steps come before it.
    pub steps: usize,
    pub sequence: u32,
    pub position: Position,
}

pub struct Writer<'a> {
    pub target: &'a mut dyn Target,
    pub router: &'a mut Router,
    checkpoint: &'a mut Checkpoint,
    ledger: &'a mut Ledger,
    /// By table number, for the open target transaction.
    uncommitted: Vec<Counts>,
    shared_keys: SharedKeys,
}

/// A fault, and the step at fault if there is one.
pub struct Trouble {
    pub fault: Fault,
    pub step: Option<usize>,
}

impl<E: Into<Fault>> From<E> for Trouble {
    fn from(error: E) -> Self {
        Self { fault: error.into(), step: None }
    }
}

impl<'a> Writer<'a> {
    pub fn new(
        target: &'a mut dyn Target,
        router: &'a mut Router,
        checkpoint: &'a mut Checkpoint,
        ledger: &'a mut Ledger,
    ) -> Self {
        Self {
            target,
            router,
            checkpoint,
            ledger,
            uncommitted: Vec::new(),
            shared_keys: SharedKeys::default(),
        }
    }

    pub async fn transact(&mut self, steps: &[Step], end: End) -> Result<(), Trouble> {
        let began = Instant::now();
        self.target.begin(Patience::GivesWay).await?;
        self.apply(steps).await?;
        self.commit(end).await?;
        debug!("applied {} changes in {:.0?}", steps.len(), began.elapsed());
        Ok(())
    }

    /// Applies steps within the open transaction. What fails as a set is undone and tried in
    /// smaller pieces, in source order, until it succeeds or one change is to blame.
    pub async fn apply(&mut self, steps: &[Step]) -> Result<(), Trouble> {
        let pieces = if self.router.job.batching == Batching::RowAtATime { steps.len() } else { 1 };
        let mut todo: Vec<(Range<usize>, bool)> =
            split(0..steps.len(), pieces).map(|piece| (piece, false)).collect();
        let mut discarded = String::new();
        while let Some((piece, is_wary)) = todo.pop() {
            self.target.savepoint().await?;
            let mut attempt = Attempt {
                target: self.target,
                lanes: &self.router.lanes,
                is_wary,
                marked: None,
                conflicts: Vec::new(),
            };
            let refusal = match attempt.apply(&steps[piece.clone()]).await {
                Ok(()) => {
                    let conflicts = attempt.conflicts;
                    self.account(&steps[piece], conflicts, &mut discarded);
                    continue;
                }
                Err(Refusal::Database(error))
                    if !matches!(error.kind, ErrorKind::Rejected | ErrorKind::Fatal) =>
                {
                    return Err(error.into());
                }
                Err(refusal) => refusal,
            };
            let is_undone = self.target.undo().await.is_ok();
            if is_undone && piece.len() > 1 {
                todo.extend(split(piece, PIECES).map(|piece| (piece, false)));
            } else if is_undone && !is_wary {
                todo.push((piece, true));
            } else {
                let mistake =
                    explain::refused(self.target, self.router, &steps[piece.start], refusal).await;
                return Err(Trouble { fault: mistake.into(), step: Some(piece.start) });
            }
        }
        self.shared_keys.update(self.target, &self.router.lanes, steps).await?;
        if !discarded.is_empty() {
            self.ledger.discards.write(&discarded)?;
        }
        Ok(())
    }

    fn account(
        &mut self,
        steps: &[Step],
        mut conflicts: Vec<(usize, Outcome)>,
        discarded: &mut String,
    ) {
        let Self { router, ledger, uncommitted, .. } = self;
        uncommitted.resize(router.table_names.len(), Counts::default());
        let mut count = |lane: usize, operation, uncommitted: &mut [Counts]| {
            let lane = &router.lanes[lane];
            ledger.most_hops = ledger.most_hops.max(lane.route.len());
            uncommitted[lane.binding.table].count(operation);
        };
        for step in steps {
            match &step.action {
                Action::Row(lane, change) => count(*lane, change.operation(), uncommitted),
                Action::Truncate(lanes) => {
                    lanes.iter().for_each(|lane| count(*lane, Operation::Truncate, uncommitted))
                }
                Action::Skip(table, Skipped::Ignored) => uncommitted[*table].ignored += 1,
                Action::Skip(table, Skipped::Returned) => uncommitted[*table].returned += 1,
            }
        }
        conflicts.sort_by_key(|(step, _)| *step);
        for (step, outcome) in conflicts {
            let (Step { action: Action::Row(lane, change), place }, Some(conflict)) =
                (&steps[step], outcome.conflict)
            else {
                continue;
            };
            let binding = &router.lanes[*lane].binding;
            uncommitted[binding.table].conflicts += 1;
            if outcome.discarded {
                uncommitted[binding.table].discards += 1;
                discarded.push_str(&explain::discard_entry(
                    &router.job,
                    binding,
                    change,
                    *place,
                    conflict,
                ));
            }
            if let Some(column) =
                outcome.undecided_by.filter(|_| ledger.warned.insert(binding.target.to_string()))
            {
                warn!("{}", explain::undecided(binding, change, conflict, column));
            }
        }
    }

    pub async fn commit(&mut self, end: End) -> Result<(), Trouble> {
        if let Some((index, step)) = self.shared_keys.first() {
            let mistake =
                explain::refused(self.target, self.router, step, Refusal::Duplicate).await;
            return Err(Trouble { fault: mistake.into(), step: Some(*index) });
        }
        let mut checkpoint = self.checkpoint.clone();
        (checkpoint.sequence, checkpoint.position) = (end.sequence, end.position);
        checkpoint.origins.clone_from(&self.router.routes.own);
        let _committing = self.ledger.commit_lock.lock().await;
        self.target.commit(&checkpoint.to_json()).await?;
        *self.checkpoint = checkpoint;
        for (name, counts) in self.router.table_names.iter().zip(self.uncommitted.drain(..)) {
            if counts != Counts::default() {
                *self.ledger.statistics.entry(name.clone()).or_default() += counts;
            }
        }
        Ok(())
    }

    pub async fn rollback(&mut self) -> db::Result<()> {
        self.uncommitted.clear();
        self.shared_keys = SharedKeys::default();
        self.target.rollback().await
    }
}

/// At most `pieces` pieces, last first, as a stack takes them.
pub fn split(range: Range<usize>, pieces: usize) -> impl Iterator<Item = Range<usize>> {
    let size = range.len().div_ceil(pieces.max(1)).max(1);
    range.clone().step_by(size).rev().map(move |start| start..range.end.min(start + size))
}

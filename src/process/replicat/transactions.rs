//! Groups source transactions into target transactions, and narrows down a failure.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::Mutex;
use tracing::{debug, info, warn};

use super::apply::{Attempt, Refusal};
use super::checkpoint::Checkpoint;
use super::discard::DiscardFile;
use super::explain;
use super::intake::Delivery;
use super::router::Router;
use super::step::{Action, Place, Skipped, Step};
use crate::conflict::Outcome;
use crate::db::{self, ErrorKind, Patience, Target};
use crate::process::fault::{Fault, Result};
use crate::process::statistics::Reminder;
use crate::process::{Batching, Counts, Statistics};
use crate::row::{Operation, Position, Route};
use crate::trail::{Chunk, Record};

/// The memory that steps may take before they are applied. A larger transaction is applied in parts.
const BATCH_WEIGHT: usize = 24 << 20;
/// Into how many pieces a batch is cut when it fails.
const PIECES: usize = 16;
const CONTENTION_PAUSE: Duration = Duration::from_millis(20);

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

pub struct Transactions<'a> {
    writer: Writer<'a>,
    steps: Vec<Step>,
    weight: usize,
    /// The source transactions that end within `steps`.
    ends: Vec<End>,
    /// Set while the first transaction in `steps` has earlier parts that are applied and not committed.
    applied_in_part: Option<(usize, Reminder)>,
}

#[derive(Clone, Copy)]
struct End {
    steps: usize,
    sequence: u32,
    position: Position,
}

struct Writer<'a> {
    target: &'a mut dyn Target,
    router: &'a mut Router,
    checkpoint: &'a mut Checkpoint,
    ledger: &'a mut Ledger,
    /// By table number, for the open target transaction.
    uncommitted: Vec<Counts>,
}

/// A fault, and the step at fault if there is one.
struct Trouble {
    fault: Fault,
    step: Option<usize>,
}

impl<E: Into<Fault>> From<E> for Trouble {
    fn from(error: E) -> Self {
        Self { fault: error.into(), step: None }
    }
}

impl<'a> Transactions<'a> {
    pub fn new(
        target: &'a mut dyn Target,
        router: &'a mut Router,
        checkpoint: &'a mut Checkpoint,
        ledger: &'a mut Ledger,
    ) -> Self {
        let writer = Writer { target, router, checkpoint, ledger, uncommitted: Vec::new() };
        Self { writer, steps: Vec::new(), weight: 0, ends: Vec::new(), applied_in_part: None }
    }

    /// Before it fails, it commits every transaction ahead of the one at fault.
    pub async fn take(&mut self, delivery: Delivery) -> Result<()> {
        let outcome = match delivery {
            Delivery::Chunk(chunk) => self.route(chunk).await,
            Delivery::CaughtUp => return self.flush().await,
            Delivery::Failed(error) => Err(error.into()),
        };
        if self.weight >= BATCH_WEIGHT
            || matches!(outcome, Err(Fault::Located(_) | Fault::Group { .. }))
        {
            self.flush().await?;
        }
        outcome?;
        if self.weight >= BATCH_WEIGHT {
            self.apply_part().await?;
        }
        Ok(())
    }

    async fn route(&mut self, chunk: Chunk) -> Result<()> {
        let Writer { target, router, .. } = &mut self.writer;
        if let Some(header) = &chunk.header {
            router.start_file(header);
        }
        let routed = self.steps.len();
        for (offset, record) in chunk.records {
            let place = Place { sequence: chunk.sequence, offset };
            match record {
                Record::Table(layout) => router.define(layout),
                Record::Begin(_) => router.set_route(Route::new()),
                Record::Route(route) => router.set_route(route),
                Record::Change(table, change) => {
                    if !router.knows(table) {
                        router.learn(*target, table).await?;
                    }
                    router.route_change(table, change, place, &mut self.steps)?;
                }
                Record::Truncate(tables) => {
                    router.route_truncate(*target, &tables, place, &mut self.steps).await?
                }
                Record::Commit(position) => self.ends.push(End {
                    steps: self.steps.len(),
                    sequence: chunk.sequence,
                    position,
                }),
                Record::At(_) | Record::Progress(_) => {}
            }
        }
        self.weight += weight(&self.steps[routed..]);
        Ok(())
    }

    /// Commits the transactions that have ended.
    pub async fn flush(&mut self) -> Result<()> {
        let ends = std::mem::take(&mut self.ends);
        let Some(last) = ends.last() else { return Ok(()) };
        let start_of = |transaction: usize| {
            transaction.checked_sub(1).map_or(0, |previous| ends[previous].steps)
        };
        let mut todo = vec![0..ends.len(); 1];
        if self.applied_in_part.take().is_some() {
            self.writer
                .apply(&self.steps[..ends[0].steps])
                .await
                .map_err(|trouble| trouble.fault)?;
            self.writer.commit(ends[0]).await?;
            todo[0].start = 1;
        }
        let (mut abend, mut waiting) = (None, Reminder::new());
        while let Some(transactions) = todo.pop().filter(|transactions| !transactions.is_empty()) {
            let steps = start_of(transactions.start)..start_of(transactions.end);
            let Err(trouble) =
                self.writer.transact(&self.steps[steps.clone()], ends[transactions.end - 1]).await
            else {
                continue;
            };
            match trouble {
                Trouble { fault: Fault::Database(error), .. }
                    if error.kind == ErrorKind::Contended =>
                {
                    self.writer.rollback().await?;
                    if waiting.is_due() {
                        warn!("waiting for another transaction at the target: {error}");
                    }
                    tokio::time::sleep(CONTENTION_PAUSE).await;
                    todo.extend(split(transactions, 2));
                }
                Trouble { fault, step: Some(step) } => {
                    self.writer.rollback().await?;
                    todo = vec![
                        transactions.start
                            ..ends.partition_point(|end| end.steps <= steps.start + step);
                        1
                    ];
                    abend = Some(fault);
                }
                Trouble { fault, step: None } => return Err(fault),
            }
        }
        self.steps.drain(..last.steps);
        self.weight = weight(&self.steps);
        // A stop is only noticed at a pause, and SQLite never causes one.
        tokio::task::yield_now().await;
        abend.map_or(Ok(()), Err)
    }

    /// Applies what there is of a transaction that is too large to hold, and leaves it open.
    async fn apply_part(&mut self) -> Result<()> {
        if self.applied_in_part.is_none() {
            // Giving way would mean starting it all again.
            self.writer.target.begin(Patience::Waits).await?;
        }
        self.writer.apply(&self.steps).await.map_err(|trouble| trouble.fault)?;
        let (applied, progress) = self.applied_in_part.get_or_insert_with(|| (0, Reminder::new()));
        *applied += self.steps.len();
        if progress.is_due() {
            info!("{applied} changes so far in one transaction");
        }
        self.steps.clear();
        self.weight = 0;
        tokio::task::yield_now().await;
        Ok(())
    }
}

impl Writer<'_> {
    async fn transact(&mut self, steps: &[Step], end: End) -> std::result::Result<(), Trouble> {
        let began = Instant::now();
        self.target.begin(Patience::GivesWay).await?;
        self.apply(steps).await?;
        self.commit(end).await?;
        debug!("applied {} changes in {:.0?}", steps.len(), began.elapsed());
        Ok(())
    }

    /// Applies steps within the open transaction. What fails as a set is undone and tried in
    /// smaller pieces, in source order, until it succeeds or one change is to blame.
    async fn apply(&mut self, steps: &[Step]) -> std::result::Result<(), Trouble> {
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

    async fn commit(&mut self, end: End) -> db::Result<()> {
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

    async fn rollback(&mut self) -> db::Result<()> {
        self.uncommitted.clear();
        self.target.rollback().await
    }
}

/// At most `pieces` pieces, last first, as a stack takes them.
fn split(range: Range<usize>, pieces: usize) -> impl Iterator<Item = Range<usize>> {
    let size = range.len().div_ceil(pieces.max(1)).max(1);
    range.clone().step_by(size).rev().map(move |start| start..range.end.min(start + size))
}

fn weight(steps: &[Step]) -> usize {
    let of =
        |step: &Step| if let Action::Row(_, change) = &step.action { change.weight() } else { 0 };
    size_of_val(steps) + steps.iter().map(of).sum::<usize>()
}

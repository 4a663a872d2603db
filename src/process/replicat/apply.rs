//! Writes steps to the target in sets.
//!
//! A chain is first presumed to meet no conflict, and is written with its before image as the
//! condition. The rows of those that miss are then locked and read, and the resolver decides.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::step::{Action, Binding, Lane, LaneId, Step};
use super::waves::{self, Chain, Item};
use crate::bind::Matching;
use crate::conflict::{self, Failure, Outcome};
use crate::db::{self, RowUpdate, Target};
use crate::mapping::MappingError;
use crate::row::{Change, Row, Value, same};

/// Why steps were not applied.
#[derive(Debug)]
pub enum Refusal {
    Database(db::Error),
    /// With the target's row.
    Unresolved(Failure, Option<Row>),
    Mapping(MappingError),
    /// This many rows have the key, and the change does not say which it means.
    Ambiguous(usize),
    /// Two rows have a deferrable key when the transaction ends.
    Duplicate,
    /// A locked row was not there to be written, so two changes took the same one.
    Vanished,
}

impl From<db::Error> for Refusal {
    fn from(error: db::Error) -> Self {
        Self::Database(error)
    }
}

type Result<T> = std::result::Result<T, Refusal>;

/// One try at some steps. After a refusal, the caller undoes whatever it wrote.
pub struct Attempt<'a> {
    pub target: &'a mut dyn Target,
    pub lanes: &'a [Lane],
    /// Looks at the row before every write, which gives a duplicate key its proper name.
    pub is_wary: bool,
    /// The lane whose route the target is marking writes with.
    pub marked: Option<LaneId>,
    /// The steps that met a conflict, by index.
    pub conflicts: Vec<(usize, Outcome)>,
}

enum Write<'a> {
    Insert(Cow<'a, Row>),
    Update(RowUpdate),
    Delete(Row),
}

/// Writes of one kind together, each update and delete with the chain that it stands for.
#[derive(Default)]
struct Writes<'a, 'c> {
    inserts: Vec<Cow<'a, Row>>,
    updates: (Vec<RowUpdate>, Vec<&'c Chain<'a>>),
    deletes: (Vec<Row>, Vec<&'c Chain<'a>>),
}

impl<'a, 'c> Writes<'a, 'c> {
    fn push(&mut self, write: Write<'a>, chain: &'c Chain<'a>) {
        match write {
            Write::Insert(row) => self.inserts.push(row),
            Write::Update(update) => self.updates.extend([(update, chain)]),
            Write::Delete(pattern) => self.deletes.extend([(pattern, chain)]),
        }
    }
}

impl Attempt<'_> {
    pub async fn apply(&mut self, steps: &[Step]) -> Result<()> {
        // Foreign keys and triggers are off, so tables are independent of each other.
        let mut by_table: BTreeMap<usize, Vec<Item>> = BTreeMap::new();
        for (step, Step { action, .. }) in steps.iter().enumerate() {
            match action {
                Action::Skip(..) => {}
                Action::Row(lane, change) => {
                    let (binding, item) =
                        (&self.lanes[*lane].binding, Item { step, lane: *lane, change });
                    if binding.observes_order {
                        self.apply_tables(std::mem::take(&mut by_table)).await?;
                        self.apply_run(&[item]).await?;
                    } else {
                        by_table.entry(binding.table).or_default().push(item);
                    }
                }
                Action::Truncate(lanes) => {
                    self.apply_tables(std::mem::take(&mut by_table)).await?;
                    self.truncate(lanes).await?;
                }
            }
        }
        self.apply_tables(by_table).await
    }

    /// One statement, since tables that a foreign key joins can only be emptied together.
    async fn truncate(&mut self, lanes: &[LaneId]) -> Result<()> {
        let tables: Vec<_> =
            lanes.iter().map(|lane| self.lanes[*lane].binding.target.clone()).collect();
        // The statement can carry only one route, so it gets one that has been to all its sources.
        let mut route = Vec::new();
        for hop in lanes.iter().flat_map(|lane| &self.lanes[*lane].route) {
            if !route.contains(hop) {
                route.push(hop.clone());
            }
        }
        self.marked = None;
        self.target.mark(&route).await?;
        Ok(self.target.truncate(&tables).await?)
    }

    async fn apply_tables(&mut self, by_table: BTreeMap<usize, Vec<Item<'_>>>) -> Result<()> {
        let lanes = self.lanes;
        for items in by_table.values() {
            // Two bindings of one table have different columns, so their changes stay in order.
            for run in
                items.chunk_by(|a, b| lanes[a.lane].binding.handle == lanes[b.lane].binding.handle)
            {
                self.apply_run(run).await?;
            }
        }
        Ok(())
    }

    async fn apply_run(&mut self, items: &[Item<'_>]) -> Result<()> {
        let binding = &self.lanes[items[0].lane].binding;
        for mut wave in waves::sort(binding, items) {
            waves::arrange(binding, &mut wave);
            for chains in wave.chunk_by(|a, b| a.first.lane == b.first.lane) {
                let lane = chains[0].first.lane;
                if self.marked.replace(lane) != Some(lane) {
                    self.target.mark(&self.lanes[lane].route).await?;
                }
                self.apply_chains(binding, chains).await?;
            }
        }
        Ok(())
    }

    async fn apply_chains(&mut self, binding: &Binding, chains: &[Chain<'_>]) -> Result<()> {
        let (mut writes, mut unsettled) = (Writes::default(), Vec::new());
        for chain in chains {
            match presume(binding, chain, self.is_wary) {
                Some(write) => writes.push(write, chain),
                None => unsettled.push(chain),
            }
        }
        unsettled.extend(self.delete_and_update(binding, &mut writes).await?);
        if !unsettled.is_empty() {
            let keys: Vec<&Row> =
                unsettled.iter().map(|chain| chain.first.change.locator()).collect();
            let mut found = vec![Vec::new(); keys.len()];
            for (index, row) in self.target.lock(binding.handle, &keys).await? {
                found[index].push(row);
            }
            let mut normal = Vec::new().into_iter();
            if binding.compares_foreign_text() {
                normal = self.target.normalise(binding.handle, &keys).await?.into_iter();
            }
            for (chain, rows) in unsettled.into_iter().zip(found) {
                let mut first = Cow::Borrowed(chain.first.change);
                if let Some(locator) = normal.next() {
                    *first.to_mut().locator_mut() = locator;
                }
                self.settle(binding, chain, &first, choose(&first, rows)?, &mut writes)?;
            }
            if !self.delete_and_update(binding, &mut writes).await?.is_empty() {
                return Err(Refusal::Vanished);
            }
        }
        // Last, when the other writes have given up the unique values that they were going to.
        if !writes.inserts.is_empty() {
            self.target
                .insert(binding.handle, &writes.inserts.iter().map(Cow::as_ref).collect::<Vec<_>>())
                .await?;
        }
        Ok(())
    }

    /// Returns the chains whose write found no row.
    async fn delete_and_update<'a, 'c>(
        &mut self,
        binding: &Binding,
        writes: &mut Writes<'a, 'c>,
    ) -> Result<Vec<&'c Chain<'a>>> {
        let mut missed = Vec::new();
        let (patterns, chains) = std::mem::take(&mut writes.deletes);
        if !chains.is_empty() {
            let misses = self.target.delete(binding.handle, &patterns).await?;
            missed.extend(misses.into_iter().map(|index| chains[index]));
        }
        let (updates, chains) = std::mem::take(&mut writes.updates);
        if !chains.is_empty() {
            let misses = self.target.update(binding.handle, &updates).await?;
            missed.extend(misses.into_iter().map(|index| chains[index]));
        }
        Ok(missed)
    }

    /// Runs a chain through the resolver from the row that is really there, and writes the difference.
    fn settle<'a, 'c>(
        &mut self,
        binding: &Binding,
        chain: &'c Chain<'a>,
        first: &Change,
        current: Option<Row>,
        writes: &mut Writes<'a, 'c>,
    ) -> Result<()> {
        let map = &binding.map;
        let mut row = current.clone();
        let mut was_gone = false;
        for item in [&Item { change: first, ..chain.first }].into_iter().chain(&chain.rest) {
            let outcome = conflict::resolve(&map.rules, item.change, &mut row)
                .map_err(|failure| Refusal::Unresolved(failure, row.clone()))?;
            if outcome.conflict.is_some() {
                self.conflicts.push((item.step, outcome));
                row.iter_mut()
                    .try_for_each(|row| map.mapping.fit(row, map.rules.delta_columns()))
                    .map_err(Refusal::Mapping)?;
            }
            was_gone |= row.is_none();
        }
        let pattern = |current: &Row| match map.matching {
            Matching::Unique => only(current, map.rules.key.iter().copied()),
            _ => current.clone(),
        };
        match (current, row) {
            (Some(current), Some(row)) if !was_gone => {
                let values =
                    only(&row, (0..row.len()).filter(|column| row[*column] != current[*column]));
                if !values.iter().all(Value::is_absent) {
                    writes.push(
                        Write::Update(RowUpdate { pattern: pattern(&current), values }),
                        chain,
                    );
                }
            }
            (current, row) => {
                let delete = current.map(|current| Write::Delete(pattern(&current)));
                let insert = row.map(|row| Write::Insert(Cow::Owned(row)));
                delete.into_iter().chain(insert).for_each(|write| writes.push(write, chain));
            }
        }
        Ok(())
    }
}

/// The one write that a chain comes to if its first change meets no conflict, provided that the
/// later ones then cannot meet any.
fn presume<'a>(binding: &Binding, chain: &Chain<'a>, is_wary: bool) -> Option<Write<'a>> {
    let (rules, first) = (&binding.map.rules, chain.first.change);
    let is_unique = binding.map.matching == Matching::Unique;
    let follow = |row: &mut Option<Row>| {
        chain.rest.iter().try_for_each(|item| {
            conflict::detect(rules, item.change, row.as_deref())
                .is_none()
                .then(|| conflict::apply(item.change, row))
        })
    };
    let before = match first {
        // Any number of rows may have NULL in a unique key.
        Change::Insert { after }
            if is_unique && rules.key.iter().any(|column| after[*column].is_null()) =>
        {
            return Some(Write::Insert(Cow::Borrowed(after)));
        }
        _ if is_wary && is_unique => return None,
        Change::Insert { .. } if binding.probes_inserts() => return None,
        Change::Insert { after } if chain.rest.is_empty() => {
            return Some(Write::Insert(Cow::Borrowed(after)));
        }
        Change::Insert { after } => {
            let mut row = Some(after.clone());
            follow(&mut row)?;
            return row.map(|row| Write::Insert(Cow::Owned(row)));
        }
        _ if matches!(binding.map.matching, Matching::Declared | Matching::Deferrable) => {
            return None;
        }
        _ if chain.rest.iter().any(|item| matches!(item.change, Change::Insert { .. })) => {
            return None;
        }
        Change::Update { before, .. } | Change::Delete { before } => before,
    };
    let pattern = only(before, rules.key.iter().copied().chain(conflict::compared(rules, first)));
    if !chain.rest.is_empty() {
        let mut known = Some(pattern.clone());
        conflict::apply(first, &mut known);
        follow(&mut known)?;
    }
    let mut written = Some(vec![Value::Absent; before.len()]);
    chain.items().for_each(|item| conflict::apply(item.change, &mut written));
    let Some(values) = written else { return Some(Write::Delete(pattern)) };
    let mut set = binding
        .map
        .mapping
        .columns
        .iter()
        .zip(&values)
        .filter(|(_, value)| !value.is_absent())
        .peekable();
    // Otherwise only the row can tell what there is to write, if anything.
    let is_settable = set.peek().is_some() && set.all(|(column, _)| !column.target.is_write_once);
    is_settable.then_some(Write::Update(RowUpdate { pattern, values }))
}

/// Of the rows that have a change's key, the one that it means.
fn choose(change: &Change, mut rows: Vec<Row>) -> Result<Option<Row>> {
    let count = rows.len();
    if count > 1 {
        let before = change.before().ok_or(Refusal::Ambiguous(count))?;
        rows.retain(|row| {
            before.iter().zip(row).all(|(old, value)| old.is_absent() || same(old, value))
        });
        let are_twins = !before.iter().any(Value::is_absent);
        if rows.is_empty() || (rows.len() > 1 && !are_twins) {
            return Err(Refusal::Ambiguous(count));
        }
    }
    Ok(rows.pop())
}

/// The row with all other columns absent.
fn only(row: &Row, columns: impl Iterator<Item = usize>) -> Row {
    let mut partial = vec![Value::Absent; row.len()];
    columns.for_each(|column| partial[column] = row[column].clone());
    partial
}

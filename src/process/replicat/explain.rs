//! The wording of abends and discard entries. Each names the table, the row, the place in the
//! trail and the parameter line.

use std::fmt::Write as _;

use super::apply::Refusal;
use super::router::Router;
use super::step::{Action, Binding, Place, Step};
use crate::conflict::Failure;
use crate::db::{self, Claim, ErrorKind, Shape, Target};
use crate::diagnostic::{Diagnostic, Location};
use crate::mapping::MappingError;
use crate::name::Id;
use crate::plan::Conflict;
use crate::process::ReplicatJob;
use crate::row::{Change, Row, same, show_row};

const RESUMES: &str = "nothing of its transaction is applied, and the next run starts with it";

pub async fn refused(
    target: &mut dyn Target,
    router: &Router,
    step: &Step,
    refusal: Refusal,
) -> Diagnostic {
    let job = &router.job;
    let (binding, change) = match &step.action {
        Action::Row(lane, change) => (&router.lanes[*lane].binding, Some(change)),
        Action::Truncate(lanes) => (&router.lanes[lanes[0]].binding, None),
        Action::Skip(..) => unreachable!("a skipped step asks nothing of the target"),
    };
    let mut at = &binding.rule.target.at;
    let mut in_the_way = None;
    let (code, cause, help) = match refusal {
        Refusal::Database(error) => {
            if let Some(change) = change.filter(|_| error.kind == ErrorKind::Rejected) {
                in_the_way = holder_of_unique_value(target, binding, change).await.ok().flatten();
            }
            let help = error.help.unwrap_or_else(|| "mend the target, and run again".to_owned());
            ("rejected", error.message, help)
        }
        Refusal::Unresolved(failure, current) => {
            in_the_way = current;
            let (conflict, cause, help) = unresolved(binding, failure);
            at = rule_for(binding, conflict);
            ("conflict", cause, help)
        }
        Refusal::Mapping(error) => {
            ("misfit", error.to_string(), "widen the target's column".to_owned())
        }
        Refusal::Ambiguous(count) => {
            let help = "remove the duplicates, or give KEYCOLS columns that tell the rows apart";
            ("ambiguous-row", format!("{count} rows of the target have its key"), help.to_owned())
        }
        Refusal::Duplicate => {
            let help = "remove the row that only the target has";
            (
                "rejected",
                "its transaction ends with two rows of the target under one key".to_owned(),
                help.to_owned(),
            )
        }
        Refusal::Vanished => (
            "rejected",
            "the target did not write the row".to_owned(),
            "look for a trigger or rule that swallows it".to_owned(),
        ),
    };
    let what = change.map_or_else(
        || format!("the TRUNCATE of {}", binding.target),
        |change| subject(binding, change),
    );
    let mut message =
        format!("cannot apply {what}: {cause}{}", details(job, binding, change, step.place));
    if let Some(row) = in_the_way {
        let _ = write!(message, "\ntarget: {}", show(binding, &row));
    }
    Diagnostic::error(code, at, message).with_help(format!("{help}; {RESUMES}"))
}

fn unresolved(binding: &Binding, failure: Failure) -> (Conflict, String, String) {
    let name = |column: usize| &binding.map.mapping.columns[column].target.name;
    match failure {
        Failure::NoRule(conflict) => {
            let (situation, resolution) = match conflict {
                Conflict::InsertRowExists => {
                    ("the target already has a row with this key", "OVERWRITE")
                }
                Conflict::UpdateRowExists | Conflict::DeleteRowExists => {
                    ("the target's row is not as the source's was", "OVERWRITE")
                }
                Conflict::UpdateRowMissing => ("the target has no such row", "OVERWRITE"),
                Conflict::DeleteRowMissing => ("the target has no such row", "DISCARD"),
            };
            let help = format!(
                "mend the row, or add a rule such as RESOLVECONFLICT ({conflict}, (DEFAULT, {resolution}))"
            );
            (conflict, format!("{situation}, and the MAP has no rule for {conflict}"), help)
        }
        Failure::ValueAbsent(conflict, column) => {
            let cure =
                binding.source.whole_image_statement.as_deref().unwrap_or("GETBEFORECOLS with ALL");
            let help = format!(
                "mend the row by hand; for later changes, use FETCHCOLS ({}) or, at the source: {cure}",
                name(column)
            );
            (
                conflict,
                format!(
                    "resolving {conflict} needs {}, which the trail does not hold",
                    name(column)
                ),
                help,
            )
        }
        Failure::NotANumber(column) => {
            let cause = format!(
                "USEDELTA cannot add to {}, since one of its values is NULL or not a number",
                name(column)
            );
            (
                Conflict::UpdateRowExists,
                cause,
                "mend the row, and declare the column NOT NULL".to_owned(),
            )
        }
        Failure::Incomparable(conflict, column) => {
            let cause = format!(
                "resolving {conflict} compares two values of {} that are of different kinds",
                name(column)
            );
            (conflict, cause, "mend the row, and store one kind of value in the column".to_owned())
        }
    }
}

fn rule_for(binding: &Binding, conflict: Conflict) -> &Location {
    let rules = &binding.rule.conflicts;
    let written = match conflict {
        Conflict::InsertRowExists => rules.insert_row_exists.as_ref().map(|rule| &rule.at),
        Conflict::UpdateRowExists => rules.update_row_exists.as_ref().map(|rule| &rule.at),
        Conflict::UpdateRowMissing => rules.update_row_missing.as_ref().map(|rule| &rule.at),
        Conflict::DeleteRowExists => rules.delete_row_exists.as_ref().map(|rule| &rule.at),
        Conflict::DeleteRowMissing => rules.delete_row_missing.as_ref().map(|rule| &rule.at),
    };
    written.unwrap_or(&binding.rule.target.at)
}

/// Another row that has the change's value for one of the target's unique keys.
async fn holder_of_unique_value(
    target: &mut dyn Target,
    binding: &Binding,
    change: &Change,
) -> db::Result<Option<Row>> {
    let map = &binding.map;
    let Some(after) = change.after() else { return Ok(None) };
    let is_itself = |row: &Row| {
        map.rules.key.iter().all(|column| same(&row[*column], &change.locator()[*column]))
    };
    for key in map.other_keys.iter().chain([&map.rules.key]) {
        if key.iter().all(|column| !after[*column].is_null() && !after[*column].is_absent()) {
            let shape = Shape {
                table: binding.target.clone(),
                columns: map.mapping.targets(),
                key: key.clone(),
                key_is_unique: true,
            };
            let handle = target.prepare(shape).await?;
            if let Some((_, row)) =
                target.lock(handle, &[after]).await?.into_iter().find(|(_, row)| !is_itself(row))
            {
                return Ok(Some(row));
            }
        }
    }
    Ok(None)
}

pub fn unmappable(
    job: &ReplicatJob,
    binding: &Binding,
    change: &Change,
    place: Place,
    error: &MappingError,
) -> Diagnostic {
    let message = format!(
        "cannot apply {}: {error}{}",
        subject(binding, change),
        details(job, binding, Some(change), place)
    );
    let help = match error {
        MappingError::NotLogged { .. } => "log whole rows at the source",
        _ => "change the target's column to hold it",
    };
    Diagnostic::error("misfit", &binding.rule.target.at, message)
        .with_help(format!("{help}; {RESUMES}"))
}

pub fn blocked(job: &ReplicatJob, mistake: &Diagnostic, place: Place) -> Diagnostic {
    let message = format!("{}\ntrail:  {}", mistake.message, position(job, place));
    let help = "this change was captured without them: run without the clause until the Replicat is past it";
    Diagnostic { message, ..mistake.clone() }.with_help(help)
}

pub fn truncate_unstated(job: &ReplicatJob, binding: &Binding, place: Place) -> Diagnostic {
    let message = format!(
        "{} was truncated, and this file does not say what to do about that{}",
        binding.source.name,
        details(job, binding, None, place)
    );
    let help = format!(
        "above this MAP, write GETTRUNCATES to empty {} too, or IGNORETRUNCATES to keep its rows",
        binding.target
    );
    Diagnostic::error("truncate", &binding.rule.source.at, message).with_help(help)
}

pub fn truncate_of_shared_table(
    job: &ReplicatJob,
    binding: &Binding,
    other: &Claim,
    place: Place,
) -> Diagnostic {
    let message = format!(
        "{} was truncated, but {} also holds rows from another source: {}{}",
        binding.source.name,
        binding.target,
        route(other),
        details(job, binding, None, place)
    );
    let help = "delete this source's rows by hand, and write IGNORETRUNCATES above this MAP";
    Diagnostic::error("truncate", &binding.rule.target.at, message).with_help(help)
}

pub fn second_route(binding: &Binding, claim: &Claim, standing: &Claim) -> Diagnostic {
    let message = format!(
        "the same changes reach {} by two routes, and would be applied twice\nin use: {}\nsecond: {}",
        binding.target,
        route(standing),
        route(claim)
    );
    let exclusion = "give each Replicat a USERID, and write TRANLOGOPTIONS EXCLUDEUSER with that user in each Extract";
    let help = match (standing.route.len(), claim.route.len()) {
        _ if (&standing.route, standing.trail) == (&claim.route, claim.trail) => {
            format!("{} already applies this trail to this table: map it in one Replicat only. A Replicat that is renamed is a new one, and would start from the trail's beginning", standing.replicat)
        }
        (1, 1) => "two Extracts capture this table for one target: map it from only one, or tear down the Replicat of the other".to_owned(),
        (1, _) => format!("in a mesh, {exclusion}. Then write EXCLUDETAG 00 in this file, to pass over what its trail already holds"),
        _ => format!("leave this table out of this Replicat. For a mesh, {exclusion}, and then, {}", db::START_AFRESH),
    };
    Diagnostic::error("two-routes", &binding.rule.source.at, message).with_help(help)
}

pub fn doubtful_origin(binding: &Binding, origin: Id) -> Diagnostic {
    let message = format!(
        "cannot tell whether these changes began in this {}, or in a database that this one is a copy of",
        binding.target
    );
    let help = format!(
        "if the replication slot rgg_…_{origin} was copied with the data folder, drop it here; \
         if it belongs here, run its Extract once"
    );
    Diagnostic::error("doubtful-origin", &binding.rule.target.at, message).with_help(help)
}

pub fn undecided(binding: &Binding, change: &Change, conflict: Conflict, column: usize) -> String {
    format!(
        "{} met a tie or a NULL in {}, so the sites may now differ; to settle ties, use the EQ form of the rule at {} \
         at one site only. Further ties in this table are not logged",
        subject(binding, change),
        binding.map.mapping.columns[column].target.name,
        rule_for(binding, conflict)
    )
}

pub fn discard_entry(
    job: &ReplicatJob,
    binding: &Binding,
    change: &Change,
    place: Place,
    conflict: Conflict,
) -> String {
    let mut entry = format!(
        "{:.3} discarded {} from {} to {}: {conflict}\n  rule:  {}\n  trail: {}\n",
        jiff::Timestamp::now(),
        change.operation(),
        binding.source.name,
        binding.target,
        rule_for(binding, conflict),
        position(job, place)
    );
    for (image, row) in images(change) {
        let _ = writeln!(entry, "  {image}:");
        for (name, value) in
            binding.map.mapping.names().zip(row).filter(|(_, value)| !value.is_absent())
        {
            let _ = writeln!(entry, "    {name} = {value:#}");
        }
    }
    entry + "\n"
}

fn subject(binding: &Binding, change: &Change) -> String {
    let columns = &binding.map.mapping.columns;
    let key = binding
        .map
        .rules
        .key
        .iter()
        .map(|column| (columns[*column].target.name.as_str(), &change.locator()[*column]));
    format!("the {} of {} ({})", change.operation(), binding.target, show_row(key))
}

fn details(job: &ReplicatJob, binding: &Binding, change: Option<&Change>, place: Place) -> String {
    let mut details = format!("\ntrail:  {}", position(job, place));
    for (image, row) in change.into_iter().flat_map(images) {
        let _ = write!(details, "\n{:7} {}", format!("{image}:"), show(binding, row));
    }
    details
}

fn images(change: &Change) -> impl Iterator<Item = (&str, &Row)> {
    [("before", change.before()), ("after", change.after())]
        .into_iter()
        .filter_map(|(image, row)| Some((image, row?)))
}

fn show(binding: &Binding, row: &Row) -> String {
    show_row(binding.map.mapping.names().zip(row))
}

fn position(job: &ReplicatJob, place: Place) -> String {
    format!("{}, offset {}", job.trail.file(place.sequence).display(), place.offset)
}

fn route(claim: &Claim) -> String {
    let hops: Vec<String> =
        claim.route.iter().map(|hop| format!("{} in database {}", hop.table, hop.origin)).collect();
    format!("{} → Replicat {}", hops.join(" → "), claim.replicat)
}

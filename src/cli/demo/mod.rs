//! `rgg demo`: two SQLite sites, the real engine, and conflicts between them.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, OptionalExtension};

use super::deployment::{load, on_runtime};
use super::render::report;
use super::{Failure, print, table};
use crate::process::{self, Counts, Until};
use crate::site::Options;

const SITES: [&str; 2] = ["east", "west"];
const SCHEMA: &str = "
    PRAGMA journal_mode = WAL;
    CREATE TABLE stock (item TEXT PRIMARY KEY, price INTEGER NOT NULL, on_hand INTEGER NOT NULL, changed_at TEXT NOT NULL)";

#[derive(clap::Args)]
pub(super) struct Args {
    /// A new or empty folder for the two sites [default: rgg-demo]
    folder: Option<PathBuf>,
}

#[derive(Clone, Copy)]
enum Act {
    Add(u32),
    Reprice(u32),
    Sell(u32),
    Remove,
}

/// An item, what each site does to it, and the rule that should settle it. West acts later.
const CLASHES: [(&str, [Act; 2], &str); 5] = [
    ("bolt", [Act::Reprice(12), Act::Reprice(15)], "USEMAX: the later change wins"),
    ("nut", [Act::Sell(30), Act::Sell(5)], "USEDELTA: both sales count"),
    ("rivet", [Act::Add(7), Act::Add(8)], "USEMAX: the later insert wins"),
    ("screw", [Act::Reprice(11), Act::Remove], "OVERWRITE, IGNORE: the update wins"),
    ("washer", [Act::Remove, Act::Remove], "DISCARD: noted in dirrpt/rep.dsc"),
];

impl Act {
    fn perform(self, site: &Connection, item: &str, time: &str) -> rusqlite::Result<usize> {
        match self {
            Self::Add(price) => {
                site.execute("INSERT INTO stock VALUES (?1, ?2, 100, ?3)", (item, price, time))
            }
            Self::Reprice(price) => site.execute(
                "UPDATE stock SET price = ?2, changed_at = ?3 WHERE item = ?1",
                (item, price, time),
            ),
            Self::Sell(count) => site.execute(
                "UPDATE stock SET on_hand = on_hand - ?2, changed_at = ?3 WHERE item = ?1",
                (item, count, time),
            ),
            Self::Remove => site.execute("DELETE FROM stock WHERE item = ?1", [item]),
        }
    }

    fn describe(self) -> String {
        match self {
            Self::Add(price) => format!("adds it at ${price}"),
            Self::Reprice(price) => format!("prices it at ${price}"),
            Self::Sell(count) => format!("sells {count}"),
            Self::Remove => "deletes it".to_owned(),
        }
    }
}

pub(super) fn run(args: &Args) -> Result<(), Failure> {
    let numbered = (2..).map(|number| PathBuf::from(format!("rgg-demo-{number}")));
    let mut names = std::iter::once("rgg-demo".into()).chain(numbered);
    let folder =
        args.folder.clone().or_else(|| names.find(|name| !name.exists())).unwrap_or_default();
    if fs::read_dir(&folder).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(Failure::Usage(format!(
            "`{}` is not empty; name a new folder",
            folder.display()
        )));
    }
    on_runtime(tracing::Level::WARN, perform(&folder))
}

async fn perform(folder: &Path) -> Result<(), Failure> {
    let shown = folder.display();
    let failed =
        |error: &dyn Error| Failure::Error(format!("cannot write the demo to `{shown}`: {error}"));
    let sqlite = |error: rusqlite::Error| failed(&error);
    let [east, west] = SITES;
    let sites = [write_site(folder, east, west), write_site(folder, west, east)];
    let sites =
        sites.into_iter().collect::<Result<Vec<_>, _>>().map_err(|error| failed(&*error))?;
    print(&format!(
        "1. Wrote two sites, {shown}/{east} and {shown}/{west}. Each has a SQLite database, an Extract and a Replicat.\n"
    ))?;
    replicate(folder).await?;

    for (item, ..) in CLASHES.iter().filter(|(_, acts, _)| !matches!(acts[0], Act::Add(_))) {
        Act::Add(10).perform(&sites[0], item, "2030-01-01 09:00").map_err(sqlite)?;
    }
    let arrived = replicate(folder).await?.inserts;
    print(&format!(
        "2. Stocked {east} with 100 of each item at $10. {arrived} rows arrived at {west}.\n"
    ))?;

    for (item, acts, _) in CLASHES {
        for ((act, site), time) in
            acts.iter().zip(&sites).zip(["2030-01-01 10:00", "2030-01-01 10:01"])
        {
            act.perform(site, item, time).map_err(sqlite)?;
        }
    }
    let conflicts = replicate(folder).await?.conflicts;
    print(&format!(
        "3. Changed the same rows at both sites while replication was stopped. It then met {conflicts} conflicts:\n\n"
    ))?;

    let (mut rows, mut agree) = (Vec::new(), true);
    for (item, [first, second], rule) in CLASHES {
        let [at_east, at_west] =
            [stock(&sites[0], item).map_err(sqlite)?, stock(&sites[1], item).map_err(sqlite)?];
        agree &= at_east == at_west;
        rows.push(vec![
            item.to_owned(),
            first.describe(),
            second.describe(),
            at_east,
            at_west,
            rule.to_owned(),
        ]);
    }
    print(&table(
        &["item", "east", "west, later", "east ends", "west ends", "rule"],
        rows,
        usize::MAX,
    ))?;
    if !agree {
        return Err(Failure::Error("the sites differ".to_owned()));
    }
    print(&format!(
        "\nThe sites agree. To see the rules, and then to replicate what you write to either shop.db:\n\n  \
         rgg plan {shown}/{east}/dirprm/rep.prm\n  \
         rgg run {shown}\n"
    ))
}

fn write_site(folder: &Path, name: &str, other: &str) -> Result<Connection, Box<dyn Error>> {
    let parameters = folder.join(name).join("dirprm");
    fs::create_dir_all(&parameters)?;
    fs::write(parameters.join("ext.prm"), include_str!("extract.prm"))?;
    fs::write(parameters.join("rep.prm"), include_str!("replicat.prm"))?;
    fs::write(
        parameters.join("groups.oby"),
        format!("ADD REPLICAT rep, EXTTRAIL ../{other}/dirdat/aa\n"),
    )?;
    let database = Connection::open(folder.join(name).join("shop.db"))?;
    database.execute_batch(SCHEMA)?;
    Ok(database)
}

/// Does what `rgg run FOLDER --until-idle` does, and adds up what the Replicats counted.
async fn replicate(folder: &Path) -> Result<Counts, Failure> {
    let jobs = load(&[folder.to_owned()], &Options::default())?;
    let outcome = process::run(jobs, Until::Idle, std::future::pending()).await;
    report(&outcome.errors)?;
    let mut total = Counts::default();
    let replicats = outcome.statistics.into_iter().filter(|(group, _)| group.ends_with("rep"));
    replicats.flat_map(|(_, tables)| tables.into_values()).for_each(|counts| total += counts);
    Ok(total)
}

fn stock(site: &Connection, item: &str) -> rusqlite::Result<String> {
    let sql = "SELECT on_hand || ' at $' || price FROM stock WHERE item = ?1";
    Ok(site
        .query_one(sql, [item], |row| row.get(0))
        .optional()?
        .unwrap_or_else(|| "gone".to_owned()))
}

//! `kill -9` under load loses nothing and doubles nothing.
//!
//! The tables are those on which a replay cannot hide: one with no key, and a `USEDELTA` counter
//! that every site adds to.

use std::thread;
use std::time::Duration;

use crate::routes::{CHAIN, MESH, all_but_applied_work, network};
use crate::scenarios;
use crate::support::*;

scenarios!(like_pairs: one_way_survives_a_hundred_kills, a_backlog_survives_kills_as_it_drains);

#[test]
fn a_chain_of_both_databases_survives_a_hundred_kills() {
    let pair = Pair(Engine::Sqlite, Engine::Postgres);
    let sites = network(pair, SCHEMA, CHAIN, ALL_TABLES, MAPS);
    let sites = sites.each_ref();
    let [head, middle] = write_under_kills(&sites, [0, 1]);

    assert_holds(sites[0], &[head]);
    assert_holds(sites[1], &[head, middle]);
    assert_holds(sites[2], &[head, middle]);
}

#[test]
fn a_mesh_of_both_databases_survives_a_hundred_kills() {
    let pair = Pair(Engine::Postgres, Engine::Sqlite);
    let sites = network(pair, SCHEMA, MESH, &all_but_applied_work(), MAPS);
    let sites = sites.each_ref();
    let written = write_under_kills(&sites, [0, 1, 2]);

    for site in sites {
        assert_holds(site, &written);
    }
}

fn one_way_survives_a_hundred_kills(pair: Pair) {
    let flow = OneWay::new(pair, SCHEMA).logging_whole_rows().replicat(MAPS).capturing();
    let [at_source, at_target] = write_under_kills(&flow.sites(), [0, 1]);

    assert_holds(&flow.source, &[at_source]);
    assert_holds(&flow.target, &[at_source, at_target]);
}

/// A backlog takes other paths: large reads, merged changes, and files that roll over.
fn a_backlog_survives_kills_as_it_drains(pair: Pair) {
    const BURSTS: usize = 12;
    const TRANSACTIONS: usize = 300;
    let flow = OneWay::new(pair, &format!("{SCHEMA}; {EVENTS}")).logging_whole_rows();
    let maps = format!("{MAPS}\nMAP public.event, TARGET public.event;");
    let flow = flow.replicat(&maps).rolling_over_each_megabyte().capturing();
    let mut application = flow.source.connect();
    let ballast = "x".repeat(2000);

    for burst in 0..BURSTS {
        for n in burst * TRANSACTIONS + 1..=(burst + 1) * TRANSACTIONS {
            let sql = format!("{}; INSERT INTO event VALUES ({n}, '{ballast}')", transaction(0, n));
            application.transact(&sql);
        }
        let running = flow.start();
        vary_the_moment(burst);
        running.kill();
    }
    flow.deliver();

    assert!(flow.source.trail_files().len() > 1);
    assert_holds(&flow.target, &[BURSTS * TRANSACTIONS]);
    flow.assert_events_arrived_once(BURSTS * TRANSACTIONS);
}

const ROUNDS: usize = 100;

/// How many of each writer's latest rows the table `recent` keeps.
const WINDOW: usize = 5;

const MAPS: &str = "
    MAP public.journal, TARGET public.journal;
    MAP public.recent, TARGET public.recent;
    MAP public.counter, TARGET public.counter, COMPARECOLS (ON UPDATE ALL),
      RESOLVECONFLICT (UPDATEROWEXISTS, (sums, USEDELTA, COLS (total)), (DEFAULT, OVERWRITE));";

const SCHEMA: &str = "
    CREATE TABLE journal (writer integer, n integer);
    CREATE TABLE recent (writer integer, n integer, age integer, PRIMARY KEY (writer, n));
    CREATE TABLE counter (id integer PRIMARY KEY, total integer);
    INSERT INTO counter VALUES (1, 0)";

fn transaction(writer: usize, n: usize) -> String {
    format!(
        "UPDATE counter SET total = total + 1;
         INSERT INTO journal VALUES ({writer}, {n});
         UPDATE recent SET age = age + 1 WHERE writer = {writer};
         DELETE FROM recent WHERE writer = {writer} AND age = {WINDOW};
         INSERT INTO recent VALUES ({writer}, {n}, 0)"
    )
}

/// Runs each site as a process and kills them in turn while `writers` write, then drains what is
/// left. Returns how many transactions each writer committed.
fn write_under_kills<const N: usize>(sites: &[&Site], writers: [usize; N]) -> [usize; N] {
    for site in sites.iter().filter(|site| site.engine() == Engine::Sqlite) {
        site.connect().execute("PRAGMA journal_mode = WAL");
    }
    let launch = |site: &Site| rgg("run").sites(&[site]).spawn();
    let mut processes: Vec<_> = sites.iter().map(|site| launch(site)).collect();
    let loads = writers.map(|writer| Load::start(sites[writer], move |n| transaction(writer, n)));

    let mut last_site = sites[sites.len() - 1].connect();
    let mut progress = || last_site.value("SELECT count(*) FROM journal WHERE writer = 0");
    for round in 0..ROUNDS {
        let victim = sites[round % sites.len()];
        // Most kills strike a process at work. The rest strike while it starts and recovers.
        if round % 4 != 0 {
            processes[0].wait_for_groups(victim.group_count());
            let before = progress();
            wait_until("rows flow from the first site to the last", || {
                processes.iter_mut().for_each(Running::assert_alive);
                progress() != before
            });
        }
        vary_the_moment(round);
        processes.remove(0).kill();
        processes.push(launch(victim));
    }

    let written = loads.map(Load::stop);
    processes.into_iter().for_each(Running::kill);
    deliver(sites);
    written
}

/// Waits for nothing in particular: it spreads the kills over the phases of a batch.
fn vary_the_moment(round: usize) {
    thread::sleep(Duration::from_micros(round as u64 * 7919 % 60_000));
}

/// Checks that `site` has exactly the first `written[w]` transactions of each writer `w`.
#[track_caller]
fn assert_holds(site: &Site, written: &[usize]) {
    let writers = || written.iter().enumerate();
    let journal: Vec<_> = writers().map(|(writer, n)| format!("{writer}|{n}|{n}|{n}")).collect();
    assert_eq!(
        site.rows(
            "SELECT writer, count(*), count(DISTINCT n), max(n) FROM journal GROUP BY 1 ORDER BY 1"
        ),
        journal
    );
    let recent: Vec<_> = writers()
        .flat_map(|(writer, n)| (0..WINDOW).map(move |age| format!("{writer}|{}|{age}", n - age)))
        .collect();
    assert_eq!(site.rows("SELECT * FROM recent ORDER BY writer, age"), recent);
    assert_eq!(site.value("SELECT total FROM counter"), written.iter().sum::<usize>().to_string());
}

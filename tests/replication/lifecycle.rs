//! Starting, stopping and removing groups.

use rustix::process::Signal;

use crate::scenarios;
use crate::support::*;

scenarios!(like_pairs:
    a_signal_stops_a_busy_run_cleanly,
    until_idle_ends_although_writes_go_on,
    a_second_copy_of_a_group_is_refused,
    groups_of_one_name_at_two_sites_do_not_meet,
    loose_files_take_the_database_from_the_command_line,
    teardown_leaves_the_databases_as_it_found_them,
);

fn a_signal_stops_a_busy_run_cleanly(pair: Pair) {
    let flow = pair.event_flow();
    let load = Load::start(&flow.source, |n| events(n, n));
    for signal in [Signal::INT, Signal::TERM].repeat(5) {
        let before = flow.target.count("event");
        let mut running = flow.start();
        running.wait_until("rows flow", || flow.target.count("event") > before);

        let counts = running.signal(signal).succeeds().stdout;
        let applied = flow.target.count("event") - before;
        let of_replicat = counts.lines().find(|line| line.contains("/rep")).unwrap();
        let inserts = of_replicat.split_whitespace().nth(2);
        assert_eq!(inserts, Some(applied.to_string().as_str()), "{counts}");
    }
    let written = load.stop();
    flow.deliver();
    flow.assert_events_arrived_once(written);
}

fn until_idle_ends_although_writes_go_on(pair: Pair) {
    let flow = pair.event_flow();
    let _load = Load::start(&flow.source, |n| events(n, n));
    wait_until("the application has written", || flow.source.count("event") > 20);

    let committed = flow.source.count("event");
    flow.deliver();
    assert!(flow.target.count("event") >= committed);
}

fn a_second_copy_of_a_group_is_refused(pair: Pair) {
    let flow = pair.event_flow();
    let mut running = flow.start();
    for (site, group) in [(&flow.source, "ext"), (&flow.target, "rep")] {
        rgg("run").sites(&[site]).until_idle().fails_naming(&[group, "already"]);
        rgg("teardown").sites(&[site]).finish().fails_naming(&[group]);
    }

    flow.source.commit(&events(1, 1));
    running.wait_until("the first copy delivers", || flow.target.count("event") == 1);
}

/// As on a second machine, where no lock on a file can be seen.
#[test]
fn a_copy_of_a_running_site_is_refused_by_the_database() {
    let flow = POSTGRES.event_flow();
    let copies = flow.sites().map(|site| {
        let copy = scratch_folder();
        FolderCopy::of(site.folder()).restore_to(copy.path());
        copy
    });
    let mut running = flow.start();
    for copy in &copies {
        rgg("run").arg(copy.path()).until_idle().fails_naming(&["already"]);
    }

    flow.source.commit(&events(1, 1));
    running.wait_until("the first copy delivers", || flow.target.count("event") == 1);
}

fn groups_of_one_name_at_two_sites_do_not_meet(pair: Pair) {
    let first = pair.event_flow();
    let second = OneWay::between(Site::new(pair.0), Site::new(pair.1), EVENTS);
    second.source.connect_rgg_to(&first.source.url());
    second.deliver();

    first.replicate(&events(1, 10));
    rgg("teardown").sites(&first.sites()).finish().succeeds();
    first.source.commit(&events(11, 20));
    second.deliver();

    assert_eq!(first.target.count("event"), 10);
    assert_same_table(&[&first.source, &second.target], "event");
}

fn loose_files_take_the_database_from_the_command_line(pair: Pair) {
    let site = Site::new(pair.0);
    site.commit("CREATE TABLE original (n integer PRIMARY KEY); CREATE TABLE mirror (n integer PRIMARY KEY)");
    let folder = scratch_folder();
    write_file(
        &folder.path().join("e.prm"),
        "EXTRACT e\nEXTTRAIL ./out/tt\nTABLE public.original;",
    );
    write_file(
        &folder.path().join("r.prm"),
        "REPLICAT r\nMAP public.original, TARGET public.mirror;",
    );
    let run = || rgg("run").within(folder.path()).args(["e.prm", "r.prm"]);

    run().args(["--db", &site.url()]).until_idle().succeeds();
    site.commit("INSERT INTO original VALUES (1)");
    run().env("RGG_DATABASE_URL", &site.url()).until_idle().succeeds();

    assert_eq!(site.table("mirror"), ["1"]);
    assert!(folder.path().join("out/tt000000000").exists());
}

fn teardown_leaves_the_databases_as_it_found_them(pair: Pair) {
    let flow = OneWay::new(pair, EVENTS).logging_whole_rows();
    flow.source.create_superuser(APPLIER);
    let flow = flow.extract(&format!("TRANLOGOPTIONS EXCLUDEUSER {APPLIER}\n{ALL_TABLES}"));
    let pristine = flow.sites().map(objects);
    flow.deliver();
    flow.replicate(&events(1, 3));
    assert_ne!(objects(&flow.source), pristine[0]);
    assert_ne!(objects(&flow.target), pristine[1]);

    for _ in 0..2 {
        rgg("teardown").sites(&flow.sites()).finish().succeeds();
        assert_eq!(flow.sites().map(objects), pristine);
    }
    flow.assert_events_arrived_once(3);

    // The same files can then start afresh.
    flow.deliver();
    flow.replicate(&events(4, 5));
    flow.assert_events_arrived_once(5);
}

/// The names of everything in a database.
pub fn objects(site: &Site) -> Vec<String> {
    site.rows(match site.engine() {
        // SQLite allows nobody to drop its own tables.
        Engine::Sqlite => "SELECT name FROM sqlite_schema WHERE name NOT LIKE 'sqlite%' ORDER BY 1",
        Engine::Postgres => {
            "SELECT name FROM (
                 SELECT oid, nspname FROM pg_namespace
                 UNION ALL SELECT oid, relname FROM pg_class
                 UNION ALL SELECT oid, proname FROM pg_proc
                 UNION ALL SELECT oid, tgname FROM pg_trigger
                 UNION ALL SELECT oid, pubname FROM pg_publication
                 UNION ALL SELECT datoid, slot_name FROM pg_replication_slots
                           WHERE database = current_database()
             ) AS object (oid, name)
             WHERE oid >= 16384 ORDER BY 1"
        }
    })
}

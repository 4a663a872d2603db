//! Where each group resumes, when the source, the target or the site's own files go back in time.

use crate::scenarios;
use crate::support::*;

scenarios!(every_pair:
    capture_begins_at_the_first_run,
    the_checkpoint_in_the_target_outranks_the_sites_files,
);
scenarios!(from_postgres:
    nothing_is_confirmed_before_it_is_in_the_trail,
    a_change_that_could_not_be_written_to_the_trail_is_not_confirmed,
    a_slot_that_falls_back_adds_no_duplicates,
    a_dropped_or_recreated_slot_is_refused,
);

fn capture_begins_at_the_first_run(pair: Pair) {
    let flow = OneWay::new(pair, EVENTS).logging_whole_rows();
    flow.source.commit(&events(1, 1));
    assert_mentions(&flow.deliver().stderr, &["rgg_"]);

    flow.replicate(&events(2, 2));
    flow.deliver();
    assert_eq!(flow.target.table("event"), ["2|event number 2"]);
}

/// Old files beside a newer database are what a crash just after the commit leaves.
fn the_checkpoint_in_the_target_outranks_the_sites_files(pair: Pair) {
    let flow = pair.event_flow();
    let state = flow.target.path("dirchk");
    let before_the_commit = FolderCopy::of(&state);
    flow.replicate(&events(1, 10));

    before_the_commit.restore_to(&state);
    flow.replicate(&events(11, 20));
    flow.assert_events_arrived_once(20);
}

fn nothing_is_confirmed_before_it_is_in_the_trail(pair: Pair) {
    let flow = pair.event_flow();
    let confirmed = || flow.source.slots("confirmed_flush_lsn").remove(0);
    // Each row notes a position that lies after the commit of the row before it.
    let load = Load::start(&flow.source, |n| {
        format!("INSERT INTO event VALUES ({n}, pg_current_wal_insert_lsn())")
    });

    for _ in 0..3 {
        let mut extract = start(&[&flow.source]);
        let at_start = confirmed();
        extract.wait_until("the slot moves", || confirmed() != at_start);
        extract.kill();

        let released = flow.source.count(&format!("event WHERE note::pg_lsn <= '{}'", confirmed()));
        deliver(&[&flow.target]);
        assert!(flow.target.count("event") + 1 >= released, "the slot is ahead of the trail");
    }
    let written = load.stop();
    flow.deliver();
    flow.assert_events_arrived_once(written);
}

/// Unlike a kill, a full disk strikes at the very moment when the change is only in memory.
fn a_change_that_could_not_be_written_to_the_trail_is_not_confirmed(pair: Pair) {
    const TOO_LARGE: &str = "INSERT INTO event VALUES (1, repeat('x', 20000))";
    for is_backlog in [true, false] {
        let flow = pair.event_flow();
        let extract = rgg_short_of_space("run").sites(&[&flow.source]);
        let outcome = if is_backlog {
            flow.source.commit(TOO_LARGE);
            extract.until_idle()
        } else {
            let mut running = extract.spawn();
            running.wait_for_groups(1);
            flow.source.commit(TOO_LARGE);
            running.finish()
        };
        assert!(!outcome.status.success());
        assert_eq!(std::fs::metadata(&flow.source.trail_files()[0]).unwrap().len(), 8192);

        flow.deliver();
        flow.assert_events_arrived_once(1);
    }
}

#[test]
fn a_slot_of_quiet_tables_does_not_hold_wal() {
    let flow = POSTGRES.event_flow();
    let mut running = flow.start();
    let busy_neighbour = Site::new(Engine::Postgres);
    busy_neighbour.commit(&format!("{EVENTS}; {}", events(1, 5000)));

    let passed =
        format!("confirmed_flush_lsn >= '{}'", busy_neighbour.value("SELECT pg_current_wal_lsn()"));
    running
        .wait_until("the slot passes the neighbour's WAL", || flow.source.slots(&passed) == ["t"]);
}

fn a_slot_that_falls_back_adds_no_duplicates(pair: Pair) {
    let flow = pair.event_flow();
    let rewind = flow.source.save_capture_position();
    flow.replicate(&events(1, 10));

    rewind();
    flow.replicate(&events(11, 20));
    flow.assert_events_arrived_once(20);
}

fn a_dropped_or_recreated_slot_is_refused(pair: Pair) {
    let flow = pair.event_flow();
    let slot = flow.source.drop_slot();
    flow.source.commit(&events(1, 1));

    flow.try_deliver().fails_naming(&["slot rgg_ext_", "gap"]);
    assert_eq!(flow.source.slots("slot_name"), [""; 0], "a new slot would hide the gap");

    flow.source.value(&format!("SELECT pg_create_logical_replication_slot('{slot}', 'pgoutput')"));
    flow.source.commit(&events(2, 2));
    flow.try_deliver().fails_naming(&[&slot, "gap"]);
    assert_eq!(flow.target.count("event"), 0);
}

#[test]
fn an_invalidated_slot_is_refused() {
    let server = Server::private("max_slot_wal_keep_size = 1MB");
    let flow = OneWay::of_events(Site::on(&server), Site::new(Engine::Sqlite));
    wait_until("the server gives the slot up", || {
        flow.source.commit(&events(1, 1));
        flow.source.connect().execute("SELECT pg_switch_wal(); CHECKPOINT");
        flow.source.slots("wal_status") == ["lost"]
    });

    flow.try_deliver().fails_naming(&[&flow.source.slots("slot_name")[0]]);
    assert_eq!(flow.target.count("event"), 0);
}

#[test]
fn a_postgres_target_that_forgets_commits_is_sent_them_again() {
    let server = Server::private("synchronous_commit = off");
    let flow = OneWay::of_events(Site::new(Engine::Sqlite), Site::on(&server));
    flow.replicate(&events(1, 10));
    assert_forgotten_commits_return(&flow, server.back_up());
}

#[test]
fn a_sqlite_target_that_forgets_commits_is_sent_them_again() {
    let flow = Pair(Engine::Postgres, Engine::Sqlite).event_flow();
    flow.replicate(&events(1, 10));
    assert_forgotten_commits_return(&flow, flow.target.back_up_sqlite());
}

fn assert_forgotten_commits_return(flow: &OneWay, restore_target: impl FnOnce()) {
    flow.replicate(&events(11, 20));
    restore_target();
    assert_eq!(flow.target.count("event"), 10);

    flow.replicate(&events(21, 30));
    flow.assert_events_arrived_once(30);
}

//! Source transactions arrive whole, in commit order, and only if they commit.

use crate::scenarios;
use crate::support::*;

scenarios!(every_pair:
    only_what_survives_savepoints_and_rollbacks_arrives,
    readers_of_the_target_never_see_half_a_transaction,
);
scenarios!(from_postgres: a_transaction_that_began_first_and_commits_last_arrives);
scenarios!(like_pairs: a_huge_transaction_takes_bounded_memory_and_commits_once);

fn only_what_survives_savepoints_and_rollbacks_arrives(pair: Pair) {
    let flow = pair.event_flow();
    if pair.0 == Engine::Postgres {
        // So small that the server cannot hold the transaction in memory until its commit.
        flow.source.set_default("logical_decoding_work_mem", "64kB");
    }
    let mut running = flow.start();
    let mut application = flow.source.connect();
    application.execute(&format!("BEGIN; {}; ROLLBACK", events(9001, 9999)));
    application.execute(&format!(
        "BEGIN; {}; SAVEPOINT s; {}; ROLLBACK TO s; {}",
        events(1, 2000),
        events(5001, 7000),
        events(2001, 3000)
    ));
    assert_eq!(flow.target.count("event"), 0);

    application.execute("COMMIT");
    running.wait_until("the transaction arrives", || flow.target.count("event") > 0);
    flow.assert_events_arrived_once(3000);
}

fn readers_of_the_target_never_see_half_a_transaction(pair: Pair) {
    let setup =
        "CREATE TABLE debit (n integer PRIMARY KEY); CREATE TABLE credit (n integer PRIMARY KEY)";
    let flow = OneWay::new(pair, setup).capturing();
    let mut running = flow.start();
    let _load = Load::start(&flow.source, |n| {
        format!("INSERT INTO debit VALUES ({n}); INSERT INTO credit VALUES ({n})")
    });

    let mut reader = flow.target.connect();
    running.wait_until("200 transactions have arrived", || {
        let counts = reader.value("SELECT (SELECT count(*) FROM debit), count(*) FROM credit");
        let (debits, credits) = counts.split_once('|').unwrap();
        assert_eq!(debits, credits);
        debits.parse::<usize>().unwrap() >= 200
    });
}

fn a_transaction_that_began_first_and_commits_last_arrives(pair: Pair) {
    let flow = pair.event_flow();
    let mut slow = flow.source.connect();
    slow.execute(&format!("BEGIN; {}", events(1, 1)));
    flow.replicate(&events(2, 2));
    assert_eq!(flow.target.rows("SELECT n FROM event"), ["2"]);

    slow.execute("COMMIT");
    flow.deliver();
    flow.assert_events_arrived_once(2);
}

fn a_huge_transaction_takes_bounded_memory_and_commits_once(pair: Pair) {
    const ROWS: usize = 40_000;
    const ROW_BYTES: usize = 10_000;
    // A server of its own spares the other tests' slots from reading past all this.
    let site = |engine| match engine {
        Engine::Postgres => Site::on(&Server::private("wal_sender_timeout = 5s")),
        Engine::Sqlite => Site::new(engine),
    };
    let flow = OneWay::of_events(site(pair.0), site(pair.1));
    let note = "x".repeat(ROW_BYTES);
    flow.source.commit(&format!("INSERT INTO event SELECT n, '{note}' FROM {}", numbers(1, ROWS)));

    let mut running = flow.start();
    running.wait_until("any row is visible", || flow.target.count("event") > 0);
    assert_eq!(
        flow.target
            .value(&format!("SELECT count(*), count(DISTINCT n) FROM event WHERE note = '{note}'")),
        format!("{ROWS}|{ROWS}")
    );
    let peak = running.peak_memory_bytes();
    assert!(peak < ROWS * ROW_BYTES * 2 / 3, "rgg took {} MB", peak / 1_000_000);
}

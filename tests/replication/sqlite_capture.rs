//! Capture by triggers, in a file that belongs to another program.

use crate::scenarios;
use crate::support::*;

scenarios!(from_sqlite:
    rows_that_replace_pushes_out_leave_the_target,
    an_insert_that_gives_way_changes_nothing,
    renumbered_rowids_and_an_emptied_log_confuse_nothing,
    a_rebuilt_table_is_noticed,
    a_virtual_table_is_reported_and_left_out,
);

const ACCOUNTS: &str = "CREATE TABLE account (id integer PRIMARY KEY, email text UNIQUE);
                     INSERT INTO account VALUES (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd')";

fn rows_that_replace_pushes_out_leave_the_target(pair: Pair) {
    for recursive_triggers in ["OFF", "ON"] {
        let flow = OneWay::new(pair, ACCOUNTS).capturing();
        let mut application = flow.source.connect();
        application.execute(&format!("PRAGMA recursive_triggers = {recursive_triggers}"));
        for statement in [
            "INSERT OR REPLACE INTO account VALUES (5, 'a')",
            "INSERT OR REPLACE INTO account VALUES (5, 'e')",
            "INSERT OR REPLACE INTO account VALUES (2, 'c')",
            "UPDATE OR REPLACE account SET email = 'd' WHERE id = 5",
            "UPDATE OR REPLACE account SET id = 2 WHERE id = 5",
        ] {
            application.execute(statement);
            flow.deliver();
            flow.assert_same("account");
        }
        assert_eq!(flow.target.table("account"), ["2|d"]);
    }
}

fn an_insert_that_gives_way_changes_nothing(pair: Pair) {
    let flow = OneWay::new(pair, ACCOUNTS).capturing();
    flow.replicate(
        "INSERT OR IGNORE INTO account VALUES (9, 'a');
         UPDATE OR IGNORE account SET email = 'b' WHERE id = 3;
         INSERT INTO account VALUES (4, 'x') ON CONFLICT (id) DO UPDATE SET email = 'upserted';
         INSERT INTO account VALUES (5, 'e')",
    );

    assert_eq!(flow.target.table("account"), ["1|a", "2|b", "3|c", "4|upserted", "5|e"]);
}

#[test]
fn each_value_keeps_its_storage_class() {
    let setup =
        "CREATE TABLE loose (id integer PRIMARY KEY, anything, number integer) WITHOUT ROWID";
    let flow = OneWay::new(SQLITE, setup).capturing();
    let query =
        "SELECT id, typeof(anything), hex(anything), anything, typeof(number), number FROM loose";
    for sql in [
        "INSERT INTO loose VALUES (1, x'00ff', 'text'), (2, 0.1 + 0.2, 1.5), (3, '12', x''),
             (4, 1.0, 9e999), (5, 'a' || char(0) || 'b', ''), (6, CAST(x'ff' AS text), NULL)",
        // Equal under `=`, and a change all the same.
        "UPDATE loose SET anything = 1 WHERE id = 4",
    ] {
        flow.replicate(sql);
        assert_eq!(flow.target.rows(query), flow.source.rows(query));
    }
}

fn renumbered_rowids_and_an_emptied_log_confuse_nothing(pair: Pair) {
    let flow = pair.event_flow();
    flow.replicate(&format!("{}; DELETE FROM event WHERE n < 6", events(1, 10)));
    flow.deliver();
    flow.source.connect().execute("VACUUM");
    flow.replicate("DELETE FROM event WHERE n = 7; UPDATE event SET note = 'last' WHERE n = 10");

    flow.assert_events_arrived_once(4);
}

fn a_rebuilt_table_is_noticed(pair: Pair) {
    const MIGRATION: &str = "
        CREATE TABLE rebuilt (n integer, note text); INSERT INTO rebuilt SELECT * FROM event;
        DROP TABLE event; ALTER TABLE rebuilt RENAME TO event;
        INSERT INTO event VALUES (1, 'unseen')";
    let flow = pair.event_flow();
    let running = flow.start();
    flow.source.commit(MIGRATION);

    running.finish().fails_naming(&["event", "trigger"]);
    // Putting the triggers back at the next start would hide the gap.
    flow.try_deliver().fails_naming(&["event", "trigger"]);
}

fn a_virtual_table_is_reported_and_left_out(pair: Pair) {
    let flow = OneWay::new(pair, EVENTS);
    flow.source.commit("CREATE VIRTUAL TABLE lookup USING fts5 (words)");
    assert_mentions(&flow.deliver().stderr, &["lookup", "virtual"]);

    flow.replicate(&format!("INSERT INTO lookup VALUES ('local'); {}", events(1, 1)));
    flow.assert_events_arrived_once(1);
}

#[test]
fn rgg_waits_for_the_applications_lock() {
    let flow = SQLITE.event_flow();
    let mut running = flow.start();
    let mut application = flow.target.connect();
    application.execute("BEGIN IMMEDIATE");

    let trail_length = || std::fs::metadata(&flow.source.trail_files()[0]).unwrap().len();
    for n in 1..=3 {
        let before = trail_length();
        flow.source.commit(&events(n, n));
        running.wait_until("the row is captured", || trail_length() > before);
    }
    application.execute("COMMIT");
    running.wait_until("the rows arrive", || flow.target.count("event") == 3);
}

#[test]
fn the_change_log_is_emptied_in_short_transactions() {
    let flow = SQLITE.event_flow();
    flow.source.commit(&events(1, 50_000));
    let mut application = flow.source.connect();
    application.execute("PRAGMA busy_timeout = 5000");

    let mut running = flow.start();
    let mut written = 50_000;
    running.wait_until("the backlog has left the log", || {
        written += 1;
        application.transact(&events(written, written));
        let own_tables = application
            .rows("SELECT name FROM sqlite_schema WHERE type = 'table' AND name LIKE 'rgg%'");
        own_tables.iter().all(|table| flow.source.count(table) < 5000)
    });
    running.stop();
    flow.deliver();
    flow.assert_events_arrived_once(written);
}

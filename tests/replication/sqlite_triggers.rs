//! Capture among the application's own triggers, indexes and restores.

use std::fs;

use crate::support::*;

/// Runs each statement on one connection, and holds the target to the source after each.
fn assert_follows(flow: &OneWay, table: &str, statements: &[&str]) {
    let mut application = flow.source.connect();
    for statement in statements {
        application.execute(statement);
        flow.deliver();
        flow.assert_same(table);
    }
}

/// The target has no second key, so a row that was not deleted would stay there unnoticed.
fn accounts(source_only: &str) -> OneWay {
    let flow = OneWay::new(
        SQLITE,
        "CREATE TABLE account (id integer PRIMARY KEY, email text, main integer);
         INSERT INTO account VALUES (1, 'a', 0), (2, 'b', 1)",
    );
    flow.source.connect().execute(source_only);
    flow.capturing()
}

#[test]
fn a_write_nested_in_a_replace_does_not_hide_its_delete() {
    let flow = accounts(
        "CREATE UNIQUE INDEX by_email ON account (email);
         CREATE UNIQUE INDEX one_main ON account (main) WHERE main = 1;
         CREATE TRIGGER demote BEFORE INSERT ON account BEGIN UPDATE account SET main = 0 WHERE main = 1; END",
    );
    assert_follows(&flow, "account", &["INSERT OR REPLACE INTO account VALUES (3, 'a', 1)"]);
    assert_eq!(flow.target.table("account"), ["2|b|0", "3|a|1"]);
}

#[test]
fn replace_is_followed_through_an_index_on_an_expression() {
    let flow = accounts(
        "CREATE UNIQUE INDEX by_name ON account (json_extract(email, '$.name') DESC) WHERE json_valid(email)",
    );
    assert_follows(
        &flow,
        "account",
        &[
            r#"INSERT INTO account VALUES (3, '{"name": 1}', 0), (4, 'not JSON', 0)"#,
            r#"INSERT OR REPLACE INTO account VALUES (5, '{ "name": 1 }', 0)"#,
            r#"UPDATE OR REPLACE account SET email = '{"name":1}' WHERE id = 4"#,
        ],
    );
    assert_eq!(flow.target.rows("SELECT id FROM account ORDER BY 1"), ["1", "2", "4"]);
}

#[test]
fn ignored_writes_leave_no_trace_in_later_ones() {
    let flow = accounts("CREATE UNIQUE INDEX by_email ON account (email)");
    assert_follows(
        &flow,
        "account",
        &[
            "INSERT OR IGNORE INTO account VALUES (9, 'a', 0); UPDATE account SET id = 7 WHERE id = 1;
             INSERT INTO account VALUES (1, 'z', 0)",
            "INSERT OR IGNORE INTO account VALUES (9, 'b', 0); DELETE FROM account WHERE id = 2;
             INSERT INTO account VALUES (2, 'y', 0), (3, 'x', 0)",
            "INSERT OR REPLACE INTO account SELECT id + 10, email, 5 FROM account",
        ],
    );
}

#[test]
fn rows_displaced_by_an_index_that_capture_has_not_seen_stop_the_extract() {
    let harmless = accounts("");
    assert_follows(
        &harmless,
        "account",
        &[
            "CREATE UNIQUE INDEX by_email ON account (email); INSERT INTO account VALUES (3, 'c', 0)",
        ],
    );

    let flow = accounts("");
    flow.replicate("INSERT INTO account VALUES (3, 'c', 0)");
    flow.source.commit("CREATE UNIQUE INDEX by_email ON account (email); INSERT OR REPLACE INTO account VALUES (4, 'a', 0)");
    flow.try_deliver().fails_naming(&["account", "were missed", "TABLE public.*"]);
}

#[test]
fn writes_of_triggers_that_fire_ahead_of_capture_arrive_in_their_order() {
    for (trigger, statement) in [
        (
            "AFTER INSERT ON account BEGIN UPDATE account SET main = 7 WHERE id = new.id; END",
            "INSERT INTO account VALUES (3, 'c', 0)",
        ),
        (
            "AFTER INSERT ON account BEGIN UPDATE account SET main = 0 WHERE id = new.id; END",
            "INSERT INTO account VALUES (3, 'c', 0)",
        ),
        (
            "AFTER INSERT ON account BEGIN DELETE FROM account WHERE id = new.id; END",
            "INSERT INTO account VALUES (3, 'c', 0)",
        ),
        (
            "AFTER UPDATE OF email ON account BEGIN
               UPDATE account SET main = main + 1 WHERE id = new.id;
               UPDATE account SET email = upper(email) WHERE id = new.id;
               UPDATE account SET main = 9 WHERE id <> new.id;
             END",
            "UPDATE account SET email = 'q' WHERE id = 1",
        ),
        (
            "AFTER UPDATE ON account BEGIN UPDATE account SET email = old.email WHERE id = new.id; END",
            "UPDATE account SET email = 'q'",
        ),
        (
            "AFTER DELETE ON account BEGIN INSERT INTO account VALUES (old.id, 'gone', 0); END",
            "DELETE FROM account WHERE id = 1",
        ),
    ] {
        for kind in ["TEMP", ""] {
            let flow = accounts("").replicat(
                "MAP public.*, TARGET public.*, COMPARECOLS (ON UPDATE ALL, ON DELETE ALL);",
            );
            assert_follows(
                &flow,
                "account",
                &[&format!("CREATE {kind} TRIGGER react {trigger}; {statement}")],
            );
        }
    }
}

#[test]
fn a_source_that_is_restored_and_catches_up_again_is_refused() {
    let flow = SQLITE.event_flow();
    flow.replicate(&events(1, 1));
    let (database, backup) = (flow.source.path(SQLITE_FILE), flow.source.path("backup.db"));
    fs::copy(&database, &backup).unwrap();
    flow.replicate(&events(2, 3));
    fs::copy(&backup, &database).unwrap();
    flow.source.commit(&events(10, 12));

    flow.try_deliver().fails_naming(&["gap", "restore"]);
    assert_eq!(flow.target.count("event"), 3);
}

#[test]
fn rows_with_null_in_their_primary_key_are_not_merged() {
    let flow = OneWay::new(
        SQLITE,
        "CREATE TABLE pair (a integer, b integer, note text, PRIMARY KEY (a, b))",
    )
    .replicat(
        "MAP public.*, TARGET public.*, RESOLVECONFLICT (INSERTROWEXISTS, (DEFAULT, OVERWRITE));",
    )
    .capturing();
    assert_follows(&flow, "pair", &["INSERT INTO pair VALUES (1, NULL, 'x'), (1, NULL, 'y')"]);
}

#[test]
fn null_is_not_turned_into_a_new_rowid() {
    let flow = OneWay::new(SQLITE, "");
    flow.source.commit("CREATE TABLE item (id, note)");
    flow.target.commit("CREATE TABLE item (id integer PRIMARY KEY, note)");
    let flow = flow.capturing();
    flow.source.commit("INSERT INTO item VALUES (NULL, 'x')");

    flow.try_deliver().fails_naming(&["column id cannot hold NULL"]);
}

#[test]
fn the_widest_table_can_be_captured() {
    let columns: Vec<String> = (1..990).map(|number| format!("c{number}")).collect();
    let flow = OneWay::new(
        SQLITE,
        &format!("CREATE TABLE wide (id integer PRIMARY KEY, {})", columns.join(", ")),
    )
    .replicat("MAP public.*, TARGET public.*, COMPARECOLS (ON UPDATE ALL, ON DELETE ALL);")
    .capturing();
    assert_follows(
        &flow,
        "wide",
        &[
            "INSERT INTO wide (id) VALUES (1), (2)",
            "UPDATE wide SET c989 = 1",
            "DELETE FROM wide WHERE id = 1",
        ],
    );
}

//! What logical decoding leaves out or names differently, and setting it up on a live database.

use crate::scenarios;
use crate::support::*;

scenarios!(from_postgres:
    capture_set_up_under_writes_misses_nothing_after_its_start,
    a_large_value_that_an_update_leaves_out_is_kept,
    a_large_value_follows_its_row_to_a_new_key,
    a_missing_row_is_rebuilt_from_a_whole_before_image,
    a_missing_row_is_not_rebuilt_with_a_hole_in_it,
    fetchcols_supplies_a_value_that_the_log_leaves_out,
    rows_of_partitions_arrive_under_the_parents_name,
    a_row_is_found_by_the_identity_that_was_logged,
);

fn capture_set_up_under_writes_misses_nothing_after_its_start(pair: Pair) {
    let flow = OneWay::new(pair, EVENTS).logging_whole_rows();
    let load = Load::start(&flow.source, |n| events(n, n));
    wait_until("the application has written", || flow.source.count("event") > 0);
    flow.deliver();
    let at_start = flow.source.count("event");
    wait_until("it has written more", || flow.source.count("event") > at_start + 10);
    let written = load.stop();
    flow.deliver();

    let first: usize = flow.target.value("SELECT min(n) FROM event").parse().unwrap();
    assert!(first <= at_start + 1);
    assert_eq!(flow.target.count("event"), written - first + 1);
}

const MAP_REBUILDING: &str =
    "MAP public.doc, TARGET public.doc, RESOLVECONFLICT (UPDATEROWMISSING, (DEFAULT, OVERWRITE));";

/// A table whose `body` is stored out of line, so that the log omits it when it is unchanged.
fn documents(pair: Pair) -> OneWay {
    let flow =
        OneWay::new(pair, "CREATE TABLE doc (id integer PRIMARY KEY, views integer, body text)");
    flow.source.commit("ALTER TABLE doc ALTER body SET STORAGE EXTERNAL");
    flow
}

fn publish(id: usize) -> String {
    format!("INSERT INTO doc VALUES ({id}, 0, repeat('page {id} ', 3000))")
}

const VIEW: &str = "UPDATE doc SET views = views + 1";

fn a_large_value_that_an_update_leaves_out_is_kept(pair: Pair) {
    let flow = documents(pair).capturing();
    flow.replicate(&publish(1));
    // In one batch, these updates may be merged with each other and with the insert.
    flow.replicate(&format!("{}; {VIEW}; {VIEW}", publish(2)));
    flow.assert_same("doc");

    flow.replicate(&format!("UPDATE doc SET body = body || 'more' WHERE id = 1; {VIEW}"));
    flow.assert_same("doc");
}

fn a_large_value_follows_its_row_to_a_new_key(pair: Pair) {
    let flow = documents(pair).capturing();
    flow.replicate(&publish(1));
    flow.replicate("UPDATE doc SET id = 2");

    assert_eq!(flow.target.rows("SELECT id, length(body) FROM doc"), ["2|21000"]);
}

/// Leaves an update undelivered whose row the target lacks.
fn view_a_missing_document(flow: OneWay) -> OneWay {
    flow.source.commit(&publish(4242));
    let flow = flow.replicat(MAP_REBUILDING).capturing();
    flow.source.commit(VIEW);
    flow
}

fn a_missing_row_is_rebuilt_from_a_whole_before_image(pair: Pair) {
    let flow = view_a_missing_document(documents(pair).logging_whole_rows());
    flow.deliver();
    flow.assert_same("doc");
}

fn a_missing_row_is_not_rebuilt_with_a_hole_in_it(pair: Pair) {
    let flow = view_a_missing_document(documents(pair));
    flow.try_deliver().fails_naming(&["doc", "4242", "body"]);
    assert_eq!(flow.target.count("doc"), 0);
}

fn fetchcols_supplies_a_value_that_the_log_leaves_out(pair: Pair) {
    let flow = documents(pair).logging_whole_rows().extract(
        "TABLE public.doc, GETBEFORECOLS (ON UPDATE KEYINCLUDING (views)), FETCHCOLS (*);",
    );
    let flow = view_a_missing_document(flow);
    flow.deliver();
    flow.assert_same("doc");
}

fn rows_of_partitions_arrive_under_the_parents_name(pair: Pair) {
    const SALE: &str = "CREATE TABLE sale (id integer, year integer, PRIMARY KEY (id, year))";
    let partition =
        |year| format!("CREATE TABLE sale_{year} PARTITION OF sale FOR VALUES IN ({year})");
    let flow = OneWay::new(pair, "");
    flow.source.commit(&format!(
        "{SALE} PARTITION BY LIST (year); {}; {}",
        partition(1),
        partition(2)
    ));
    flow.target.commit(SALE);
    assert_mentions(&flow.deliver().stderr, &["partition", "truncat", "drop"]);

    flow.replicate("INSERT INTO sale VALUES (1, 1), (2, 1); INSERT INTO sale_2 VALUES (3, 2)");
    flow.source.commit(&partition(3));
    flow.replicate("UPDATE sale SET year = 3 WHERE id = 1; DELETE FROM sale_1");

    assert_eq!(flow.target.table("sale"), ["1|3", "3|2"]);
}

fn a_row_is_found_by_the_identity_that_was_logged(pair: Pair) {
    let flow = OneWay::new(
        pair,
        "CREATE TABLE part (id integer PRIMARY KEY, code text NOT NULL, size integer);
         CREATE UNIQUE INDEX by_code ON part (code);
         INSERT INTO part VALUES (1, 'a', 10), (2, 'b', 20)",
    );
    flow.source.commit("ALTER TABLE part REPLICA IDENTITY USING INDEX by_code");
    let flow = flow.capturing();
    flow.replicate(
        "UPDATE part SET id = 3 WHERE code = 'b'; UPDATE part SET id = 2 WHERE code = 'a';
         UPDATE part SET code = 'c' WHERE id = 3",
    );

    assert_eq!(flow.target.table("part"), ["2|a|10", "3|c|20"]);
}

#[test]
fn a_table_whose_updates_would_start_to_fail_is_not_published() {
    for key in ["", "PRIMARY KEY DEFERRABLE"] {
        let setup = format!(
            "CREATE TABLE tally (id integer {key}, n integer); INSERT INTO tally VALUES (1, 0)"
        );
        let flow = OneWay::new(POSTGRES, &setup);

        flow.try_deliver().fails_naming(&[
            "ALTER TABLE",
            "tally",
            "REPLICA IDENTITY FULL",
            "ext.prm",
        ]);
        flow.source.commit("UPDATE tally SET n = 0");
        assert_eq!(flow.source.slots("slot_name"), [""; 0]);

        let flow = flow.logging_whole_rows().capturing();
        flow.replicate("UPDATE tally SET n = 1");
        assert_eq!(flow.target.table("tally"), ["1|1"]);
    }
}

#[test]
fn a_keyless_table_created_under_a_wildcard_can_still_be_updated() {
    let flow = POSTGRES.event_flow();
    flow.source.commit("CREATE TABLE scratch (n integer); INSERT INTO scratch VALUES (1)");
    flow.try_deliver().fails_naming(&["scratch"]);

    flow.source.commit("UPDATE scratch SET n = 2");
    assert_eq!(flow.source.table("scratch"), ["2"]);
}

#[test]
fn a_transaction_too_large_for_the_servers_temporary_space_is_streamed() {
    let flow = POSTGRES.event_flow();
    flow.source.set_default("temp_file_limit", "1MB");
    let outcome = flow.replicate(
        "INSERT INTO event SELECT n, repeat('x', 100000) FROM generate_series(1, 800) n",
    );

    assert_mentions(&outcome.stderr, &["streaming the backlog"]);
    assert_eq!(
        flow.target.value("SELECT count(DISTINCT n), sum(length(note)) FROM event"),
        "800|80000000"
    );
}

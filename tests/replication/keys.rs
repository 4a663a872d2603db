//! Finding the target's row: keys that change, keys that are missing, and keys that compare oddly.

use crate::scenarios;
use crate::support::*;

scenarios!(every_pair:
    a_row_moves_to_a_new_key_and_its_old_key_is_reused,
    one_of_two_identical_keyless_rows_is_changed,
    a_unique_index_serves_as_the_key,
    keycols_chooses_the_key,
    keycols_that_match_two_rows_never_lead_to_a_guess,
    keys_that_differ_only_at_the_source_never_merge,
);

fn a_row_moves_to_a_new_key_and_its_old_key_is_reused(pair: Pair) {
    let setup =
        "CREATE TABLE room (floor integer, door text, guest text, PRIMARY KEY (floor, door));
                 INSERT INTO room VALUES (1, 'a', 'Noor')";
    let flow = OneWay::new(pair, setup).capturing();
    flow.replicate(
        "UPDATE room SET floor = 2; INSERT INTO room VALUES (1, 'a', 'Piet');
         UPDATE room SET door = 'b' WHERE floor = 2",
    );

    assert_eq!(flow.target.table("room"), ["1|a|Piet", "2|b|Noor"]);
}

fn one_of_two_identical_keyless_rows_is_changed(pair: Pair) {
    let setup = r#"CREATE TABLE reading (sensor integer, level integer, extra json);
        INSERT INTO reading VALUES (1, NULL, '{"a": 1}'), (1, NULL, '{"a": 2}'),
                                   (1, NULL, '{"a": 2}'), (1, NULL, '{"a": 2}')"#;
    let flow = OneWay::new(pair, setup).logging_whole_rows().capturing();
    let row_id = if pair.0 == Engine::Postgres { "ctid" } else { "rowid" };
    let one_twin = format!(
        "{row_id} = (SELECT {row_id} FROM reading
                     WHERE level IS NULL AND CAST(extra AS text) LIKE '%2%' LIMIT 1)"
    );
    flow.replicate(&format!(
        "DELETE FROM reading WHERE {one_twin}; UPDATE reading SET level = 5 WHERE {one_twin}"
    ));

    assert_eq!(
        flow.target.table("reading"),
        [r#"1|5|{"a": 2}"#, r#"1|NULL|{"a": 1}"#, r#"1|NULL|{"a": 2}"#]
    );
}

const BADGES: &str = "CREATE TABLE badge (code text NOT NULL, holder text, floor integer);
                      INSERT INTO badge VALUES ('b-17', 'Noor', 1)";

/// Only a lookup by `code` alone finds a row that has drifted in another column.
fn assert_found_by_code(flow: OneWay) {
    let flow = flow.logging_whole_rows().capturing();
    flow.target.commit("UPDATE badge SET floor = 9");
    flow.replicate("UPDATE badge SET holder = 'Piet'");
    assert_eq!(flow.target.table("badge"), ["b-17|Piet|9"]);

    flow.replicate("DELETE FROM badge");
    assert_eq!(flow.target.count("badge"), 0);
}

fn keyed_by_code(pair: Pair) -> OneWay {
    OneWay::new(pair, BADGES)
        .extract("TABLE public.badge, KEYCOLS (code);")
        .replicat("MAP public.badge, TARGET public.badge, KEYCOLS (code);")
}

fn a_unique_index_serves_as_the_key(pair: Pair) {
    assert_found_by_code(OneWay::new(
        pair,
        &format!("{BADGES}; CREATE UNIQUE INDEX by_code ON badge (code)"),
    ));
}

fn keycols_chooses_the_key(pair: Pair) {
    assert_found_by_code(keyed_by_code(pair));
}

fn keycols_that_match_two_rows_never_lead_to_a_guess(pair: Pair) {
    let flow = keyed_by_code(pair).logging_whole_rows().capturing();
    flow.target.commit("INSERT INTO badge VALUES ('b-17', 'Impostor', 2)");
    // The whole before image tells the two apart, until the right row has drifted too.
    flow.replicate("UPDATE badge SET floor = 3");
    assert_eq!(flow.target.table("badge"), ["b-17|Impostor|2", "b-17|Noor|3"]);
    flow.target.commit("UPDATE badge SET floor = 1 WHERE holder = 'Noor'");
    flow.source.commit("UPDATE badge SET floor = 4");

    flow.try_deliver().fails_naming(&["badge", "b-17"]);
    assert_eq!(flow.target.table("badge"), ["b-17|Impostor|2", "b-17|Noor|1"]);
}

fn keys_that_differ_only_at_the_source_never_merge(pair: Pair) {
    let flow = OneWay::new(pair, "");
    flow.source.commit("CREATE TABLE member (name text PRIMARY KEY, rank integer)");
    flow.target.commit(match pair.1 {
        Engine::Postgres => {
            "CREATE EXTENSION citext; CREATE TABLE member (name citext PRIMARY KEY, rank integer)"
        }
        Engine::Sqlite => {
            "CREATE TABLE member (name text COLLATE NOCASE PRIMARY KEY, rank integer)"
        }
    });
    let flow = flow.capturing();
    flow.replicate("INSERT INTO member VALUES ('Ola', 1)");
    // The target sees one key here, so the order of these two matters there.
    flow.replicate("DELETE FROM member; INSERT INTO member VALUES ('OLA', 2)");
    assert_eq!(flow.target.table("member"), ["OLA|2"]);

    flow.source.commit("INSERT INTO member VALUES ('ola', 3)");
    flow.try_deliver().fails_naming(&["member", "ola"]);
    assert_eq!(flow.target.table("member"), ["OLA|2"]);
}

#[test]
fn keys_shifted_under_a_deferred_constraint_never_drag_two_rows_along() {
    let setup = "CREATE TABLE queue (place integer PRIMARY KEY DEFERRABLE, who text);
                 INSERT INTO queue VALUES (1, 'first'), (2, 'second'), (3, 'third')";
    let flow = OneWay::new(POSTGRES, setup).logging_whole_rows().capturing();
    flow.source.commit("UPDATE queue SET place = place + 1");

    // Stopping is as right as succeeding. Only a wrong row is not.
    let outcome = flow.try_deliver();
    if outcome.status.success() {
        assert_eq!(flow.target.table("queue"), ["2|first", "3|second", "4|third"]);
    } else {
        outcome.fails_naming(&["queue"]);
        assert_eq!(flow.target.table("queue"), ["1|first", "2|second", "3|third"]);
    }
}

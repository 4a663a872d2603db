//! Tables whose definitions could make a change mean something else at the target.

use crate::scenarios;
use crate::support::*;

scenarios!(like_pairs: a_target_column_narrowed_under_a_running_replicat_rounds_nothing);
scenarios!(every_pair: a_target_with_no_key_resolves_conflicts_by_the_sources);

fn unlike(pair: Pair, source: &str, target: &str) -> OneWay {
    let flow = OneWay::new(pair, "");
    flow.source.commit(source);
    flow.target.commit(target);
    flow.logging_whole_rows()
}

fn with_options(options: &str) -> String {
    format!("MAP public.*, TARGET public.*, {options};")
}

const DEFERRABLE: &str =
    "CREATE TABLE slot (id integer PRIMARY KEY DEFERRABLE INITIALLY DEFERRED, note text);
                          INSERT INTO slot VALUES (1, 'old')";

#[test]
fn a_key_may_be_shared_inside_a_transaction_and_not_after_it() {
    let flow = OneWay::new(POSTGRES, DEFERRABLE).logging_whole_rows().capturing();
    flow.replicate("INSERT INTO slot VALUES (1, 'new'); DELETE FROM slot WHERE note = 'old'");
    assert_eq!(flow.target.table("slot"), ["1|new"]);

    flow.target.commit("INSERT INTO slot VALUES (2, 'local')");
    flow.source.commit("INSERT INTO slot VALUES (3, 'earlier')");
    flow.source.commit("UPDATE slot SET id = 2 WHERE id = 1");
    flow.try_deliver().fails_naming(&["two rows", "id = 1"]);
    assert_eq!(flow.target.table("slot"), ["1|new", "2|local", "3|earlier"]);
}

#[test]
fn an_insert_rule_is_refused_for_a_deferrable_key() {
    let rule = with_options("RESOLVECONFLICT (INSERTROWEXISTS, (DEFAULT, OVERWRITE))");
    let flow = OneWay::new(POSTGRES, DEFERRABLE).logging_whole_rows().replicat(&rule);
    flow.try_deliver().fails_naming(&["deferrable", "INSERTROWEXISTS"]);
}

fn a_target_with_no_key_resolves_conflicts_by_the_sources(pair: Pair) {
    let flow = unlike(
        pair,
        "CREATE TABLE item (id integer PRIMARY KEY, note text)",
        "CREATE TABLE item (id integer, note text)",
    )
    .replicat(&with_options(
        "COMPARECOLS (ON UPDATE ALL), RESOLVECONFLICT (UPDATEROWEXISTS, (DEFAULT, OVERWRITE)),
             RESOLVECONFLICT (UPDATEROWMISSING, (DEFAULT, OVERWRITE))",
    ))
    .capturing();
    flow.replicate("INSERT INTO item VALUES (1, 'first')");
    flow.target.commit("UPDATE item SET note = 'local'");
    flow.replicate("UPDATE item SET note = 'second'");
    assert_eq!(flow.target.table("item"), ["1|second"]);
}

#[test]
fn a_number_that_becomes_text_cannot_decide_a_conflict() {
    let table = |kind: &str| format!("CREATE TABLE item (id integer PRIMARY KEY, version {kind})");
    let flow = unlike(Pair(Engine::Postgres, Engine::Sqlite), &table("numeric"), &table("text"))
        .replicat(&with_options("RESOLVECONFLICT (INSERTROWEXISTS, (DEFAULT, USEMAX (version)))"));
    flow.try_deliver().fails_naming(&["version", "order it differently"]);
}

#[test]
fn json_from_sqlite_is_compared_as_postgres_reads_it() {
    let table =
        |kind: &str| format!("CREATE TABLE item (id integer PRIMARY KEY, body {kind}, n integer)");
    let flow = unlike(Pair(Engine::Sqlite, Engine::Postgres), &table("text"), &table("jsonb"))
        .replicat(&with_options("COMPARECOLS (ON UPDATE ALL)"))
        .capturing();
    flow.replicate(r#"INSERT INTO item VALUES (1, '{"a":1}', 1); UPDATE item SET n = 2; UPDATE item SET n = 2"#);
    assert_eq!(flow.target.table("item"), [r#"1|{"a": 1}|2"#]);
}

fn a_target_column_narrowed_under_a_running_replicat_rounds_nothing(pair: Pair) {
    let (wide, narrow) = match pair.1 {
        Engine::Postgres => ("numeric(10, 4)", "ALTER TABLE item ALTER size TYPE numeric(10, 1)"),
        Engine::Sqlite => {
            ("text", "DROP TABLE item; CREATE TABLE item (id integer PRIMARY KEY, size real)")
        }
    };
    let flow =
        OneWay::new(pair, &format!("CREATE TABLE item (id integer PRIMARY KEY, size {wide})"))
            .capturing();
    let mut running = flow.start();
    flow.source.commit("INSERT INTO item VALUES (1, '1')");
    running.wait_until("the first row arrives", || flow.target.count("item") == 1);
    flow.target.commit(narrow);
    flow.source.commit("INSERT INTO item VALUES (2, '01.2345')");

    running.finish().fails_naming(&["size", "does not fit"]);
    assert_eq!(flow.target.count("item WHERE id = 2"), 0);
}

#[test]
fn an_unlogged_partition_is_refused() {
    let setup = "CREATE TABLE item (id integer PRIMARY KEY) PARTITION BY LIST (id);
                 CREATE UNLOGGED TABLE item_1 PARTITION OF item FOR VALUES IN (1)";
    OneWay::new(POSTGRES, setup).try_deliver().fails_naming(&["ALTER TABLE item_1 SET LOGGED"]);
}

#[test]
fn a_running_extract_reports_a_table_that_lost_its_replica_identity() {
    let flow = OneWay::new(POSTGRES, "CREATE TABLE item (id integer PRIMARY KEY)").capturing();
    let running = flow.start();
    flow.source.commit("ALTER TABLE item DROP CONSTRAINT item_pkey");
    running.finish().fails_naming(&["no replica identity", "REPLICA IDENTITY FULL"]);
}

#[test]
fn skipped_changes_do_not_pile_up_behind_small_ones() {
    let flow =
        OneWay::new(SQLITE, "CREATE TABLE small (note text); CREATE TABLE large (body blob)")
            .replicat("MAP public.small, TARGET public.small;")
            .capturing();
    let pair = "INSERT INTO small VALUES ('x'); INSERT INTO large VALUES (zeroblob(130000))";
    flow.source.commit(&[pair; 1500].join("; "));
    capture(&[&flow.source]);
    let mut running = start(&[&flow.target]);
    running.wait_until("the rows arrive", || flow.target.count("small") == 1500);
    let peak = running.peak_memory_bytes();
    assert!(peak < 130_000_000, "rgg took {} MB", peak / 1_000_000);
}

#[test]
fn a_type_that_travels_as_text_is_not_rounded_either() {
    for (wide, narrow, fitting, too_fine) in [
        ("time", "time(0)", "10:00:01", "10:00:01.5"),
        ("interval", "interval day", "2 days", "2 days 1 hour"),
        ("numeric[]", "numeric(4, 1)[]", "{1,NULL}", "{1.25}"),
    ] {
        let table = |kind: &str| format!("CREATE TABLE item (id integer PRIMARY KEY, size {kind})");
        for write in ["INSERT INTO item VALUES (3, '?')", "UPDATE item SET size = '?' WHERE id = 2"]
        {
            let flow = unlike(POSTGRES, &table(wide), &table(narrow)).capturing();
            flow.replicate(&format!("INSERT INTO item VALUES (1, '{fitting}'), (2, NULL)"));
            flow.source.commit(&write.replace('?', too_fine));
            flow.try_deliver().fails_naming(&["does not fit", "size"]);
        }
    }
}

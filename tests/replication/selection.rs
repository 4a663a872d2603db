//! Which tables and operations are replicated, and to where.

use crate::scenarios;
use crate::support::*;

scenarios!(every_pair:
    wildcards_take_what_exclusions_leave,
    a_table_goes_to_every_target_that_maps_it,
    switches_apply_to_the_statements_below_them,
    quoted_names_and_reserved_words_are_carried,
    a_new_table_whose_first_rows_were_missed_stops_the_run,
);

fn create(tables: &[&str]) -> String {
    tables
        .iter()
        .map(|table| format!("CREATE TABLE {table} (id integer PRIMARY KEY, n integer);"))
        .collect()
}

fn for_each(tables: &[&str], statement: &str) -> String {
    tables.iter().map(|table| statement.replace("{}", table) + ";").collect()
}

fn wildcards_take_what_exclusions_leave(pair: Pair) {
    let tables = ["shop_order", "shop_item", "shop_temp", "shop_audit", "payroll"];
    let flow = OneWay::new(pair, &create(&tables))
        .extract("TABLEEXCLUDE public.*_temp\nTABLE PUBLIC.Shop_*;")
        .replicat("MAPEXCLUDE public.shop_audit\nMAP public.*, TARGET public.*;")
        .capturing();
    flow.replicate(&for_each(&tables, "INSERT INTO {} VALUES (1, 1)"));

    assert_eq!(tables.map(|table| flow.target.count(table)), [1, 1, 0, 0, 0]);
}

fn a_table_goes_to_every_target_that_maps_it(pair: Pair) {
    let flow = OneWay::new(pair, "").replicat(
        "MAP public.price, TARGET public.renamed;
         MAP public.p*, TARGET public.old_*;",
    );
    flow.source.commit(&create(&["price"]));
    flow.target.commit(&create(&["old_price"]));
    flow.target.commit(
        "CREATE TABLE renamed (extra text DEFAULT 'local', N integer, ID integer PRIMARY KEY)",
    );
    let flow = flow.capturing();
    flow.replicate("INSERT INTO price VALUES (1, 50)");

    assert_eq!(flow.target.table("old_price"), ["1|50"]);
    assert_eq!(flow.target.table("renamed"), ["local|50|1"]);
}

fn switches_apply_to_the_statements_below_them(pair: Pair) {
    let tables = ["mirror", "archive", "frozen"];
    let flow = OneWay::new(pair, &create(&tables))
        .extract("TABLE public.mirror;\nTABLE public.archive;\nIGNOREUPDATES\nTABLE public.frozen;")
        .replicat(
            "IGNOREDELETES
             MAP public.archive, TARGET public.archive;
             GETDELETES
             MAP public.mirror, TARGET public.mirror;
             MAP public.frozen, TARGET public.frozen;",
        )
        .capturing();
    flow.replicate(&for_each(
        &tables,
        "INSERT INTO {} VALUES (1, 0), (2, 0); UPDATE {} SET n = 5; DELETE FROM {} WHERE id = 2",
    ));

    assert_eq!(flow.target.table("mirror"), ["1|5"]);
    assert_eq!(flow.target.table("archive"), ["1|5", "2|5"]);
    assert_eq!(flow.target.table("frozen"), ["1|0"]);
}

fn quoted_names_and_reserved_words_are_carried(pair: Pair) {
    const TABLE: &str = r#""Order Lines""#;
    let setup =
        format!(r#"CREATE TABLE {TABLE} ("select" integer PRIMARY KEY, "it's ""größe""" text)"#);
    let flow = OneWay::new(pair, &setup)
        .extract(&format!("TABLE public.{TABLE};"))
        .replicat(&format!("MAP public.{TABLE}, TARGET public.{TABLE};"))
        .capturing();
    flow.replicate(&format!("INSERT INTO {TABLE} VALUES (1, 'a'), (2, 'b')"));
    flow.replicate(&format!(
        r#"UPDATE {TABLE} SET "it's ""größe""" = 'c'; DELETE FROM {TABLE} WHERE "select" = 1"#
    ));

    assert_eq!(flow.target.table(TABLE), ["2|c"]);
}

fn a_new_table_whose_first_rows_were_missed_stops_the_run(pair: Pair) {
    let flow = OneWay::new(pair, &create(&["first"])).capturing();
    for site in flow.sites() {
        site.commit(&create(&["empty"]));
    }
    flow.deliver();
    flow.replicate("INSERT INTO empty VALUES (1, 1)");
    assert_eq!(flow.target.table("empty"), ["1|1"]);

    for site in flow.sites() {
        site.commit(&create(&["latecomer"]));
    }
    flow.source.commit("INSERT INTO latecomer VALUES (1, 1)");
    // Where the database can capture a table from its creation, nothing is missed.
    let outcome = flow.try_deliver();
    if flow.target.count("latecomer") == 0 {
        outcome.fails_naming(&["latecomer", "first rows"]);
    }
}

/// Replicat's checkpoint table is in the database that the second Extract reads.
#[test]
fn a_wildcard_schema_never_matches_rggs_own_tables() {
    let setup = format!("CREATE SCHEMA sales; {}", create(&["sales.lead", "public.note"]));
    let sites = TwoWay::with_rules(POSTGRES, &setup, "TABLE *.*;", ["MAP *.*, TARGET *.*;"; 2]);
    let counts =
        sites.cross("INSERT INTO sales.lead VALUES (1, 1)", "INSERT INTO note VALUES (2, 2)");

    sites.assert_both_hold("sales.lead", &["1|1"]);
    sites.assert_both_hold("note", &["2|2"]);
    assert!(!counts.stdout.contains("rgg_"), "{}", counts.stdout);
}

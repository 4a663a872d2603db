//! `TRUNCATE`, which a Replicat carries out only when told to.

use crate::scenarios;
use crate::support::*;

scenarios!(from_postgres:
    an_unannounced_truncate_stops_and_names_both_switches,
    ignoretruncates_at_either_end_keeps_the_targets_rows,
    related_tables_are_truncated_together_and_in_place,
    a_truncate_does_not_wipe_rows_from_another_source,
);

fn with_switch(switch: &str, statement: &str) -> String {
    format!("{switch}\n{statement}")
}

fn an_unannounced_truncate_stops_and_names_both_switches(pair: Pair) {
    let flow = pair.event_flow();
    flow.replicate(&events(1, 3));
    flow.source.commit(&format!("TRUNCATE event; {}", events(4, 4)));

    flow.try_deliver().fails_naming(&["event", "GETTRUNCATES", "IGNORETRUNCATES"]);
    assert_eq!(flow.target.count("event"), 3);

    let flow = flow.replicat(&with_switch("GETTRUNCATES", MAP_ALL));
    flow.deliver();
    flow.assert_events_arrived_once(1);
}

fn ignoretruncates_at_either_end_keeps_the_targets_rows(pair: Pair) {
    for (at_extract, at_replicat) in [("IGNORETRUNCATES", "GETTRUNCATES"), ("", "IGNORETRUNCATES")]
    {
        let flow = pair
            .event_flow()
            .extract(&with_switch(at_extract, ALL_TABLES))
            .replicat(&with_switch(at_replicat, MAP_ALL));
        flow.replicate(&format!("{}; TRUNCATE event; {}", events(1, 3), events(4, 4)));

        assert_eq!(flow.target.count("event"), 4);
    }
}

fn families(pair: Pair) -> OneWay {
    let setup = "
        CREATE TABLE parent (id integer PRIMARY KEY);
        CREATE TABLE child (id integer PRIMARY KEY, parent integer REFERENCES parent);
        INSERT INTO parent VALUES (1); INSERT INTO child VALUES (1, 1)";
    OneWay::new(pair, setup).replicat(&with_switch("GETTRUNCATES", MAP_ALL)).capturing()
}

fn related_tables_are_truncated_together_and_in_place(pair: Pair) {
    let flow = families(pair);
    flow.replicate(
        "INSERT INTO parent VALUES (2); TRUNCATE parent, child;
         INSERT INTO parent VALUES (3); INSERT INTO child VALUES (3, 3)",
    );

    assert_eq!(flow.target.table("parent"), ["3"]);
    assert_eq!(flow.target.table("child"), ["3|3"]);
}

#[test]
fn a_truncate_never_cascades_beyond_the_mapped_tables() {
    let flow = families(POSTGRES);
    flow.target.commit(
        "CREATE TABLE outsider (parent integer REFERENCES parent); INSERT INTO outsider VALUES (1)",
    );
    flow.source.commit("TRUNCATE parent CASCADE");

    flow.try_deliver().fails_naming(&["parent"]);
    assert_eq!(flow.target.table("outsider"), ["1"]);
}

fn a_truncate_does_not_wipe_rows_from_another_source(pair: Pair) {
    let maps = with_switch("GETTRUNCATES", MAP_ALL);
    let flow = pair.event_flow().replicat(&maps);
    let second_source = Site::new(Engine::Sqlite);
    second_source.commit(EVENTS);
    second_source.write_extract(ALL_TABLES);
    flow.target.write_replicat("second", &second_source, &maps);
    let sites = [&flow.source, &second_source, &flow.target];
    deliver(&sites);
    flow.source.commit(&events(1, 1));
    second_source.commit(&events(2, 2));
    deliver(&sites);

    flow.source.commit("TRUNCATE event");
    rgg("run").sites(&sites).until_idle().fails_naming(&["TRUNCATE", "event"]);
    assert_eq!(flow.target.count("event"), 2);
}

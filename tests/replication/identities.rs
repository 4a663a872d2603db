//! Copies, renames and lost files: who is who, and what has been applied where.

use std::fs;

use crate::routes::{CHAIN, network};
use crate::scenarios;
use crate::support::*;

scenarios!(like_pairs:
    a_renamed_replicat_does_not_apply_the_trail_again,
    a_trail_is_not_applied_to_the_table_it_came_from,
    lost_state_files_are_recovered_from_the_trail_and_the_target,
    a_running_replicat_notices_that_its_trail_was_started_afresh,
    a_teardown_on_the_wrong_database_can_be_repeated_on_the_right_one,
);

fn a_renamed_replicat_does_not_apply_the_trail_again(pair: Pair) {
    let flow = pair.event_flow();
    flow.replicate(&events(1, 2));
    fs::remove_file(flow.target.path("dirprm/rep.prm")).unwrap();
    flow.target.write_replicat("renamed", &flow.source, MAP_ALL);

    flow.try_deliver().fails_naming(&["rep already applies this trail"]);
    flow.assert_events_arrived_once(2);
}

fn a_trail_is_not_applied_to_the_table_it_came_from(pair: Pair) {
    let OneWay { source, .. } = pair.event_flow();
    source.write_replicat("rep", &source, MAP_ALL);
    source.commit(&events(1, 2));

    assert_mentions(&deliver(&[&source]).stdout, &["RETURNED"]);
    assert_eq!(source.count("event"), 2);
}

fn lost_state_files_are_recovered_from_the_trail_and_the_target(pair: Pair) {
    let flow = pair.event_flow();
    flow.replicate(&events(1, 2));
    let lose_state = || flow.sites().map(|site| fs::remove_dir_all(site.path("dirchk")).unwrap());
    lose_state();
    flow.replicate(&events(3, 4));
    flow.assert_events_arrived_once(4);

    lose_state();
    flow.source.commit(&format!("DROP TABLE event; {EVENTS}; {}", events(5, 5)));
    flow.try_deliver().fails_naming(&["event", "dropped out of capture"]);
}

fn a_running_replicat_notices_that_its_trail_was_started_afresh(pair: Pair) {
    let flow = pair.event_flow();
    let mut replicat = start(&[&flow.target]);
    flow.source.commit(&events(1, 1));
    capture(&[&flow.source]);
    replicat.wait_until("the row arrives", || flow.target.count("event") == 1);
    rgg("teardown").sites(&[&flow.source]).finish().succeeds();
    capture(&[&flow.source]);

    replicat.finish().fails_naming(&["trail file", "aa000000000"]);
}

fn a_teardown_on_the_wrong_database_can_be_repeated_on_the_right_one(pair: Pair) {
    let (flow, other) = (pair.event_flow(), Site::new(pair.0));
    let teardown = || rgg("teardown").sites(&[&flow.source]).finish().succeeds().stdout;
    flow.source.connect_rgg_to(&other.url());
    assert_mentions(&teardown(), &["nothing to remove"]);
    flow.source.connect_rgg_to(&flow.source.url());
    assert_mentions(&teardown(), &["dropped"]);
}

#[test]
fn a_copied_sqlite_site_is_a_new_origin_and_sheds_the_capture_that_came_with_it() {
    let sites = TwoWay::new(SQLITE, EVENTS, MAP_ALL);
    sites.cross(&events(1, 1), &events(2, 2));
    let (copy, seeded) = (Site::new(Engine::Sqlite), Site::new(Engine::Sqlite));
    for site in [&copy, &seeded] {
        fs::copy(sites.b.path(SQLITE_FILE), site.path(SQLITE_FILE)).unwrap();
    }
    copy.write_replicat("rep", &sites.a, MAP_ALL);
    copy.write("dirchk/rep.cpr", &fs::read_to_string(sites.b.path("dirchk/rep.cpr")).unwrap());
    sites.b.commit(&events(3, 3));
    deliver(&[&sites.a, &sites.b, &copy]);
    assert_same_table(&[&sites.a, &sites.b, &copy], "event");

    seeded.write_replicat(
        "other",
        &sites.b,
        "MAPEXCLUDE public.event\nMAP public.*, TARGET public.*;",
    );
    deliver(&[&seeded]);
    assert_eq!(seeded.count("sqlite_schema WHERE type = 'trigger'"), 0);
    assert_ne!(sites.b.count("sqlite_schema WHERE type = 'trigger'"), 0);
}

#[test]
fn a_truncate_of_two_tables_travels_down_a_chain() {
    let setup = "CREATE TABLE a (n integer); CREATE TABLE b (n integer)";
    let sites = network(POSTGRES, setup, CHAIN, ALL_TABLES, &format!("GETTRUNCATES\n{MAP_ALL}"));
    for sql in [
        "INSERT INTO a VALUES (1); INSERT INTO b VALUES (1)",
        "TRUNCATE a, b; INSERT INTO b VALUES (2)",
    ] {
        sites[0].commit(sql);
        deliver(&sites.each_ref());
    }
    assert_eq!((sites[2].table("a"), sites[2].table("b")), (vec![], vec!["2".to_owned()]));
}

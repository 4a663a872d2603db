//! Changes that travel through more than one Replicat: each must reach each table once.

use crate::scenarios;
use crate::support::*;

scenarios!(two_way:
    traffic_between_two_sites_dies_down_with_no_exclusion,
    a_chain_passes_changes_on,
    a_ring_stops_each_change_where_it_began,
    a_mesh_without_an_exclusion_stops_before_applying_twice,
    excludeuser_keeps_a_replicats_work_from_travelling_on,
);

/// With no key, nothing but rgg's own care stops a row from being inserted twice.
const VISITS: &str = "CREATE TABLE visit (place text)";

/// Three sites of alternating kinds. Each `(from, to)` is a Replicat, which logs in as [`APPLIER`].
pub fn network(
    pair: Pair,
    setup: &str,
    links: &[(usize, usize)],
    extract: &str,
    maps: &str,
) -> [Site; 3] {
    let sites = [pair.0, pair.1, pair.0].map(Site::new);
    for site in &sites {
        site.connect().execute(setup);
        site.log_whole_rows();
        site.create_superuser(APPLIER);
    }
    for &(from, to) in links {
        sites[from].write_extract(extract);
        let parameters = format!("USERID {APPLIER}\n{maps}");
        sites[to].write_replicat(&format!("from{from}"), &sites[from], &parameters);
    }
    deliver(&sites.each_ref());
    sites
}

pub const CHAIN: &[(usize, usize)] = &[(0, 1), (1, 2)];
pub const MESH: &[(usize, usize)] = &[(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)];

pub fn all_but_applied_work() -> String {
    format!("TRANLOGOPTIONS EXCLUDEUSER {APPLIER}\n{ALL_TABLES}")
}

fn visit(place: &str) -> String {
    format!("INSERT INTO visit VALUES ('{place}')")
}

fn traffic_between_two_sites_dies_down_with_no_exclusion(pair: Pair) {
    let sites = TwoWay::new(pair, VISITS, MAP_ALL);
    sites.cross(&visit("a"), &visit("b"));
    for _ in 0..3 {
        sites.deliver();
        sites.assert_both_hold("visit", &["a", "b"]);
    }
}

fn a_chain_passes_changes_on(pair: Pair) {
    let sites = network(pair, VISITS, CHAIN, ALL_TABLES, MAP_ALL);
    sites[0].commit(&visit("head"));
    sites[1].commit(&visit("middle"));
    deliver(&sites.each_ref());

    assert_eq!(sites[1].table("visit"), ["head", "middle"]);
    assert_eq!(sites[2].table("visit"), ["head", "middle"]);
}

fn a_ring_stops_each_change_where_it_began(pair: Pair) {
    let sites = network(pair, VISITS, &[(0, 1), (1, 2), (2, 0)], ALL_TABLES, MAP_ALL);
    for (site, place) in sites.iter().zip(["a", "b", "c"]) {
        site.commit(&visit(place));
    }
    for _ in 0..2 {
        deliver(&sites.each_ref());
        for site in &sites {
            assert_eq!(site.table("visit"), ["a", "b", "c"]);
        }
    }
}

fn a_mesh_without_an_exclusion_stops_before_applying_twice(pair: Pair) {
    let sites = network(pair, VISITS, MESH, ALL_TABLES, MAP_ALL);
    sites[0].commit(&visit("once"));

    rgg("run").sites(&sites.each_ref()).until_idle().fails_naming(&["EXCLUDEUSER", "visit"]);
    for site in &sites {
        assert!(site.count("visit") <= 1);
    }
}

fn excludeuser_keeps_a_replicats_work_from_travelling_on(pair: Pair) {
    let sites = network(pair, VISITS, CHAIN, &all_but_applied_work(), MAP_ALL);
    sites[0].commit(&visit("head"));
    sites[1].commit(&visit("middle"));
    deliver(&sites.each_ref());

    assert_eq!(sites[1].table("visit"), ["head", "middle"]);
    assert_eq!(sites[2].table("visit"), ["middle"]);
}

#[test]
fn excludeuser_covers_what_the_user_writes_by_hand() {
    let flow = OneWay::new(POSTGRES, VISITS).logging_whole_rows();
    flow.source.create_superuser(APPLIER);
    let flow = flow.extract(&all_but_applied_work()).capturing();

    let mut by_hand = Session::postgres(&flow.source.url_as(APPLIER));
    by_hand.transact(&visit("local"));
    by_hand.transact(&format!(
        "SAVEPOINT s; {}; ROLLBACK TO s; {}",
        visit("undone"),
        visit("local")
    ));
    flow.replicate(&visit("shared"));

    assert_eq!(flow.target.table("visit"), ["shared"]);
}

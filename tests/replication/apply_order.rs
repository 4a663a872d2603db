//! Constraints, triggers and generated columns at the target, which batching must not disturb.

use crate::scenarios;
use crate::support::*;

scenarios!(every_pair:
    unique_values_swap_by_way_of_a_spare,
    a_case_blind_unique_value_passes_between_rows,
    parents_and_children_come_and_go_together,
    target_triggers_do_not_fire_for_applied_rows,
    a_computed_column_is_left_to_the_target,
    a_refused_row_stops_after_the_transactions_before_it,
);

fn unique_values_swap_by_way_of_a_spare(pair: Pair) {
    let setup = "CREATE TABLE ticket (id integer PRIMARY KEY, seat integer UNIQUE);
                 INSERT INTO ticket VALUES (1, 11), (2, 22)";
    let flow = OneWay::new(pair, setup).capturing();
    flow.replicate(
        "UPDATE ticket SET seat = 0 WHERE id = 1; UPDATE ticket SET seat = 11 WHERE id = 2;
         UPDATE ticket SET seat = 22 WHERE id = 1",
    );

    assert_eq!(flow.target.table("ticket"), ["1|22", "2|11"]);
}

fn a_case_blind_unique_value_passes_between_rows(pair: Pair) {
    let setup = "CREATE TABLE login (id integer PRIMARY KEY, name text);
                 CREATE UNIQUE INDEX any_case ON login (lower(name));
                 INSERT INTO login VALUES (1, 'Sam'), (2, 'Ola')";
    let flow = OneWay::new(pair, setup).capturing();
    flow.replicate(
        "UPDATE login SET name = 'Lee' WHERE id = 2; UPDATE login SET name = 'OLA' WHERE id = 1;
         INSERT INTO login VALUES (3, 'SAM')",
    );

    assert_eq!(flow.target.table("login"), ["1|OLA", "2|Lee", "3|SAM"]);
}

fn parents_and_children_come_and_go_together(pair: Pair) {
    let setup = "
        CREATE TABLE team (id integer PRIMARY KEY);
        CREATE TABLE player (id integer PRIMARY KEY, team integer REFERENCES team ON DELETE CASCADE);
        INSERT INTO team VALUES (1), (2); INSERT INTO player VALUES (1, 1), (2, 2)";
    let flow = OneWay::new(pair, setup).capturing();
    flow.replicate(
        "INSERT INTO team VALUES (3); INSERT INTO player VALUES (3, 3);
         DELETE FROM player WHERE id = 1; DELETE FROM team WHERE id = 1",
    );
    assert_eq!(flow.target.table("player"), ["2|2", "3|3"]);

    // The source logs the cascade, so the target must not cascade as well and then miss the row.
    flow.replicate("DELETE FROM team WHERE id = 2");
    assert_eq!(flow.target.table("team"), ["3"]);
    assert_eq!(flow.target.table("player"), ["3|3"]);
}

fn target_triggers_do_not_fire_for_applied_rows(pair: Pair) {
    let setup = "CREATE TABLE item (id integer PRIMARY KEY); CREATE TABLE audit (item integer)";
    let flow = OneWay::new(pair, setup).logging_whole_rows();
    for site in flow.sites() {
        site.commit(match site.engine() {
            Engine::Postgres => {
                "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql
                 AS 'BEGIN INSERT INTO audit VALUES (NEW.id); RETURN NEW; END';
                 CREATE TRIGGER noted AFTER INSERT ON item FOR EACH ROW EXECUTE FUNCTION note()"
            }
            Engine::Sqlite => {
                "CREATE TRIGGER noted AFTER INSERT ON item
                 BEGIN INSERT INTO audit VALUES (NEW.id); END"
            }
        });
    }
    let flow = flow.capturing();
    flow.replicate("INSERT INTO item VALUES (1)");
    flow.target.commit("INSERT INTO item VALUES (2)");

    assert_eq!(flow.target.table("audit"), ["1", "2"]);
}

fn a_computed_column_is_left_to_the_target(pair: Pair) {
    let setup = "CREATE TABLE tile (
        id integer PRIMARY KEY, area integer GENERATED ALWAYS AS (side * side) STORED, side integer)";
    let flow = OneWay::new(pair, setup).logging_whole_rows().capturing();
    flow.replicate("INSERT INTO tile (id, side) VALUES (1, 2), (2, 3)");
    flow.replicate("UPDATE tile SET side = 5 WHERE id = 2");

    assert_eq!(flow.target.table("tile"), ["1|4|2", "2|25|5"]);
}

#[test]
fn identity_values_are_copied_from_the_source() {
    let setup =
        "CREATE TABLE invoice (id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY, total integer)";
    let flow = OneWay::new(POSTGRES, setup).capturing();
    flow.source.commit("ALTER TABLE invoice ALTER id RESTART WITH 500");
    flow.replicate("INSERT INTO invoice (total) VALUES (1), (2)");
    flow.replicate("UPDATE invoice SET total = total * 10");

    assert_eq!(flow.target.table("invoice"), ["500|10", "501|20"]);
}

fn a_refused_row_stops_after_the_transactions_before_it(pair: Pair) {
    let flow = OneWay::new(pair, "");
    flow.source.commit("CREATE TABLE parcel (id integer PRIMARY KEY, grams integer)");
    flow.target
        .commit("CREATE TABLE parcel (id integer PRIMARY KEY, grams integer CHECK (grams > 0))");
    let flow = flow.capturing();
    for rows in ["(1, 10)", "(2, 20), (7003, -1)", "(4, 40)"] {
        flow.source.commit(&format!("INSERT INTO parcel VALUES {rows}"));
        capture(&[&flow.source]);
    }

    flow.try_deliver().fails_naming(&["parcel", "7003", "aa000000000", "rep.prm"]);
    assert_eq!(flow.target.table("parcel"), ["1|10"]);
}

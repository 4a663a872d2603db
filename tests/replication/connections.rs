//! Connections that break and servers that go away, while one run carries on.

use crate::support::*;

#[test]
fn a_transaction_cut_off_in_transit_is_read_again_whole() {
    for is_backlog in [true, false] {
        let flow = POSTGRES.event_flow();
        let relay = Relay::to(Server::shared().port);
        flow.source.connect_rgg_to(&relay.reroute(&flow.source.url()));
        let write_and_cut = || {
            relay.cut_after(300_000);
            flow.source.commit(&events(1, 20_000));
        };

        let mut running = if is_backlog {
            write_and_cut();
            flow.start()
        } else {
            let running = flow.start();
            write_and_cut();
            running
        };
        running.wait_until("any row is visible", || flow.target.count("event") > 0);
        assert!(relay.has_cut());
        flow.assert_events_arrived_once(20_000);
    }
}

/// The worst moment is the reply to COMMIT, which leaves Replicat unsure whether it took effect.
#[test]
fn replies_lost_on_the_way_from_the_target_double_nothing() {
    let flow = POSTGRES.event_flow();
    let relay = Relay::to(Server::shared().port);
    flow.target.connect_rgg_to(&relay.reroute(&flow.target.url()));
    let mut running = flow.start();

    let mut written = 0;
    for bytes in (1..200).step_by(15) {
        relay.cut_after(bytes);
        while !relay.has_cut() {
            written += 1;
            flow.source.commit(&events(written, written));
            running.wait_until("the row arrives", || flow.target.count("event") >= written);
        }
    }
    running.stop();
    flow.deliver();
    flow.assert_events_arrived_once(written);
}

#[test]
fn sessions_ended_by_an_administrator_are_opened_again() {
    let flow = POSTGRES.event_flow();
    let mut running = flow.start();
    for (round, site) in (1..=4).zip(flow.sites().into_iter().cycle()) {
        let ended = site.rows(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity
             WHERE datname = current_database() AND pid <> pg_backend_pid()",
        );
        assert!(!ended.is_empty());
        flow.source.commit(&events(round, round));
        running.wait_until("the row arrives", || flow.target.count("event") >= round);
    }
    flow.assert_events_arrived_once(4);
}

#[test]
fn a_run_outlives_restarts_and_crashes_of_both_servers() {
    let servers = [""; 2].map(Server::private);
    let flow = OneWay::of_events(Site::on(&servers[0]), Site::on(&servers[1]));
    let mut running = flow.start();

    let mut written = 0;
    for server in &servers {
        // A clean stop also shows that Extract does not hold up the server's shutdown.
        for halt in [Server::stop, Server::crash] {
            flow.source.commit(&events(written + 1, written + 500));
            written += 500;
            halt(server);
            server.start();
            running.wait_until("the rows arrive", || flow.target.count("event") >= written);
        }
    }
    running.stop();
    flow.deliver();
    flow.assert_events_arrived_once(written);
}

#[test]
fn ctrl_c_ends_a_run_that_is_waiting_for_its_server() {
    let server = Server::private("");
    let flow = OneWay::of_events(Site::on(&server), Site::on(&server));
    let running = flow.start();
    server.crash();
    running.stop();

    server.start();
    flow.replicate(&events(1, 1));
    flow.assert_events_arrived_once(1);
}

#[test]
fn a_run_until_idle_gives_up_on_a_server_that_stays_away() {
    let server = Server::private("");
    let flow = OneWay::of_events(Site::new(Engine::Sqlite), Site::on(&server));
    server.stop();
    flow.source.commit(&events(1, 1));
    flow.try_deliver().fails_naming(&["30 seconds", &server.port.to_string()]);

    server.start();
    flow.deliver();
    flow.assert_events_arrived_once(1);
}

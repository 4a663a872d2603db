//! Logins, TLS and least privilege, and that a password is never shown or stored.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::saved_plans::save_plan;
use crate::support::*;

/// Has no separator in it, so that wrapping a line cannot hide it from a search.
const SECRET: &str = "Tr0ub4dorHorse";

/// Creates a superuser who must give [`SECRET`], and who belongs to this flow alone.
fn password_user(flow: &OneWay) -> String {
    let user = flow.source.value("SELECT current_database() || '_user'");
    flow.source.commit(&format!(
        "CREATE ROLE {user} LOGIN SUPERUSER PASSWORD '{SECRET}' IN ROLE {PASSWORD_ROLE}"
    ));
    user
}

#[track_caller]
fn assert_keeps_secret(outcome: Outcome) {
    assert!(!mentions(&outcome.printed(), SECRET), "a password is shown:\n{}", outcome.printed());
}

#[test]
fn no_output_or_file_holds_a_password() {
    let flow = OneWay::new(POSTGRES, EVENTS).logging_whole_rows();
    let user = password_user(&flow);
    let url = flow.target.url_as(&format!("{user}:{SECRET}"));
    let flow = flow.extract(&format!("USERID {user}, PASSWORD {SECRET}\n{ALL_TABLES}"));
    // Each mistake is on the line next to a password, which a snippet would show.
    let write_replicat = |url: &str, map: &str| {
        flow.target.write("dirprm/rep.prm", &format!("REPLICAT rep\nTARGETDB {url}\n{map}\n"));
    };
    let run = || rgg("run").sites(&flow.sites()).env("RGG_LOG", "trace").until_idle();

    write_replicat(&url, MAP_ALL);
    assert_keeps_secret(run().succeeds());
    flow.source.commit(&events(1, 1));
    assert_keeps_secret(run().succeeds());
    flow.assert_events_arrived_once(1);
    for file in [flow.source.path("dirprm/ext.prm"), flow.target.path("dirprm/rep.prm")] {
        for command in [&["check"][..], &["expand"], &["plan"], &["plan", "--format", "json"]] {
            assert_keeps_secret(rgg(command[0]).args(&command[1..]).arg(&file).finish().succeeds());
        }
    }

    for (url, map) in [
        (url.as_str(), "MAP public.event TARGET;"),
        (url.as_str(), "MAP public.event, TARGET public.absent;"),
        (&url.replace(SECRET, &format!("{SECRET}Wrong")), MAP_ALL),
        (&format!("{url}_absent"), MAP_ALL),
        (&url.replace("127.0.0.1:", "127.0.0.1:port"), MAP_ALL),
    ] {
        write_replicat(url, map);
        assert_keeps_secret(run().exits_with(1));
    }

    write_replicat(&url, MAP_ALL);
    for file in flow.sites().iter().flat_map(|site| files_under(site.folder())) {
        let holds_secret = String::from_utf8_lossy(&fs::read(&file).unwrap()).contains(SECRET);
        assert_eq!(holds_secret, file.extension() == Some("prm".as_ref()), "{file:?}");
    }
    assert_keeps_secret(rgg("teardown").sites(&flow.sites()).finish().succeeds());
}

#[test]
fn a_saved_plan_takes_its_password_from_the_environment() {
    let flow = OneWay::new(POSTGRES, EVENTS).logging_whole_rows();
    let user = password_user(&flow);
    let flow = flow.extract(&format!("USERID {user}, PASSWORD {SECRET}\n{ALL_TABLES}"));
    let plan = save_plan(&flow.source, "ext");
    let variable = format!("RGG_PASSWORD_{}", user.to_uppercase());
    let run = || rgg("run").arg(&plan).sites(&[&flow.target]);

    run().until_idle().fails_naming(&[&variable]);
    run().env(&variable, SECRET).until_idle().succeeds();
    flow.source.commit(&events(1, 1));
    run().env(&variable, SECRET).until_idle().succeeds();
    flow.assert_events_arrived_once(1);
}

#[test]
fn an_alias_takes_its_login_from_the_site() {
    let flow = OneWay::new(POSTGRES, EVENTS).logging_whole_rows();
    let settings = format!(
        "[databases]\napp = {:?}\n[logins.capture]\nuser = {:?}\npassword_env = \"VAULTED\"\n",
        flow.source.url(),
        password_user(&flow)
    );
    flow.source.write("rgg.toml", &settings);
    let flow = flow.extract(&format!("USERIDALIAS capture\n{ALL_TABLES}"));
    let run = || rgg("run").sites(&flow.sites());

    run().until_idle().fails_naming(&["VAULTED"]);
    run().env("VAULTED", SECRET).until_idle().succeeds();
    flow.source.commit(&events(1, 1));
    run().env("VAULTED", SECRET).until_idle().succeeds();
    flow.assert_events_arrived_once(1);
}

#[test]
fn ordinary_users_replicate_over_verified_tls_with_scram() {
    let keys = scratch_folder();
    let server = Server::private("");
    require_tls(&server, keys.path());
    let flow = OneWay::between(Site::on(&server), Site::on(&server), EVENTS).logging_whole_rows();
    let database = |site: &Site| site.value("SELECT current_database()");
    flow.source.commit(&format!(
        "CREATE ROLE reader LOGIN REPLICATION PASSWORD '{SECRET}';
         GRANT CREATE ON DATABASE {} TO reader;
         ALTER TABLE event OWNER TO reader",
        database(&flow.source)
    ));
    flow.target.commit(&format!(
        "CREATE ROLE writer LOGIN PASSWORD '{SECRET}';
         GRANT CREATE ON DATABASE {} TO writer;
         GRANT SELECT, INSERT, UPDATE, DELETE, TRUNCATE ON event TO writer",
        database(&flow.target)
    ));
    let trust = |authority: &str| {
        for (site, user) in [(&flow.source, "reader"), (&flow.target, "writer")] {
            site.connect_rgg_to(&format!(
                "{}?sslmode=verify-full&sslrootcert={}",
                site.url_as(&format!("{user}:{SECRET}")),
                keys.path().join(authority).display()
            ));
        }
    };

    trust("stranger.crt");
    flow.try_deliver().fails_naming(&["certificate"]);
    trust("authority.crt");
    flow.try_deliver().fails_naming(&["GRANT SET ON PARAMETER session_replication_role"]);
    flow.target.commit("GRANT SET ON PARAMETER session_replication_role TO writer");

    // A backlog and live changes may come by different connections.
    flow.deliver();
    flow.replicate(&events(1, 10));
    let mut running = flow.start();
    flow.source.commit("DELETE FROM event WHERE n > 5");
    running.wait_until("the deletes arrive", || flow.target.count("event") == 5);
    running.stop();

    rgg("teardown").sites(&flow.sites()).finish().succeeds();
    assert_eq!(flow.source.slots("slot_name"), [""; 0]);
}

/// Restarts `server` so that all but the tests' own login need TLS and a password. Leaves in `keys`
/// the `authority.crt` that vouches for it and a `stranger.crt` that does not.
fn require_tls(server: &Server, keys: &Path) {
    let issue = |name: &str, options: &str| {
        let arguments = format!(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 \
             -subj /CN={name} -keyout {name}.key -out {name}.crt {options}"
        );
        succeed(Command::new("openssl").current_dir(keys).args(arguments.split_whitespace()));
    };
    issue("authority", "");
    issue("stranger", "");
    issue(
        "server",
        "-CA authority.crt -CAkey authority.key -addext subjectAltName=IP:127.0.0.1 \
         -addext basicConstraints=critical,CA:FALSE",
    );

    server.stop();
    for file in ["server.crt", "server.key"] {
        server.write_file(file, fs::read(keys.join(file)).unwrap());
    }
    server.write_file(
        "pg_hba.conf",
        "host all postgres 127.0.0.1/32 trust\nhostssl all all 127.0.0.1/32 scram-sha-256\n",
    );
    server.configure("ssl = on");
    server.start();
}

#[test]
fn a_password_in_the_wrong_place_is_not_repeated() {
    const SECRET: &str = "opensesame";
    let site = Site::new(Engine::Sqlite);
    site.write("dirprm/ext.prm", "EXTRACT ext\nEXTTRAIL dirdat/aa\nTABLE a.b;");
    let run = || rgg("run").sites(&[&site]);
    let mut outcomes = vec![
        run().args(["--db", &format!("postgres://u:1?{SECRET}@127.0.0.1:1/shop")]).until_idle(),
        run().arg(format!("postgres://u:{SECRET}@127.0.0.1:1/shop")).until_idle(),
    ];
    for config in [
        format!("default_database = 'host=127.0.0.1 password={SECRET}'"),
        format!("databases = 'postgres://u:{SECRET}@127.0.0.1'"),
    ] {
        site.write("rgg.toml", &config);
        outcomes.push(run().until_idle());
    }
    for outcome in outcomes {
        assert!(
            !outcome.status.success() && !outcome.printed().contains(SECRET),
            "{}",
            outcome.printed()
        );
    }
}

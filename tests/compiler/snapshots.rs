//! What the binary prints for the fixtures. Review changes with `cargo insta review`.

use crate::support::{fixtures, rgg};

fn assert_prints(name: &str, arguments: &[&str], status: i32) {
    let outcome = rgg(&fixtures(), arguments);
    assert_eq!(outcome.status, status, "{}", outcome.stderr);
    insta::with_settings!({
        snapshot_path => concat!(env!("CARGO_MANIFEST_DIR"), "/snapshots/compiler"),
        prepend_module_to_snapshot => false,
        omit_expression => true,
        description => format!("rgg {}", arguments.join(" ")),
    }, {
        insta::assert_snapshot!(name, outcome.stdout);
    });
}

#[test]
fn expansions() {
    for name in ["apply", "capture"] {
        assert_prints(
            &format!("expand-{name}"),
            &["expand", &format!("shop/dirprm/{name}.prm")],
            0,
        );
    }
}

#[test]
fn readable_plans() {
    for name in ["apply", "capture", "forward", "mgr"] {
        assert_prints(&format!("plan-{name}"), &["plan", &format!("shop/dirprm/{name}.prm")], 0);
    }
}

/// A change here is a change to the format, and may need a new version.
#[test]
fn saved_plans() {
    for name in ["apply", "capture"] {
        let file = format!("shop/dirprm/{name}.prm");
        assert_prints(&format!("saved-{name}"), &["plan", &file, "--format", "json"], 0);
    }
}

#[test]
fn diagnostics() {
    for name in ["conflicts", "macros", "punctuation", "secrets", "spelling", "structure"] {
        assert_prints(&format!("check-{name}"), &["check", &format!("mistakes/{name}.prm")], 1);
    }
}

#[test]
fn diagnostics_as_json() {
    assert_prints("check-macros-json", &["check", "--format", "json", "mistakes/macros.prm"], 1);
}

//! The examples do what the README says.

use crate::support::Scratch;

#[test]
fn the_bank_converts_and_validates_whole() {
    let json = Scratch::with_example("bank")
        .run("convert src -o out --validate --format json")
        .exits(0)
        .json();
    let (converted, validated) = (&json["statements"], &json["validation"]["statements"]);
    assert!(converted["total"].as_u64() > Some(40));
    assert_eq!(
        (&converted["ready"], &validated["passed"]),
        (&converted["total"], &converted["total"])
    );
    let levels = json["validation"]["levels"].as_object().unwrap();
    for (name, verdict) in levels.iter().filter(|(name, _)| name.starts_with("bank_vw.")) {
        assert_eq!(verdict["level"], "executed-with-rows", "{name}");
    }
}

#[test]
fn the_second_example_shows_each_kind_of_finding() {
    let scratch = Scratch::with_example("findings");
    let ran = scratch.run("convert src -o out --verbose").exits(1);
    insta::assert_snapshot!("findings_on_the_terminal", format!("{}{}", ran.stderr, ran.stdout));
    insta::assert_snapshot!("findings_deploy_script", scratch.read("out/deploy.sql"));
}

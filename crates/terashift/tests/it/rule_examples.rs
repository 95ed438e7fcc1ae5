//! Runs the example of each record in `conversion-rules/rules`.

use itertools::Itertools;

use terashift_convert::{Rule, rule, rules};

use crate::support::{Scratch, checkout, convert};

fn without_blanks(text: &str) -> String {
    text.split_whitespace().collect()
}

fn fault(rule: &Rule) -> Option<String> {
    let script = convert(&format!("{}\n{}", rule.setup, rule.before));
    let is_reported =
        script.conversion.manifest.findings().any(|(_, finding)| finding.rule == rule.id);
    let holds = match &rule.after {
        Some(after) => without_blanks(&script.sql).contains(&without_blanks(after)),
        None => is_reported,
    };
    (!holds).then(|| format!("{} expects {:?} and gets:\n{}", rule.id, rule.after, script.sql))
}

/// A rule about several files, or about a file's bytes, has no example; other tests show those.
#[test]
fn each_example_converts_as_its_record_says() {
    let faults: Vec<_> =
        rules().into_iter().filter(|rule| !rule.before.is_empty()).filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn ids_are_distinct() {
    assert_eq!(rules().into_iter().map(|rule| &rule.id).duplicates().collect_vec(), [""; 0]);
}

#[test]
fn each_finding_in_the_code_has_a_record_with_a_remedy() {
    let mut unrecorded = Vec::new();
    for entry in ignore::Walk::new(checkout("crates"))
        .flatten()
        .filter(|entry| entry.path().extension().is_some_and(|own| own == "rs"))
    {
        let code = without_blanks(&std::fs::read_to_string(entry.path()).unwrap());
        for constructor in
            ["note", "review", "manual", "error"].map(|name| format!("Finding::{name}(\""))
        {
            let ids = code.split(&constructor).skip(1).filter_map(|rest| rest.split('"').next());
            unrecorded.extend(
                ids.filter(|id| {
                    rule(id)
                        .is_none_or(|rule| rule.remedy.is_none() && !constructor.contains("note"))
                })
                .map(str::to_owned),
            );
        }
    }
    assert_eq!(unrecorded.into_iter().unique().collect_vec(), [""; 0]);
}

#[test]
fn the_rule_reference_is_current() {
    let reference = Scratch::with(&[]).run("explain --markdown").exits(0).stdout;
    let is_current =
        std::fs::read_to_string(checkout("docs/rules.md")).is_ok_and(|page| page == reference);
    assert!(is_current, "run `cargo run -- explain --markdown > docs/rules.md`");
}

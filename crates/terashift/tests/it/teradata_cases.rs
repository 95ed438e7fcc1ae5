//! Converts each case in `tests/cases/teradata`, and runs it on the engine. `CASE=name` selects some.

use itertools::Itertools;
use rayon::prelude::*;
use terashift::{ConvertedScript, Request};
use terashift_engine::ErrorKind;

use crate::reader::{self, Case, Expected};
use crate::support::{Scratch, checkout, convert_with, run};

/// The files whose cases may have a statement fail on the way.
const MAY_FAIL: [&str; 2] = ["bteq", "guards"];

#[test]
fn converted_cases_return_teradatas_rows() {
    let cases = reader::cases("teradata");
    let convert = |case: &Case| {
        [false, true].map(|no_optimize| {
            convert_with(Request { no_optimize, ..Request::default() }, &case.sql)
        })
    };
    let scripts = cases.iter().map(convert).collect_vec();
    let results: Vec<_> = cases.par_iter().zip(&scripts).map(try_case).collect();
    let (clean, faults): (Vec<bool>, Vec<String>) = results.into_iter().partition_result();
    assert!(
        faults.is_empty(),
        "{} of {} cases fail:\n\n{}",
        faults.len(),
        cases.len(),
        faults.join("\n\n")
    );

    // `review` is no substitute for a conversion.
    let with_findings = clean.iter().filter(|is_clean| !**is_clean).count();
    println!("{} cases pass; {with_findings} have a finding above a note", cases.len());
    assert!(with_findings <= (cases.len() / 10).max(1));
}

/// Returns whether it converts with nothing above a note.
fn try_case((case, scripts): (&Case, &[ConvertedScript; 2])) -> Result<bool, String> {
    for sql in scripts.iter().map(|script| &script.sql).dedup() {
        let (rows, errors) = run(sql);
        let may_fail = MAY_FAIL.iter().any(|file| case.name.starts_with(file));
        let holds = match &case.expected {
            Expected::Error => matches!(&errors[..], [only] if only.kind == ErrorKind::Rejected),
            expected => {
                rows.as_ref().is_some_and(|rows| expected.matches(rows))
                    && (may_fail || errors.is_empty())
            }
        };
        if !holds {
            return Err(format!(
                "{}\n{sql}expected {:?}\ngot {rows:?}\nerrors {errors:?}",
                case.name, case.expected
            ));
        }
    }
    Ok(scripts[0].conversion.summary().is_clean())
}

#[test]
fn what_broke_other_converters_converts_and_validates() {
    let scratch = Scratch::with(&[(
        "src/reported.sql",
        &std::fs::read_to_string(checkout("tests/cases/reported.sql")).unwrap(),
    )]);
    let statements = &scratch.run("convert src -o out --format json").json()["statements"];
    assert_eq!((&statements["manual"], &statements["unparsed"]), (&0.into(), &0.into()));
    scratch.run("validate out").exits(0);
}

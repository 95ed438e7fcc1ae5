//! Findings as the reports list them, and `findings.csv`.

use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;
use terashift_ir::Severity;

use super::Report;
use super::objects::ObjectRow;
use crate::escape::spreadsheet;
use crate::{Excuse, Manifest};

#[derive(Serialize)]
pub(super) struct FindingRow<'a> {
    pub rule: &'a str,
    pub severity: Severity,
    pub path: &'a str,
    pub line: u32,
    pub column: u32,
    /// Its statement's place in the file.
    pub statement: u32,
    /// The object that its statement defines.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<&'a str>,
    pub consequence: &'a str,
    pub remedy: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excuse: Option<&'a Excuse>,
}

/// The findings whose statements run, and may give other results than Teradata's.
#[derive(Serialize)]
pub struct Risks<'a> {
    pub findings: usize,
    pub statements: usize,
    /// Each rule with its findings, most first.
    pub rules: Vec<(&'a str, usize)>,
}

pub(super) fn rows<'a>(manifest: &'a Manifest, objects: &[ObjectRow<'a>]) -> Vec<FindingRow<'a>> {
    let defined: FxHashMap<_, _> =
        objects.iter().map(|object| ((object.file, object.statement), object.name)).collect();
    let mut rows = Vec::new();
    for (index, file) in (0..).zip(&manifest.files) {
        for (position, statement) in (0..).zip(&file.statements) {
            rows.extend(statement.findings.iter().map(|finding| FindingRow {
                rule: &finding.rule,
                severity: finding.severity,
                path: &file.path,
                line: finding.line,
                column: finding.column,
                statement: position,
                object: defined.get(&(index, position)).copied(),
                consequence: &finding.consequence,
                remedy: manifest.remedy(finding),
                excuse: finding.excuse.as_ref(),
            }));
        }
    }
    rows
}

impl FindingRow<'_> {
    pub fn is_above_a_note(&self) -> bool {
        self.severity > Severity::Note
    }

    /// Empty if it has no excuse.
    pub fn excuse_text(&self) -> String {
        match self.excuse {
            None => String::new(),
            Some(Excuse::Baseline) => "in the baseline".to_owned(),
            Some(Excuse::Waived(reason)) => format!("waived: {reason}"),
        }
    }
}

impl<'a> Risks<'a> {
    pub(super) fn of(findings: &[FindingRow<'a>]) -> Risks<'a> {
        let risky = || findings.iter().filter(|finding| finding.severity == Severity::Review);
        let rules = risky().counts_by(|finding| finding.rule).into_iter();
        Risks {
            findings: risky().count(),
            statements: risky().map(|finding| (finding.path, finding.statement)).dedup().count(),
            rules: rules.sorted_by_key(|&(rule, count)| (Reverse(count), rule)).collect(),
        }
    }
}

impl Report<'_> {
    pub fn csv(&self) -> String {
        const HEADER: &str = "file,line,column,severity,rule,object,consequence,remedy,excuse\n";
        let mut writer = csv::Writer::from_writer(Vec::from(HEADER));
        for finding in &self.findings {
            let record = (
                spreadsheet(finding.path),
                (finding.line, finding.column, finding.severity, finding.rule),
                finding.object.map(spreadsheet),
                spreadsheet(finding.consequence),
                spreadsheet(finding.remedy),
                spreadsheet(&finding.excuse_text()).into_owned(),
            );
            writer.serialize(record).expect("every record has the same fields");
        }
        let bytes = writer.into_inner().expect("memory can be written to");
        String::from_utf8(bytes).expect("every field is text")
    }
}

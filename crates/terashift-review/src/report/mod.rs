//! The report on a conversion. It is `migration_report.json`, and every other format is made from it.

mod causes;
mod effort;
mod findings;
mod markdown;
mod objects;
mod page;
mod sarif;

use std::collections::BTreeMap;

use serde::Serialize;
use terashift_ir::tuning::Tuning;
use terashift_ir::{Status, Text};

pub use self::causes::RootCause;
pub use self::effort::{Effort, EffortRates, Hours};
use self::findings::{FindingRow, Risks};
use self::objects::{FileRow, ObjectRow, Standings};
pub use self::objects::{Standing, StandingCounts};
pub use self::page::Listing;
use crate::{
    Manifest, Measurement, Plan, Problem, RuleRecord, StatusCounts, Summary, Validation,
    VerdictCounts,
};

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize)]
pub struct Report<'a> {
    format_version: u32,
    terashift_version: &'a str,
    pub summary: Summary,
    pub standings: Standings,
    pub risks: Risks<'a>,
    pub root_causes: Vec<RootCause>,
    pub effort: Effort,
    /// The objects' statuses when the baseline was written.
    pub baseline: Option<StatusCounts>,
    pub validation: Option<Validated<'a>>,
    tuning: Option<&'a Tuning>,
    /// Absent without an inventory.
    plan: Option<Plan>,
    rules: &'a BTreeMap<Text, RuleRecord>,
    /// The manifest's in its order, and then those that were not parsed.
    objects: Vec<ObjectRow<'a>>,
    files: Vec<FileRow<'a>>,
    findings: Vec<FindingRow<'a>>,
}

#[derive(Serialize)]
pub struct Validated<'a> {
    pub statements: VerdictCounts,
    objects: VerdictCounts,
    problems: &'a [Problem],
    measurement: Option<&'a Measurement>,
}

impl<'a> Report<'a> {
    /// `validation` must be of this very manifest.
    pub fn new(manifest: &'a Manifest, validation: Option<&'a Validation>) -> Report<'a> {
        let objects = objects::rows(manifest, validation);
        let findings = findings::rows(manifest, &objects);
        Report {
            format_version: FORMAT_VERSION,
            terashift_version: &manifest.terashift_version,
            summary: Summary::of(manifest),
            standings: Standings::of(&objects),
            risks: Risks::of(&findings),
            root_causes: causes::ranked(manifest, &objects),
            effort: Effort::of(manifest, validation),
            baseline: manifest.baseline,
            validation: validation.map(|validation| Validated {
                statements: validation.statement_counts(),
                objects: validation.objects.iter().collect(),
                problems: &validation.problems,
                measurement: validation.measurement.as_ref(),
            }),
            tuning: manifest.tuning.as_ref(),
            plan: manifest
                .inputs
                .inventory_hash
                .as_ref()
                .map(|_| Plan::new(manifest, &BTreeMap::new())),
            rules: &manifest.rules,
            files: objects::file_rows(manifest, validation),
            objects,
            findings,
        }
    }

    pub fn json(&self) -> String {
        json_line(self)
    }

    /// Only what a person must look at.
    pub fn manual_review_json(&self) -> String {
        #[derive(Serialize)]
        struct ManualReview<'a> {
            format_version: u32,
            findings: Vec<&'a FindingRow<'a>>,
            objects: Vec<&'a ObjectRow<'a>>,
            validation_failures: Vec<Problem>,
        }
        json_line(&ManualReview {
            format_version: FORMAT_VERSION,
            findings: self.findings.iter().filter(|row| row.is_above_a_note()).collect(),
            objects: self.objects_not_ready().collect(),
            validation_failures: self.validation_failures(),
        })
    }

    /// Such as `Objects ready: +3, review: -1, manual: -2, unparsed: +0. New findings: 1.`
    pub fn movement(&self) -> Option<String> {
        let (then, now) = (self.baseline?, self.summary.objects);
        let changes = [
            (Status::Ready, then.ready, now.ready),
            (Status::Review, then.review, now.review),
            (Status::Manual, then.manual, now.manual),
            (Status::Unparsed, then.unparsed, now.unparsed),
        ]
        .map(|(status, then, now)| format!("{status}: {:+}", now as i64 - then as i64));
        let new = self.summary.failing_findings;
        Some(format!("Objects {}. New findings: {new}.", changes.join(", ")))
    }

    fn objects_not_ready(&self) -> impl Iterator<Item = &ObjectRow<'a>> {
        self.objects.iter().filter(|object| object.standing != Standing::Ready)
    }

    /// What the engine rejected or could not judge, each at its Teradata file and line.
    fn validation_failures(&self) -> Vec<Problem> {
        let Some(validation) = &self.validation else { return Vec::new() };
        let statements = self.files.iter().flat_map(|file| {
            file.statements.iter().filter_map(|statement| {
                let verdict = statement.verdict.filter(|own| own.level > crate::Level::Blocked)?;
                let place = format!("{}:{}", file.path, statement.source_lines.0);
                Some(Problem { place, verdict: verdict.clone() })
            })
        });
        validation.problems.iter().cloned().chain(statements).collect()
    }
}

fn json_line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a report has only text keys") + "\n"
}

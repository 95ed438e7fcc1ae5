//! `findings.sarif`, in SARIF 2.1.0.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde_json::{Value, json};
use terashift_ir::Severity;

use super::findings::FindingRow;
use super::{Report, json_line};
use crate::Excuse;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run<'a>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<'a> {
    tool: Value,
    column_kind: &'static str,
    results: Vec<Outcome<'a>>,
}

/// SARIF's `result`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Outcome<'a> {
    rule_id: &'a str,
    level: &'static str,
    message: Message,
    locations: [Location; 1],
    #[serde(skip_serializing_if = "Option::is_none")]
    baseline_state: Option<&'static str>,
    suppressions: Vec<Value>,
}

#[derive(Serialize)]
struct Message {
    text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Location {
    physical_location: PhysicalLocation,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PhysicalLocation {
    artifact_location: Artifact,
    region: Region,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Artifact {
    uri: String,
    uri_base_id: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: u32,
    start_column: u32,
}

impl Report<'_> {
    pub fn sarif(&self) -> String {
        let rules = self.rules.iter().map(|(id, rule)| {
            let help = format!("{} See `terashift explain {id}`.", rule.remedy);
            json!({"id": id, "shortDescription": message(&rule.title), "help": message(help.trim())})
        });
        let rules: Value = rules.collect();
        let driver =
            json!({"name": "terashift", "version": self.terashift_version, "rules": rules});
        let run = Run {
            tool: json!({"driver": driver}),
            column_kind: "unicodeCodePoints",
            results: self.findings.iter().map(|finding| self.outcome(finding)).collect(),
        };
        json_line(&Log { schema: SCHEMA, version: "2.1.0", runs: [run] })
    }

    fn outcome<'a>(&self, finding: &FindingRow<'a>) -> Outcome<'a> {
        let physical_location = PhysicalLocation {
            artifact_location: Artifact {
                uri: utf8_percent_encode(finding.path, ESCAPED_IN_PATHS).collect(),
                uri_base_id: "SRCROOT",
            },
            region: Region { start_line: finding.line, start_column: finding.column },
        };
        // The baseline holds no notes, so none of them counts as new.
        let is_new = finding.is_above_a_note() && finding.excuse.is_none();
        Outcome {
            rule_id: finding.rule,
            level: match finding.severity {
                Severity::Note => "note",
                Severity::Review => "warning",
                Severity::Manual | Severity::Error => "error",
            },
            message: message(finding.consequence),
            locations: [Location { physical_location }],
            baseline_state: self.baseline.map(|_| if is_new { "new" } else { "unchanged" }),
            suppressions: match finding.excuse {
                Some(Excuse::Waived(why)) => {
                    vec![json!({"kind": "external", "justification": why})]
                }
                Some(Excuse::Baseline) | None => Vec::new(),
            },
        }
    }
}

/// SARIF reads `{0}` as a placeholder and `[text](target)` as a link.
fn message(text: &str) -> Message {
    let mut text = text.to_owned();
    if text.contains(['{', '}', ']']) {
        text = text.replace('{', "{{").replace('}', "}}").replace("](", "] (");
    }
    Message { text }
}

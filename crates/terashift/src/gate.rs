//! Which findings fail a run: not those that are waived, or that the baseline already had.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use terashift_ir::Severity;
use terashift_review::{Excuse, FindingRecord, Manifest, StatusCounts};

use crate::project::SettingsFile;
use crate::{Conversion, Error, Result, Source, text};

pub const BASELINE_FILE: &str = "terashift-baseline.json";
const FORMAT_VERSION: u32 = 1;

/// The findings that a team has accepted for now.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Baseline {
    format_version: u32,
    objects: StatusCounts,
    /// How often each identity occurs.
    findings: BTreeMap<String, usize>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Waiver {
    rule: RuleId,
    /// An object, or a source file or folder. Without one, the rule is waived everywhere.
    #[serde(rename = "in")]
    place: Option<String>,
    reason: Reason,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
struct Reason(String);

impl TryFrom<String> for Reason {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Reason, &'static str> {
        if text.trim().is_empty() { Err("a waiver needs a reason") } else { Ok(Reason(text)) }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
struct RuleId(String);

impl TryFrom<String> for RuleId {
    type Error = String;

    fn try_from(id: String) -> Result<RuleId, String> {
        if terashift_convert::rule(&id).is_some() {
            Ok(RuleId(id))
        } else {
            Err(format!("there is no rule `{id}`; `terashift explain` lists them"))
        }
    }
}

impl Baseline {
    pub fn parse(file: SettingsFile) -> Result<Baseline> {
        let malformed = |line, message| Error::Malformed { path: file.path.clone(), line, message };
        match serde_json::from_str::<Baseline>(&file.text) {
            Ok(baseline) if baseline.format_version <= FORMAT_VERSION => Ok(baseline),
            Ok(baseline) => Err(malformed(
                1,
                format!("format version {} needs a newer terashift", baseline.format_version),
            )),
            Err(error) => {
                Err(malformed(error.line(), format!("this is not a terashift baseline: {error}")))
            }
        }
    }
}

/// Marks each finding above a note that is not to fail the run.
pub(crate) fn excuse(
    manifest: &mut Manifest,
    sources: &[Source],
    waivers: &[Waiver],
    baseline: Option<&Baseline>,
) {
    manifest.baseline = baseline.map(|baseline| baseline.objects);
    if waivers.is_empty() && baseline.is_none() {
        return;
    }
    let mut known = baseline.map(|baseline| baseline.findings.clone()).unwrap_or_default();
    each_finding(manifest, sources, |finding, path, object, identity| {
        let covers = |place: &String| {
            object.is_some_and(|name| name.eq_ignore_ascii_case(place))
                || Path::new(path).starts_with(place)
        };
        finding.excuse = match waivers.iter().find(|waiver| {
            waiver.rule.0 == finding.rule && waiver.place.as_ref().is_none_or(covers)
        }) {
            Some(waiver) => Some(Excuse::Waived(waiver.reason.0.clone())),
            None => known.get_mut(&identity).filter(|count| **count > 0).map(|count| {
                *count -= 1;
                Excuse::Baseline
            }),
        };
    });
}

/// A finding's identity is its rule, its object or else its file, and the words that it points at.
/// No line number is part of it.
fn each_finding(
    manifest: &mut Manifest,
    sources: &[Source],
    mut visit: impl FnMut(&mut FindingRecord, &str, Option<&str>, String),
) {
    let objects: rustc_hash::FxHashMap<_, _> = manifest
        .objects
        .iter()
        .map(|object| ((object.file, object.statement), object.name.as_str()))
        .collect();
    for ((index, file), source) in (0..).zip(&mut manifest.files).zip(sources) {
        for (position, statement) in (0..).zip(&mut file.statements) {
            let object = objects.get(&(index, position)).copied();
            for finding in
                statement.findings.iter_mut().filter(|finding| finding.severity > Severity::Note)
            {
                let words = source
                    .text
                    .get(finding.span.0 as usize..finding.span.1 as usize)
                    .unwrap_or_default();
                let words =
                    text::checksum(&words.split_whitespace().collect::<String>().to_lowercase());
                let identity = format!(
                    "{} {} {words:08x}",
                    object.map_or(file.path.clone(), str::to_lowercase),
                    finding.rule
                );
                visit(finding, &file.path, object, identity);
            }
        }
    }
}

impl Conversion {
    /// Accepts today's findings: writes them to `path`, and marks them as the baseline's.
    pub fn write_baseline(&mut self, path: &Path) -> Result<()> {
        let mut baseline = Baseline {
            format_version: FORMAT_VERSION,
            objects: self.summary().objects,
            findings: BTreeMap::new(),
        };
        each_finding(&mut self.manifest, &self.sources, |finding, _, _, identity| {
            if *finding.excuse.get_or_insert(Excuse::Baseline) == Excuse::Baseline {
                *baseline.findings.entry(identity).or_default() += 1;
            }
        });
        self.manifest.baseline = Some(baseline.objects);
        crate::output::write_file(path, &format!("{:#}\n", serde_json::json!(baseline)))
    }
}

//! What validation found: for each statement and object, how far it was checked and what went wrong.

use serde::{Deserialize, Serialize};

use crate::Measurement;

/// Its records are in the order of the manifest's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Validation {
    /// Of the manifest less its reports' hashes, so that results for an earlier conversion are
    /// not taken for this one's.
    pub manifest_hash: String,
    pub files: Vec<Vec<Verdict>>,
    pub objects: Vec<Verdict>,
    /// What is wrong outside any statement, such as the order of `deploy.sql`.
    pub problems: Vec<Problem>,
    /// Absent where the optimizer changed nothing, or had no sizes or queries.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub measurement: Option<Measurement>,
    /// The tables and views whose rows were compared with Teradata's, and agreed.
    #[serde(default)]
    pub matched: Vec<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<TargetCounts>,
}

/// What became of the Redshift statements when a real cluster was asked too.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct TargetCounts {
    pub sent: usize,
    /// They could not be confined to the scratch schemas, or are blocked.
    pub withheld: usize,
}

/// From best to worst.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "lowercase")]
pub enum Level {
    #[strum(to_string = "executed with rows")]
    ExecutedWithRows,
    /// It ran, and saw no rows.
    Executed,
    /// Every name and type in it was checked, but it did not run.
    #[strum(to_string = "checked statically")]
    Checked,
    /// It is not in the wave that was validated, and is not counted.
    Skipped,
    /// It was not converted, or needs an object that cannot be had.
    Blocked,
    /// The engine cannot tell.
    Unsupported,
    /// Redshift would refuse it, or it broke a guarantee.
    Rejected,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub level: Level,
    /// The error, the root cause that blocks it, or why it did not run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sqlstate: Option<String>,
    /// In the Redshift file as it stands.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    /// A file of the output folder, or an object.
    pub place: String,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct VerdictCounts {
    pub total: usize,
    /// The sum of the last three.
    pub passed: usize,
    pub rejected: usize,
    pub unsupported: usize,
    pub blocked: usize,
    pub executed_with_rows: usize,
    pub executed: usize,
    pub checked: usize,
}

impl Level {
    pub fn is_passed(self) -> bool {
        self <= Level::Checked
    }
}

impl From<Level> for Verdict {
    fn from(level: Level) -> Verdict {
        Verdict { level, reason: None, sqlstate: None, line: None }
    }
}

impl Verdict {
    pub fn because(level: Level, reason: impl Into<String>) -> Verdict {
        Verdict { reason: Some(reason.into()), ..level.into() }
    }
}

impl<'a> FromIterator<&'a Verdict> for VerdictCounts {
    fn from_iter<I: IntoIterator<Item = &'a Verdict>>(verdicts: I) -> VerdictCounts {
        let mut counts = VerdictCounts::default();
        for verdict in verdicts {
            *match verdict.level {
                Level::Skipped => continue,
                Level::ExecutedWithRows => &mut counts.executed_with_rows,
                Level::Executed => &mut counts.executed,
                Level::Checked => &mut counts.checked,
                Level::Blocked => &mut counts.blocked,
                Level::Unsupported => &mut counts.unsupported,
                Level::Rejected => &mut counts.rejected,
            } += 1;
            counts.total += 1;
            counts.passed += usize::from(verdict.level.is_passed());
        }
        counts
    }
}

impl Validation {
    pub fn statement_counts(&self) -> VerdictCounts {
        self.files.iter().flatten().collect()
    }

    pub fn is_clean(&self) -> bool {
        self.problems.is_empty()
            && self.measurement.as_ref().is_none_or(Measurement::is_clean)
            && self
                .files
                .iter()
                .flatten()
                .chain(&self.objects)
                .all(|verdict| verdict.level < Level::Blocked)
    }
}

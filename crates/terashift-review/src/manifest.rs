//! `manifest.json`: all that later commands know of a conversion. Users keep it, so a change to these
//! types must still read every released `format_version`.

use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path};

use serde::{Deserialize, Serialize};
use terashift_ir::tuning::Tuning;
use terashift_ir::{ObjectKind, Severity, Status, Text, TransactionMode};

use crate::TableModel;

pub const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Manifest {
    pub format_version: u32,
    pub terashift_version: String,
    pub inputs: Inputs,
    /// In path order. Other records refer to them by index, as they do to objects.
    pub files: Vec<FileRecord>,
    /// Files that are not Teradata.
    pub skipped_files: usize,
    /// In name order.
    pub objects: Vec<ObjectRecord>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unparsed_objects: Vec<crate::UnparsedObject>,
    /// Indexes into `objects`, each after those that it needs.
    pub deploy_order: Vec<u32>,
    /// Absent when the optimizer did not run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tuning: Option<Tuning>,
    /// The schemas that `deploy.sql` creates, as written in Redshift SQL.
    pub schemas: Vec<String>,
    /// The rules that have findings, by id.
    pub rules: BTreeMap<Text, RuleRecord>,
    /// The objects' statuses when the baseline was written.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<crate::StatusCounts>,
    #[serde(default)]
    pub effort_rates: crate::EffortRates,
    /// The overrides whose object or statement is gone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unused_overrides: Vec<String>,
    /// The hash of each file written, by its path under the output folder.
    pub written: BTreeMap<String, String>,
}

/// What shaped the output besides the source.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Inputs {
    pub configuration_hash: Option<String>,
    pub inventory_hash: Option<String>,
    pub optimized: bool,
    pub nodes: usize,
    pub slices_per_node: usize,
    pub mode: TransactionMode,
    /// The opening and closing delimiter of each configured placeholder style.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub placeholder_patterns: Vec<(String, String)>,
    /// Samples for validation, by the placeholder as it is written.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub placeholder_values: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub plan: crate::PlanSettings,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RuleRecord {
    pub title: String,
    pub remedy: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FileRecord {
    /// With forward slashes, relative both to the source folder and to `sql/`.
    pub path: String,
    pub output_line_count: u32,
    pub statements: Vec<StatementRecord>,
    /// The definitions of other files' tables that it alters, as it finds them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub starts_from: Vec<String>,
}

/// Lines count from 1, and a range includes its last.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StatementRecord {
    /// Such as `create-table` or `insert`.
    pub kind: Text,
    pub status: Status,
    pub source_lines: (u32, u32),
    pub output_lines: (u32, u32),
    /// Byte offsets, as for a finding.
    pub source_span: (u32, u32),
    /// The CRC-32 of its source, and of its output's lines.
    pub source_hash: u32,
    pub output_hash: u32,
    /// If its output holds the stop of an incomplete job, the CRC-32 of the rest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unstopped_hash: Option<u32>,
    /// The name of the override that replaces it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub override_file: Option<String>,
    /// The objects that its output creates, be they permanent or not.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub creates: Vec<Created>,
    /// The objects of other files that it needs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub uses: Vec<u32>,
    /// The objects that it needs and the repository lacks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
    /// The placeholders in it that stand for values, and not for names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub value_placeholders: Vec<Text>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<FindingRecord>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Created {
    /// As Redshift has it.
    pub kind: ObjectKind,
    /// As written in Redshift SQL.
    pub target: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FindingRecord {
    pub rule: Text,
    pub severity: Severity,
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
    /// Byte offsets into the source, with its line ends as LF and its passwords removed.
    pub span: (u32, u32),
    pub consequence: String,
    /// Advice particular to this place; see [`Manifest::remedy`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remedy: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub excuse: Option<Excuse>,
}

/// Why a finding does not fail the run. Its statement keeps its status.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Excuse {
    Baseline,
    /// With the reason.
    Waived(String),
}

impl FindingRecord {
    pub fn fails(&self) -> bool {
        self.severity > Severity::Note && self.excuse.is_none()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ObjectRecord {
    /// Teradata's name for it, with the database if one is known.
    pub name: String,
    pub kind: ObjectKind,
    /// As written in Redshift SQL.
    pub target: String,
    /// The worst of the statements that define and change it.
    pub status: Status,
    pub file: u32,
    pub statement: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_overridden: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dependencies: Vec<u32>,
    /// Why `deploy.sql` leaves it out, or why it cannot be used once deployed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub obstacle: Option<Obstacle>,
    /// Its final definition in Redshift SQL. Empty if it was not converted.
    pub definition: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub table: Option<TableModel>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Obstacle {
    Unconverted,
    Conflicting,
    Cycle,
    /// It needs this object, which is left out for a reason of its own.
    LeftOut(u32),
    /// It needs this object, which the repository lacks. Views and routines deploy regardless.
    Missing {
        name: String,
        is_deployed: bool,
    },
}

/// Whether a path leads to something under the folder that it is relative to.
pub fn stays_inside(path: &str) -> bool {
    !path.is_empty()
        && Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Manifest {
    pub fn write_json(&self, mut to: impl io::Write) -> io::Result<()> {
        serde_json::to_writer(&mut to, self)?;
        to.write_all(b"\n")
    }

    /// Whether every index is in range and every path stays under the output folder, as readers of
    /// the manifest take for granted.
    pub fn is_consistent(&self) -> bool {
        let is_object = |id: &u32| (*id as usize) < self.objects.len();
        let is_statement = |file: u32, statement: u32| {
            self.files
                .get(file as usize)
                .is_some_and(|file| (statement as usize) < file.statements.len())
        };
        let is_sound = |object: &ObjectRecord| {
            is_statement(object.file, object.statement)
                && object.dependencies.iter().all(is_object)
                && object
                    .table
                    .iter()
                    .flat_map(|table| &table.foreign_keys)
                    .all(|key| is_object(&key.parent))
                && !matches!(&object.obstacle, Some(Obstacle::LeftOut(cause)) if !is_object(cause))
        };
        self.written
            .keys()
            .chain(self.files.iter().map(|file| &file.path))
            .all(|path| stays_inside(path))
            && self
                .statements()
                .flat_map(|(_, statement)| &statement.uses)
                .chain(&self.deploy_order)
                .all(is_object)
            && self.objects.iter().all(is_sound)
            && self.unparsed_objects.iter().all(|own| is_statement(own.file, own.statement))
            && self.statements().all(|(_, statement)| {
                (1..=statement.output_lines.1).contains(&statement.output_lines.0)
            })
    }

    /// The finding's own remedy, or else its rule's.
    pub fn remedy<'a>(&'a self, finding: &'a FindingRecord) -> &'a str {
        finding
            .remedy
            .as_ref()
            .or_else(|| Some(&self.rules.get(&finding.rule)?.remedy))
            .map_or("", String::as_str)
    }

    pub fn statements(&self) -> impl Iterator<Item = (&FileRecord, &StatementRecord)> {
        self.files
            .iter()
            .flat_map(|file| file.statements.iter().map(move |statement| (file, statement)))
    }

    pub fn findings(&self) -> impl Iterator<Item = (&FileRecord, &FindingRecord)> {
        self.statements().flat_map(|(file, statement)| {
            statement.findings.iter().map(move |finding| (file, finding))
        })
    }

    /// What is at the bottom of an object's obstacle, as a sentence that is the same for all that it blocks.
    pub fn root_cause(&self, object: &ObjectRecord, obstacle: &Obstacle) -> String {
        let root = match obstacle {
            Obstacle::LeftOut(cause) => &self.objects[*cause as usize],
            _ => object,
        };
        match root.obstacle.as_ref().unwrap_or(obstacle) {
            Obstacle::Missing { name, .. } => format!("{name} is not in the repository"),
            obstacle => format!("{} {}", root.name, self.explain(obstacle)),
        }
    }

    /// Why an object cannot be used, in words that follow its name.
    pub fn explain(&self, obstacle: &Obstacle) -> String {
        match obstacle {
            Obstacle::Unconverted => "was not converted".to_owned(),
            Obstacle::Conflicting => "is defined in conflicting ways".to_owned(),
            Obstacle::Cycle => "is defined in a circle".to_owned(),
            Obstacle::LeftOut(cause) => match self.objects.get(*cause as usize) {
                Some(cause) => format!("needs {}, which is left out", cause.name),
                None => "needs an object that is left out".to_owned(),
            },
            Obstacle::Missing { name, .. } => {
                format!("needs {name}, which is not in the repository")
            }
        }
    }
}

impl ObjectRecord {
    pub fn is_deployed(&self) -> bool {
        matches!(self.obstacle, None | Some(Obstacle::Missing { is_deployed: true, .. }))
    }
}

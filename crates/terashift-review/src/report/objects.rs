//! Where each object stands, and how many stand where.

use std::collections::BTreeMap;

use serde::Serialize;
use terashift_ir::{ObjectKind, Status, Text, format_text};

use crate::{DesignModel, Level, Manifest, Obstacle, TableModel, Validation, Verdict};

/// An object's status, unless something else keeps it from use.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, strum::Display, strum::VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Standing {
    Ready,
    Review,
    Manual,
    /// It was converted, and needs something that is missing or was not.
    Blocked,
    Unparsed,
    /// By validation.
    Rejected,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct StandingCounts {
    pub total: usize,
    pub ready: usize,
    pub review: usize,
    pub manual: usize,
    pub blocked: usize,
    pub unparsed: usize,
    pub rejected: usize,
}

#[derive(Default, Serialize)]
pub struct Standings {
    pub all: StandingCounts,
    pub by_kind: BTreeMap<Text, StandingCounts>,
    /// In lower case. Objects with no database are under the empty name.
    pub by_database: BTreeMap<Text, StandingCounts>,
}

#[derive(Serialize)]
pub(super) struct ObjectRow<'a> {
    pub name: &'a str,
    pub kind: ObjectKind,
    /// Empty if it was not parsed.
    pub target: &'a str,
    pub standing: Standing,
    pub file: u32,
    pub statement: u32,
    /// Why it cannot be used, in words that follow its name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub obstacle: Option<String>,
    /// From 1: it needs only objects of earlier waves. Absent if `deploy.sql` leaves it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wave: Option<u32>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub needs: &'a [u32],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub table: Option<TableRow<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<&'a Verdict>,
}

#[derive(Serialize)]
pub(super) struct TableRow<'a> {
    pub design: &'a DesignModel,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mechanical_design: Option<&'a DesignModel>,
    pub reasons: &'a [String],
    pub is_set: bool,
    pub unique_keys: &'a [Vec<Text>],
    /// Teradata's name and Redshift's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub renamed_columns: Vec<(&'a str, &'a str)>,
}

#[derive(Serialize)]
pub(super) struct FileRow<'a> {
    pub path: &'a str,
    pub statements: Vec<StatementRow<'a>>,
}

#[derive(Serialize)]
pub(super) struct StatementRow<'a> {
    pub status: Status,
    pub source_lines: (u32, u32),
    pub output_lines: (u32, u32),
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<&'a Verdict>,
}

pub(super) fn rows<'a>(
    manifest: &'a Manifest,
    validation: Option<&'a Validation>,
) -> Vec<ObjectRow<'a>> {
    let waves = waves(manifest);
    let parsed = manifest.objects.iter().enumerate().map(|(id, object)| {
        let verdict = validation.and_then(|validation| validation.objects.get(id));
        let standing = match (object.status, &object.obstacle, verdict.map(|own| own.level)) {
            (Status::Unparsed, ..) => Standing::Unparsed,
            (Status::Manual, ..) | (_, Some(Obstacle::Unconverted), _) => Standing::Manual,
            (.., Some(Level::Rejected)) => Standing::Rejected,
            (_, Some(_), _) | (.., Some(Level::Blocked)) => Standing::Blocked,
            (Status::Review, ..) => Standing::Review,
            (Status::Ready, ..) => Standing::Ready,
        };
        ObjectRow {
            name: &object.name,
            kind: object.kind,
            target: &object.target,
            standing,
            file: object.file,
            statement: object.statement,
            obstacle: object.obstacle.as_ref().map(|obstacle| manifest.explain(obstacle)),
            wave: waves[id],
            needs: &object.dependencies,
            table: object.table.as_ref().map(TableRow::of),
            verdict,
        }
    });
    let unparsed = manifest.unparsed_objects.iter().map(|object| ObjectRow {
        name: &object.name,
        kind: object.kind,
        target: "",
        standing: Standing::Unparsed,
        file: object.file,
        statement: object.statement,
        obstacle: Some("was not understood".to_owned()),
        wave: None,
        needs: &[],
        table: None,
        verdict: None,
    });
    parsed.chain(unparsed).collect()
}

fn waves(manifest: &Manifest) -> Vec<Option<u32>> {
    let mut waves = vec![None; manifest.objects.len()];
    for &id in &manifest.deploy_order {
        let object = &manifest.objects[id as usize];
        let latest = object.dependencies.iter().filter_map(|&needed| waves[needed as usize]).max();
        waves[id as usize] = object.is_deployed().then(|| latest.unwrap_or(0) + 1);
    }
    waves
}

pub(super) fn file_rows<'a>(
    manifest: &'a Manifest,
    validation: Option<&'a Validation>,
) -> Vec<FileRow<'a>> {
    let rows = manifest.files.iter().enumerate().map(|(index, file)| {
        let verdicts = validation.and_then(|validation| validation.files.get(index));
        let statements = file.statements.iter().enumerate().map(|(position, own)| StatementRow {
            status: own.status,
            source_lines: own.source_lines,
            output_lines: own.output_lines,
            verdict: verdicts.and_then(|verdicts| verdicts.get(position)),
        });
        FileRow { path: &file.path, statements: statements.collect() }
    });
    rows.collect()
}

impl<'a> TableRow<'a> {
    fn of(table: &'a TableModel) -> TableRow<'a> {
        let renamed = table
            .columns
            .iter()
            .filter_map(|column| Some((column.source.as_ref()?.name.as_str(), &*column.name)));
        TableRow {
            design: &table.design,
            mechanical_design: table.mechanical_design.as_ref(),
            reasons: &table.reasons,
            is_set: table.is_set,
            unique_keys: &table.unique_keys,
            renamed_columns: renamed.collect(),
        }
    }
}

impl Standings {
    pub(super) fn of(objects: &[ObjectRow]) -> Standings {
        let mut standings = Standings::default();
        for object in objects {
            let database = match (object.kind, object.name.split_once('.')) {
                (ObjectKind::Database, _) => object.name,
                (_, Some((database, _))) => database,
                (_, None) => "",
            };
            let database = Text::from_str_to_lowercase(database);
            standings.all.add(object.standing);
            standings
                .by_kind
                .entry(format_text!("{}", object.kind))
                .or_default()
                .add(object.standing);
            standings.by_database.entry(database).or_default().add(object.standing);
        }
        standings
    }
}

impl StandingCounts {
    /// In the order of [`Standing`].
    pub fn each(self) -> impl Iterator<Item = (Standing, usize)> {
        let counts =
            [self.ready, self.review, self.manual, self.blocked, self.unparsed, self.rejected];
        <Standing as strum::VariantArray>::VARIANTS.iter().copied().zip(counts)
    }

    fn add(&mut self, standing: Standing) {
        self.total += 1;
        *match standing {
            Standing::Ready => &mut self.ready,
            Standing::Review => &mut self.review,
            Standing::Manual => &mut self.manual,
            Standing::Blocked => &mut self.blocked,
            Standing::Unparsed => &mut self.unparsed,
            Standing::Rejected => &mut self.rejected,
        } += 1;
    }
}

//! Converts and prints one bound file, and records what became of each statement.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use terashift_bind::{Script, Site, Uses};
use terashift_ir::{
    Children, Converted, Expr, ExprKind, Finding, Name, ObjectId, ObjectKind, Statement,
    StatementKind, Status, Text, ViewKind, Visitor, Walk,
};
use terashift_redshift::print_object_name;
use terashift_review::{Created, FileRecord, FindingRecord, StatementRecord};

use super::definitions::{self, Definition, ObjectComment};
use super::overriding::{self, Printed};
use super::{Shared, output_path};
use crate::Source;
use crate::output::OutputFile;
use crate::text::{self, Lines};

pub(super) struct ConvertedFile {
    pub output: OutputFile,
    pub record: FileRecord,
    /// For each of the script's statements, its place among those that the record counts.
    pub record_index: Vec<u32>,
    pub definitions: Vec<(ObjectId, Definition)>,
    pub comments: Vec<ObjectComment>,
    pub support: Vec<&'static str>,
    /// Those that it creates objects in or makes the default, each with whether it creates it too.
    pub schemas: Vec<(Name, bool)>,
}

/// What conversion would lose of a statement.
struct Origin {
    kind: &'static str,
    /// Comments and shell text are not statements.
    is_counted: bool,
    /// The permanent object that it creates, though another statement may define it in the end.
    creates: Option<ObjectId>,
    comments_on: Option<ObjectId>,
    value_placeholders: Vec<Text>,
}

pub(super) fn convert(
    index: u32,
    source: &Source,
    script: Script,
    uses: Vec<Uses>,
    shared: &Shared,
) -> ConvertedFile {
    let origins: Vec<_> =
        script.statements.iter().map(|statement| Origin::of(statement, shared)).collect();
    let starts_from = definitions::before_changes(index, &script.statements, shared);
    let is_plain_sql = !script
        .statements
        .iter()
        .any(|own| matches!(own.kind, StatementKind::Shell(_) | StatementKind::Command(_)));
    let creates: Vec<_> = origins.iter().map(|origin| origin.creates).collect();
    let Printed { script: printed, statements: converted, overrides } =
        overriding::print(index, source, script.statements, &creates, shared);

    let has_gap = converted.iter().any(|statement| !statement.status().is_converted());
    let (source_lines, output_lines) = (Lines::of(&source.text), Lines::of(&printed.text));
    let mut record = FileRecord {
        path: source.path.clone(),
        output_line_count: output_lines.count(),
        statements: Vec::with_capacity(converted.len()),
        starts_from,
    };
    let (mut record_index, mut definitions, mut comments) = (Vec::new(), Vec::new(), Vec::new());
    let (mut support, mut schemas) = (Vec::new(), Vec::new());
    for (position, (origin, statement, uses, range)) in
        itertools::izip!(origins, converted, uses, printed.statements).enumerate()
    {
        record_index.push(record.statements.len() as u32);
        let status = statement.status();
        let output = if status.is_converted() { &statement.output[..] } else { &[] };
        support.extend(statement.support.iter().filter(|_| status.is_converted()));
        schemas.extend(output.iter().filter_map(schema_needed));
        // Redshift lets a view name a missing table, but not a missing schema.
        if output.iter().any(|own| matches!(own.kind, StatementKind::CreateView(_))) {
            let databases = uses.missing.iter().filter_map(|(name, _)| name.database.as_ref());
            schemas.extend(databases.map(|database| {
                (terashift_convert::redshift_schema(database, shared.options), false)
            }));
        }
        comments.extend(origin.comments_on.and_then(|id| ObjectComment::of(id, output, shared)));
        if !origin.is_counted && status == Status::Ready {
            continue;
        }
        let replacement =
            overrides.iter().find(|(own, _)| *own == position).map(|(_, replacement)| *replacement);
        record.statements.push(StatementRecord {
            kind: Text::const_new(origin.kind),
            status,
            source_lines: source_lines.span(statement.span.range()),
            source_span: (statement.span.start, statement.span.end),
            source_hash: text::checksum(
                source.text.get(statement.span.range()).unwrap_or_default(),
            ),
            output_hash: text::checksum(&printed.text[range.clone()]),
            unstopped_hash: has_gap
                .then(|| crate::overrides::unstopped_hash(&printed.text[range.clone()]))
                .flatten(),
            output_lines: output_lines.span(range.clone()),
            override_file: replacement.map(|own| own.file_name.clone()),
            creates: output.iter().filter_map(created).collect(),
            uses: uses.objects.iter().map(|id| id.0).collect(),
            missing: uses.missing.iter().map(|(name, _)| name.to_string()).collect(),
            value_placeholders: origin.value_placeholders,
            findings: finding_records(&statement, &source_lines),
        });
        let site = Site { script: index, statement: position as u32 };
        if let Some(id) = origin.creates.filter(|&id| shared.catalog.object(id).site == site) {
            let mut definition = Definition::of(
                id,
                Some(statement),
                is_plain_sql.then(|| &printed.text[range]),
                shared,
            );
            if let Some(replacement) = replacement {
                definition.sql = replacement.definition();
                let database = shared.catalog.object(id).name.database.iter();
                schemas.extend(
                    database.map(|own| {
                        (terashift_convert::redshift_schema(own, shared.options), false)
                    }),
                );
            }
            definitions.push((id, definition));
        }
    }
    schemas.dedup();
    let output = OutputFile {
        is_executable: source.is_executable,
        ..OutputFile::new(output_path(&source.path), printed.text)
    };
    ConvertedFile { output, record, record_index, definitions, comments, support, schemas }
}

impl Origin {
    fn of(statement: &Statement, shared: &Shared) -> Origin {
        let mut placeholders = ValuePlaceholders::default();
        statement.walk(&mut placeholders);
        let is_volatile = matches!(&statement.kind, StatementKind::CreateTable(create) if create.table.lifetime == terashift_ir::Lifetime::Volatile);
        let creates =
            statement.defined_object().filter(|_| !is_volatile).and_then(|(kind, name)| {
                shared.catalog.find(&name).filter(|&id| shared.catalog.object(id).kind == kind)
            });
        Origin {
            kind: (&statement.kind).into(),
            is_counted: !matches!(statement.kind, StatementKind::Empty | StatementKind::Shell(_)),
            creates,
            comments_on: match &statement.kind {
                StatementKind::CommentOn(comment) => shared.catalog.find(&comment.object.name),
                _ => None,
            },
            value_placeholders: placeholders.0.into_iter().collect(),
        }
    }
}

#[derive(Default)]
struct ValuePlaceholders(IndexSet<Text, FxBuildHasher>);

impl Visitor for ValuePlaceholders {
    fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Placeholder(text) => self.0.extend([text.clone()]),
            _ => expr.walk_children(self),
        }
    }
}

fn created_object(statement: &Statement) -> Option<(ObjectKind, &terashift_ir::ObjectName)> {
    match &statement.kind {
        StatementKind::RedshiftTable(table) => Some((ObjectKind::Table, &table.name.name)),
        StatementKind::CreateView(view) if matches!(view.kind, ViewKind::Materialized { .. }) => {
            Some((ObjectKind::MaterializedView, &view.name.name))
        }
        StatementKind::CreateView(view) => Some((ObjectKind::View, &view.name.name)),
        StatementKind::ExternalTable(table) => Some((ObjectKind::View, &table.name.name)),
        StatementKind::CreateRoutine(routine) => {
            Some((routine.signature.kind, &routine.signature.name))
        }
        _ => None,
    }
}

fn created(statement: &Statement) -> Option<Created> {
    created_object(statement).map(|(kind, name)| Created { kind, target: print_object_name(name) })
}

fn schema_needed(statement: &Statement) -> Option<(Name, bool)> {
    match &statement.kind {
        StatementKind::CreatePrincipal(create) if create.kind == ObjectKind::Database => {
            Some((create.name.clone(), true))
        }
        StatementKind::UseDatabase(schema) => Some((schema.clone(), false)),
        _ => Some((created_object(statement)?.1.database.clone()?, false)),
    }
}

fn finding_records(statement: &Converted, lines: &Lines) -> Vec<FindingRecord> {
    let record = |finding: &Finding| {
        let span = if finding.span.is_empty() && finding.span.start == 0 {
            statement.span
        } else {
            finding.span
        };
        FindingRecord {
            rule: Text::const_new(finding.rule),
            severity: finding.severity,
            line: lines.line(span.start as usize),
            column: lines.column(span.start as usize),
            span: (span.start, span.end),
            consequence: finding.consequence.clone(),
            remedy: finding.remedy.clone(),
            excuse: None,
        }
    };
    statement.findings.iter().map(record).collect()
}

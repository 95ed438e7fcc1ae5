//! The manifest's record of a file, and of what became of each of its statements.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use terashift_bind::{Catalog, Uses};
use terashift_ir::{
    Children, Converted, Expr, ExprKind, Finding, Lifetime, ObjectId, Span, Statement,
    StatementKind, Text, Visitor, Walk,
};
use terashift_redshift::print_object_name;
use terashift_review::{Created, FileRecord, FindingRecord, StatementRecord};

use crate::Source;
use crate::overrides::{self, Override};
use crate::text::{self, Lines};

/// What conversion would lose of a statement.
pub(super) struct Origin {
    kind: &'static str,
    /// Comments and shell text are not statements.
    pub is_counted: bool,
    /// The permanent object that it creates, though another statement may define it in the end.
    pub creates: Option<ObjectId>,
    pub comments_on: Option<ObjectId>,
    value_placeholders: Vec<Text>,
}

impl Origin {
    pub fn of(statement: &Statement, catalog: &Catalog) -> Origin {
        let mut placeholders = ValuePlaceholders::default();
        statement.walk(&mut placeholders);
        let creates = match &statement.kind {
            StatementKind::CreateTable(create) if create.table.lifetime == Lifetime::Volatile => {
                None
            }
            _ => statement.defined_object().and_then(|(kind, name)| {
                catalog.find(&name).filter(|&id| catalog.object(id).kind == kind)
            }),
        };
        Origin {
            kind: (&statement.kind).into(),
            is_counted: !matches!(statement.kind, StatementKind::Empty | StatementKind::Shell(_)),
            creates,
            comments_on: match &statement.kind {
                StatementKind::CommentOn(comment) => catalog.find(&comment.object.name),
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

pub(super) struct Recorder<'a> {
    source: &'a Source,
    output: &'a str,
    source_lines: Lines<'a>,
    output_lines: Lines<'a>,
    /// A statement was not converted, so the file may hold a stop.
    has_gap: bool,
    statements: Vec<StatementRecord>,
}

impl<'a> Recorder<'a> {
    pub fn new(source: &'a Source, output: &'a str, statements: &[Converted]) -> Recorder<'a> {
        Recorder {
            source,
            output,
            source_lines: Lines::of(&source.text),
            output_lines: Lines::of(output),
            has_gap: statements.iter().any(|statement| !statement.status().is_converted()),
            statements: Vec::with_capacity(statements.len()),
        }
    }

    pub fn count(&self) -> u32 {
        self.statements.len() as u32
    }

    /// `printed` is where the statement stands in the output.
    pub fn add(
        &mut self,
        origin: Origin,
        statement: &Converted,
        uses: &Uses,
        printed: Range<usize>,
        replacement: Option<&Override>,
    ) {
        let (span, output) = (statement.span, &self.output[printed.clone()]);
        self.statements.push(StatementRecord {
            kind: Text::const_new(origin.kind),
            status: statement.status(),
            source_lines: self.source_lines.span(span.range()),
            source_span: (span.start, span.end),
            source_hash: text::checksum(self.source.text.get(span.range()).unwrap_or_default()),
            output_hash: text::checksum(output),
            unstopped_hash: self.has_gap.then(|| overrides::unstopped_hash(output)).flatten(),
            output_lines: self.output_lines.span(printed),
            override_file: replacement.map(|own| own.file_name.clone()),
            creates: statement.kept().iter().filter_map(created).collect(),
            uses: uses.objects.iter().map(|id| id.0).collect(),
            missing: uses.missing.iter().map(|(name, _)| name.to_string()).collect(),
            value_placeholders: origin.value_placeholders,
            findings: statement.findings.iter().map(|own| self.finding(own, span)).collect(),
        });
    }

    pub fn finish(self) -> FileRecord {
        FileRecord {
            path: self.source.path.clone(),
            output_line_count: self.output_lines.count(),
            statements: self.statements,
            ..FileRecord::default()
        }
    }

    /// One with no place of its own is shown at its statement.
    fn finding(&self, finding: &Finding, statement: Span) -> FindingRecord {
        let span = if finding.span.end == 0 { statement } else { finding.span };
        FindingRecord {
            rule: Text::const_new(finding.rule),
            severity: finding.severity,
            line: self.source_lines.line(span.start as usize),
            column: self.source_lines.column(span.start as usize),
            span: (span.start, span.end),
            consequence: finding.consequence.clone(),
            remedy: finding.remedy.clone(),
            excuse: None,
        }
    }
}

fn created(statement: &Statement) -> Option<Created> {
    let (kind, name) = statement.redshift_object()?;
    Some(Created { kind, target: print_object_name(name) })
}

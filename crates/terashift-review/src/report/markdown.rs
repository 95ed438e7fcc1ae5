//! `migration_report.md`.

use std::cmp::Reverse;
use std::fmt::Write;

use itertools::Itertools;
use terashift_ir::tuning::BeforeAndAfter;
use terashift_ir::{Text, figures};

use super::Report;
use super::objects::{ObjectRow, StandingCounts};
use crate::escape::{fenced, markdown as escaped};
use crate::{Agreement, DesignModel, StatusCounts, VerdictCounts};

/// A longer table is cut, so that the document stays readable.
const ROWS: usize = 200;

struct Document(String);

impl Report<'_> {
    pub fn markdown(&self) -> String {
        let mut document = Document(String::from("# Migration report\n"));
        self.write_overview(&mut document);
        self.write_validation(&mut document);
        self.write_findings(&mut document);
        self.write_designs(&mut document);
        self.write_advice(&mut document);
        if let Some(plan) = &self.plan {
            document.paragraph(plan.markdown(2).trim_end());
        }
        document.0
    }

    fn write_overview(&self, document: &mut Document) {
        let (all, effort, risks) = (self.standings.all, &self.effort, &self.risks);
        let StatusCounts { total, ready, review, manual, unparsed } = self.summary.statements;
        document.paragraph(&format!(
            "- **Objects:** {} of {} are ready.\n\
             - **Statements:** {ready} of {total} are ready; {review} to review, {manual} manual, {unparsed} unparsed.\n\
             - **Statements whose results may differ:** {}.\n\
             - **Remaining effort:** {}.",
            all.ready, all.total, risks.statements, effort.hours
        ));
        if let Some(movement) = self.movement() {
            let _ = writeln!(document.0, "- **Since the baseline:** {movement}");
        }
        let counts = |(name, counts): (&Text, &StandingCounts)| {
            let name = if name.is_empty() { "(none)" } else { name };
            let figures = [counts.total].into_iter().chain(counts.each().map(|(_, count)| count));
            [name.to_owned()].into_iter().chain(figures.map(|count| count.to_string()))
        };
        let groups = [("Kind", &self.standings.by_kind), ("Database", &self.standings.by_database)];
        for (label, groups) in groups {
            let header = format!("{label}|Total|Ready|Review|Manual|Blocked|Unparsed|Rejected");
            document.table(&format!("By {}", label.to_lowercase()), &header, groups, counts);
        }
        let header = "Cause|Rule|Unblocks|Objects held|Statements";
        document.table("Root causes", header, &self.root_causes, |own| {
            let figures = [own.unblocks, own.objects.len(), own.statements];
            let rule = own.rule.as_deref().unwrap_or_default().to_owned();
            [own.cause.clone(), rule].into_iter().chain(figures.map(|count| count.to_string()))
        });
        document.table("Results that may differ", "Risk|Rule|Findings", &risks.rules, |own| {
            let title = self.rules.get(own.0).map(|rule| rule.title.clone());
            [title.unwrap_or_default(), own.0.to_owned(), own.1.to_string()]
        });
        let items = effort.items.iter().filter(|item| item.count > 0);
        document.table("Remaining effort", "Work|Count|Each", items, |item| {
            [item.work.to_owned(), item.count.to_string(), item.rate.to_string()]
        });
    }

    fn write_validation(&self, document: &mut Document) {
        let Some(validation) = &self.validation else { return };
        let counts = [("Statements", validation.statements), ("Objects", validation.objects)];
        let header = " |Total|Passed|Rejected|Blocked|Unsupported";
        document.table("Validation", header, counts, |(label, counts)| {
            let VerdictCounts { total, passed, rejected, blocked, unsupported, .. } = counts;
            let figures = [total, passed, rejected, blocked, unsupported];
            [label.to_owned()].into_iter().chain(figures.map(|count| count.to_string()))
        });
        document.paragraph("This ran on terashift's engine, which is a model of Redshift.");
        let failures = self.validation_failures();
        document.table("Validation failures", "Where|Outcome|Reason", failures, |own| {
            [own.place, own.verdict.level.to_string(), own.verdict.reason.unwrap_or_default()]
        });
    }

    fn write_findings(&self, document: &mut Document) {
        let blocked = self.objects.iter().filter(|object| object.obstacle.is_some());
        document.table("Objects that cannot be used yet", "Object|Kind|Why", blocked, |own| {
            let why = format!("It {}.", own.obstacle.as_deref().unwrap_or_default());
            [own.name.to_owned(), own.kind.to_string(), why]
        });
        let findings = self.findings.iter().sorted_by_key(|finding| Reverse(finding.severity));
        document.table("Findings", "Where|Severity|Rule|Consequence|Remedy", findings, |own| {
            let excuse = own.excuse.map(|_| format!(" ({})", own.excuse_text()));
            [
                format!("{}:{}", own.path, own.line),
                format!("{}{}", own.severity, excuse.unwrap_or_default()),
                own.rule.to_owned(),
                own.consequence.to_owned(),
                own.remedy.to_owned(),
            ]
        });
    }

    fn write_designs(&self, document: &mut Document) {
        let tables = || self.objects.iter().filter_map(|own| Some((own, own.table.as_ref()?)));
        let keyed = tables().filter(|(_, table)| table.is_set || !table.unique_keys.is_empty());
        let title = "Keys that other writers must respect";
        document.table(title, "Table|No two rows may agree in", keyed, |(object, table)| {
            let keys = table.unique_keys.iter().map(|key| format!("({})", key.join(", ")));
            let keys = keys.reduce(|all, key| format!("{all}; {key}"));
            [object.target.to_owned(), keys.unwrap_or_else(|| "every column".to_owned())]
        });
        document.table(
            "Table designs",
            "Table|Distribution|Sort key|Why",
            tables(),
            |(own, table)| {
                let DesignModel { dist_style, dist_key, sort_key, .. } = table.design;
                let key = dist_key.as_ref().map(|key| format!(" ({key})")).unwrap_or_default();
                let distribution = format!("{}{key}", dist_style.to_uppercase());
                [own.target.to_owned(), distribution, sort_key.join(", "), table.reasons.join(" ")]
            },
        );
        let is_renamed =
            |own: &&ObjectRow| !own.target.is_empty() && !own.name.eq_ignore_ascii_case(own.target);
        let objects = self.objects.iter().filter(is_renamed);
        let objects = objects.map(|own| [own.name.to_owned(), own.target.to_owned()]);
        let columns = tables().flat_map(|(own, table)| {
            let names = table.renamed_columns.iter();
            names.map(|(old, new)| [format!("{}.{old}", own.name), format!("{}.{new}", own.target)])
        });
        document.table("Changed names", "Teradata|Redshift", objects.chain(columns), |row| row);
    }

    fn write_advice(&self, document: &mut Document) {
        let Some(tuning) = self.tuning else { return };
        let measured = self.validation.as_ref().and_then(|validation| validation.measurement);
        let figures = [
            ("Moved between nodes, estimated", Some(tuning.bytes_moved)),
            ("Stored, estimated", Some(tuning.bytes_stored)),
            ("Moved between nodes, measured on a scale model", measured.map(|own| own.bytes_moved)),
        ];
        let known = figures.into_iter().filter_map(|(label, both)| Some((label, both?)));
        let known = known.filter(|(_, both)| *both != BeforeAndAfter::default());
        document.table("Optimization", " |Mechanical|Optimized", known, |(label, both)| {
            let bytes = |count: u64| figures::bytes(count as f64);
            [label.to_owned(), bytes(both.mechanical), bytes(both.optimized)]
        });
        if let Some(measured) = measured.filter(|own| own.failure.is_none()) {
            let equal = measured.count(|results| *results == Agreement::Equal);
            let queries = measured.queries.len();
            document
                .paragraph(&format!("{equal} of {queries} queries gave equal results under both."));
        }
        if !tuning.advice.is_empty() {
            document.paragraph("## Advice");
        }
        for advice in tuning.advice.iter().take(ROWS) {
            document.paragraph(&format!("**{}.** {}", advice.kind, escaped(&advice.text)));
            if let Some(sql) = &advice.sql {
                document.paragraph(fenced("sql", sql).trim_end());
            }
        }
        document.cut(tuning.advice.len().saturating_sub(ROWS));
    }
}

impl Document {
    fn paragraph(&mut self, markdown: &str) {
        let _ = write!(self.0, "\n{markdown}\n");
    }

    /// A section, unless there are no items. `header` has a bar between its cells.
    fn table<T, Cells: IntoIterator<Item = String>>(
        &mut self,
        title: &str,
        header: &str,
        items: impl IntoIterator<Item = T>,
        cells: impl Fn(T) -> Cells,
    ) {
        let mut items = items.into_iter().peekable();
        if items.peek().is_none() {
            return;
        }
        let rule = "---|".repeat(header.split('|').count());
        self.paragraph(&format!("## {title}\n\n| {} |\n|{rule}", header.replace('|', " | ")));
        for item in items.by_ref().take(ROWS) {
            let row = cells(item).into_iter().map(|cell| escaped(&cell)).join(" | ");
            let _ = writeln!(self.0, "| {row} |");
        }
        self.cut(items.count());
    }

    fn cut(&mut self, more: usize) {
        if more > 0 {
            self.paragraph(&format!(
                "{more} more are in `index.html` and `migration_report.json`."
            ));
        }
    }
}

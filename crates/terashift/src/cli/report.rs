//! `terashift report`.

use std::path::PathBuf;

use clap::ValueEnum;
use terashift::{REPORT_PAGE, Result};
use terashift_review::{Report, VerdictCounts, escape};

use super::{Exit, counted, print, say};

/// Write the reports again, with validation's results, and print one
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  terashift report out
  terashift report out --format markdown >> \"$GITHUB_STEP_SUMMARY\"")]
pub(super) struct Args {
    /// The output folder of `convert`
    out: PathBuf,
    /// Which report to print
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    #[value(alias = "md")]
    Markdown,
    Html,
    Json,
    Csv,
    Sarif,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let rewritten = terashift::rewrite_reports(&self.out)?;
        if !rewritten.has_sources {
            say("warning: the page lacks the Teradata text; convert again to restore it\n");
        }
        let report = Report::new(&rewritten.manifest, rewritten.validation.as_ref());
        let page = self.out.join(REPORT_PAGE);
        print(&match self.format {
            Format::Text => format!("{}\nReport:  {}\n", summary(&report), page.display()),
            Format::Markdown => report.markdown(),
            Format::Html => terashift::read_text(&page)?,
            Format::Json => report.json(),
            Format::Csv => report.csv(),
            Format::Sarif => report.sarif(),
        })?;
        let is_valid = rewritten.validation.as_ref().is_none_or(|own| own.is_clean());
        let exit = Exit::clean_if(report.summary.is_clean() && is_valid);
        // The process is about to end, and freeing every record first would only delay that.
        std::mem::forget(rewritten);
        Ok(exit)
    }
}

fn summary(report: &Report) -> String {
    let (all, statements) = (report.standings.all, report.summary.statements);
    let mut text = format!("{:<18}{:>9}", "", "total");
    text.extend(all.each().map(|(standing, _)| format!("{standing:>9}")));
    let kinds = report.standings.by_kind.iter().map(|(kind, counts)| (kind.as_str(), *counts));
    for (label, counts) in kinds.chain([("all objects", all)]) {
        text += &format!("\n{label:<18}{:>9}", counts.total);
        text.extend(counts.each().map(|(_, count)| format!("{count:>9}")));
    }
    text += &format!(
        "\n\nStatements ready:    {} of {}\nResults may differ:  {}\nRemaining effort:    {}\n",
        statements.ready,
        statements.total,
        counted(report.risks.statements, "statement"),
        report.effort.hours
    );
    text.extend(report.movement().map(|movement| format!("Since the baseline:  {movement}\n")));
    text += &match report.validation.as_ref().map(|validation| validation.statements) {
        Some(VerdictCounts { passed, rejected, blocked, unsupported, .. }) => format!(
            "Validation:          {passed} passed, {rejected} rejected, {blocked} blocked, {unsupported} unsupported\n"
        ),
        None => "Validation:          not run on this conversion\n".to_owned(),
    };
    if !report.root_causes.is_empty() {
        text += "\n unblocks  objects statements  root cause\n";
    }
    for own in &report.root_causes {
        let rule = own.rule.as_ref().map(|rule| format!(" [{rule}]")).unwrap_or_default();
        let (objects, cause) = (own.objects.len(), escape::terminal(&own.cause));
        text += &format!("{:>9}{objects:>9}{:>11}  {cause}{rule}\n", own.unblocks, own.statements);
    }
    text
}

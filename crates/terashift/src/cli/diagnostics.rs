//! Shows findings on standard error, pointing into the Teradata source.

use std::io::IsTerminal;

use itertools::Itertools;
use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic, NamedSource, Report,
};
use terashift::{Conversion, Source};
use terashift_ir::Severity;
use terashift_review::FindingRecord;

use super::{counted, say};

/// More than a screenful or two hides the summary; the report has them all.
const SHOWN: usize = 10;
/// A longer line is generated, and showing it helps nobody.
const MAX_LINE_BYTES: usize = 400;

/// Shows the worst findings above a note, each rule before any rule's second, or with `all` every finding.
pub(super) fn show(conversion: &Conversion, all: bool) {
    for name in &conversion.manifest.unused_overrides {
        say(&format!(
            "note: the override {name} is not used, since its object or statement is gone\n"
        ));
    }
    let files = conversion.manifest.files.iter().zip(&conversion.sources);
    let findings = files.flat_map(|(file, source)| {
        file.statements
            .iter()
            .flat_map(|statement| &statement.findings)
            .map(move |finding| (source, finding))
    });
    let mut findings = findings
        .filter(|(_, finding)| all || finding.fails() || finding.rule == "needless-override")
        .collect_vec();
    let total = findings.len();
    if !all && total > SHOWN {
        let mut seen = rustc_hash::FxHashSet::default();
        let ranked = findings
            .into_iter()
            .map(|pair| ((!seen.insert(&pair.1.rule), std::cmp::Reverse(pair.1.severity)), pair));
        findings =
            ranked.sorted_by_key(|(rank, _)| *rank).take(SHOWN).map(|(_, pair)| pair).collect();
    }
    if findings.is_empty() {
        return;
    }
    let theme = if std::io::stderr().is_terminal() {
        GraphicalTheme::unicode()
    } else {
        GraphicalTheme::unicode_nocolor()
    };
    let handler =
        GraphicalReportHandler::new_themed(theme).with_context_lines(1).with_wrap_lines(false);
    let mut out = String::new();
    for &(source, finding) in &findings {
        let report = diagnostic(source, finding, conversion.manifest.remedy(finding));
        let _ = handler.render_report(&mut out, report.as_ref());
        out.push('\n');
    }
    if total > findings.len() {
        out += &format!(
            "{} not shown; --verbose shows all.\n\n",
            counted(total - findings.len(), "more finding")
        );
    }
    say(&out);
}

fn diagnostic(source: &Source, finding: &FindingRecord, remedy: &str) -> Report {
    let FindingRecord { severity, rule, line, column, consequence, .. } = finding;
    let mut diagnostic = MietteDiagnostic::new(consequence).with_severity(match severity {
        Severity::Note => miette::Severity::Advice,
        Severity::Review => miette::Severity::Warning,
        Severity::Manual | Severity::Error => miette::Severity::Error,
    });
    diagnostic.code = Some(format!("{}:{line}:{column}: {severity} [{rule}]", source.path));
    diagnostic.help = (!remedy.is_empty()).then(|| remedy.to_owned());

    let (start, end) = (finding.span.0 as usize, finding.span.1 as usize);
    let rest_of_line =
        source.text.get(start..).and_then(|rest| rest.lines().next()).unwrap_or_default();
    let is_long = |line: &str| line.len() > MAX_LINE_BYTES;
    if rest_of_line.is_empty()
        || source.text[..start + rest_of_line.len()].lines().rev().take(2).any(is_long)
    {
        return Report::new(diagnostic);
    }
    let label = LabeledSpan::underline(start..end.clamp(start, start + rest_of_line.len()));
    let shown = source.text[..start + rest_of_line.len()].to_owned();
    Report::new(diagnostic.with_label(label))
        .with_source_code(NamedSource::new(&source.path, shown))
}

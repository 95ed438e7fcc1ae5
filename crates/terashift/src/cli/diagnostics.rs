//! Shows findings on standard error, pointing into the Teradata source.

use std::io::IsTerminal;
use std::ops::Range;

use itertools::Itertools;
use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic, MietteError,
    MietteSpanContents, Report, SourceCode, SourceSpan, SpanContents,
};
use terashift::{Conversion, Source};
use terashift_ir::Severity;
use terashift_review::{FindingRecord, escape};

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
    for tuning in conversion.manifest.tuning.iter().filter(|own| !own.unmatched.is_empty()) {
        let names =
            terashift_optimize::words::list(&tuning.unmatched, if all { usize::MAX } else { 3 });
        say(&format!(
            "note: the inventory describes {}, which the repository lacks\n",
            terashift_review::escape::terminal(&names)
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
    let message = consequence.lines().map(escape::terminal).join("\n");
    let mut diagnostic = MietteDiagnostic::new(message).with_severity(match severity {
        Severity::Note => miette::Severity::Advice,
        Severity::Review => miette::Severity::Warning,
        Severity::Manual | Severity::Error => miette::Severity::Error,
    });
    diagnostic.code =
        Some(format!("{}:{line}:{column}: {severity} [{rule}]", escape::terminal(&source.path)));
    diagnostic.help = (!remedy.is_empty()).then(|| remedy.to_owned());

    match Excerpt::of(source, finding) {
        Some((excerpt, label)) => Report::new(diagnostic.with_label(LabeledSpan::underline(label)))
            .with_source_code(excerpt),
        None => Report::new(diagnostic),
    }
}

/// The line on which a finding starts, and the one before it. Given the whole file, miette would
/// count its lines again for each finding.
struct Excerpt {
    path: String,
    text: String,
    lines_before: usize,
}

impl Excerpt {
    /// With the part of it to underline. Absent if a line is too long to show.
    fn of(source: &Source, finding: &FindingRecord) -> Option<(Excerpt, Range<usize>)> {
        let (start, end) = (finding.span.0 as usize, finding.span.1 as usize);
        let (before, after) = source.text.split_at_checked(start)?;
        let reach = 2 * (MAX_LINE_BYTES + 1);
        let before = &before[before.floor_char_boundary(start.saturating_sub(reach))..];
        let before = before.rmatch_indices('\n').nth(1).map_or(before, |(at, _)| &before[at + 1..]);
        let rest_of_line = after[..after.ceil_char_boundary(reach)].lines().next()?;
        // An escape could drive the terminal, and a blank in its place keeps the offsets.
        let is_escape = |c: char| c.is_ascii_control() && !matches!(c, '\n' | '\t');
        let text = [before, rest_of_line].concat().replace(is_escape, " ");
        if rest_of_line.is_empty() || text.lines().any(|line| line.len() > MAX_LINE_BYTES) {
            return None;
        }
        let lines_before =
            (finding.line as usize).saturating_sub(1 + usize::from(before.contains('\n')));
        let label = before.len()..before.len() + end.saturating_sub(start).min(rest_of_line.len());
        Some((Excerpt { path: escape::terminal(&source.path), text, lines_before }, label))
    }
}

impl SourceCode for Excerpt {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        lines_before: usize,
        lines_after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let own = self.text.read_span(span, lines_before, lines_after)?;
        Ok(Box::new(MietteSpanContents::new_named(
            self.path.clone(),
            own.data(),
            *own.span(),
            self.lines_before + own.line(),
            own.column(),
            own.line_count(),
        )))
    }
}

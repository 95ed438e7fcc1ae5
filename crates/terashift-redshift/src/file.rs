//! Prints a whole converted script, with what was not converted kept as comments.

use std::ops::Range;

use terashift_ir::{Comment, Converted, Rsql, Severity, Statement, StatementKind};

use crate::printer::{INDENT, Printer};
use crate::shell::OpenHeredoc;
use crate::text;

/// Deeper IFs are not indented further, which keeps the output linear.
const MAX_INDENTS: usize = 8;

#[derive(Debug, Default)]
pub struct PrintedScript {
    pub text: String,
    /// Where each statement's output stands, with its comments.
    pub statements: Vec<Range<usize>>,
}

/// A statement that turns out to have no Redshift form gets a finding that says so.
pub fn print_script(source: &str, statements: &mut [Converted]) -> PrintedScript {
    let mut out = String::with_capacity(source.len() + source.len() / 4 + 256);
    let mut ranges: Vec<Range<usize>> = Vec::with_capacity(statements.len());
    let mut previous_end = 0;
    let (mut heredoc, mut depth) = (None::<OpenHeredoc>, 0);
    for index in 0..statements.len() {
        let Some((statement, later)) = statements[index..].split_first_mut() else { break };
        if statement.is_shell() {
            let start = out.len();
            heredoc = OpenHeredoc::after(statement, later, &mut out);
            ranges.push(start..out.len());
            previous_end = statement.span.end as usize;
            continue;
        }
        let first = statement
            .comments
            .first()
            .map_or(u32::MAX, |comment| comment.span.start)
            .min(statement.span.start);
        let gap = source.get(previous_end..first as usize).unwrap_or_default();
        let follows_long =
            ranges.last().is_some_and(|last| out[last.clone()].matches('\n').nth(1).is_some());
        if !out.is_empty()
            && !out.ends_with("\n\n")
            && (follows_long || gap.matches('\n').nth(1).is_some())
        {
            out.push('\n');
        }
        let start = out.len();
        print_nested(source, statement, &mut depth, &mut out);
        if let Some(heredoc) = &heredoc {
            heredoc.protect(start, statement.status().is_converted(), &mut out);
        }
        ranges.push(start..out.len());
        previous_end =
            statement.comments.last().map_or(0, |comment| comment.span.end).max(statement.span.end)
                as usize;
    }
    if !statements.last().is_some_and(Converted::is_shell) {
        out.truncate(out.trim_end_matches('\n').len());
        out.extend((!out.is_empty()).then_some('\n'));
    }
    ranges
        .iter_mut()
        .for_each(|range| *range = range.start.min(out.len())..range.end.min(out.len()));
    PrintedScript { text: out, statements: ranges }
}

/// Appends one statement's comments, findings and output, in whole lines.
pub fn print_converted(source: &str, statement: &mut Converted, out: &mut String) {
    print_nested(source, statement, &mut 0, out);
}

/// `depth` counts the IFs that are open, before the statement and then after it.
fn print_nested(source: &str, statement: &mut Converted, depth: &mut usize, out: &mut String) {
    let own =
        statement.comments.partition_point(|comment| comment.span.start < statement.span.start);
    let (leading, inner) = statement.comments.split_at(own);
    write_leading(source, leading, statement.span.start, out);
    let start = out.len();
    if statement.status().is_converted() {
        write_findings(statement, out);
        let mut printer = Printer::new(std::mem::take(out), inner);
        printer.depth = *depth;
        print_output(&mut printer, &statement.output);
        *out = printer.out;
        let Some(mut refusal) = printer.refusal else {
            *depth = printer.depth;
            return;
        };
        if refusal.span.is_empty() {
            refusal.span = statement.span;
        }
        out.truncate(start);
        statement.findings.push(refusal);
    }
    write_findings(statement, out);
    let end = inner.last().map_or(0, |comment| comment.span.end).max(statement.span.end);
    out.push_str(&text::commented(
        source.get(statement.span.start as usize..end as usize).unwrap_or_default(),
    ));
    // The commands around it keep the script's IFs in pairs, and its stop in place.
    let commands = statement.output.iter().filter(|output| rsql(output).is_some());
    let mut printer = Printer::new(std::mem::take(out), &[]);
    printer.depth = *depth;
    print_output(&mut printer, &commands.cloned().collect::<Vec<_>>());
    (*out, *depth) = (printer.out, printer.depth);
}

fn rsql(statement: &Statement) -> Option<&Rsql> {
    match &statement.kind {
        StatementKind::Rsql(command) => Some(command),
        _ => None,
    }
}

fn print_output(printer: &mut Printer, outputs: &[Statement]) {
    let mut comments = std::mem::take(&mut printer.comments);
    // Guards repeat parts of the write, whose comments belong with the write itself.
    let main = outputs.iter().position(|output| !output.supporting);
    for (index, output) in outputs.iter().enumerate() {
        let command = rsql(output);
        let closes = matches!(command, Some(Rsql::ElseIf(_) | Rsql::Else | Rsql::EndIf));
        printer.depth = printer.depth.saturating_sub(closes.into());
        (0..printer.depth.min(MAX_INDENTS)).for_each(|_| printer.text(INDENT));
        // RSQL would take a comment after a command for one of its arguments.
        if Some(index) == main && command.is_none() {
            printer.comments = std::mem::take(&mut comments);
        }
        let depth = printer.depth;
        printer.depth = depth.min(MAX_INDENTS);
        let start = printer.out.len();
        printer.statement(output);
        printer.comments_before(u32::MAX);
        printer.depth = 0;
        if printer.out.len() > start {
            printer.newline();
        }
        let opens = matches!(command, Some(Rsql::If(_) | Rsql::ElseIf(_) | Rsql::Else));
        printer.depth = depth + usize::from(opens);
    }
    for comment in comments {
        text::write_comment(&mut printer.out, comment);
        printer.text("\n");
    }
}

/// Keeps the blank lines between the comments above a statement.
fn write_leading(source: &str, comments: &[Comment], statement_start: u32, out: &mut String) {
    let next_starts = comments.iter().skip(1).map(|next| next.span.start).chain([statement_start]);
    for (comment, next_start) in comments.iter().zip(next_starts) {
        text::write_comment(out, comment);
        let gap = source.get(comment.span.end as usize..next_start as usize).unwrap_or_default();
        out.push_str(if gap.matches('\n').nth(1).is_some() { "\n\n" } else { "\n" });
    }
}

fn write_findings(statement: &Converted, out: &mut String) {
    for finding in statement.findings.iter().filter(|finding| finding.severity > Severity::Note) {
        let (severity, rule) = (finding.severity, finding.rule);
        out.push_str(&text::commented(&format!(
            "terashift {severity} [{rule}]: {}",
            finding.consequence
        )));
    }
}

//! Prints a whole converted script, with what was not converted kept as comments.

use std::ops::Range;

use terashift_ir::{Comment, Converted, Severity};

use crate::printer::Printer;
use crate::text;

#[derive(Debug, Default)]
pub struct PrintedScript {
    pub text: String,
    /// Where each statement's output stands, with its comments.
    pub statements: Vec<Range<usize>>,
}

/// A statement that turns out to have no Redshift form gets a finding that says so.
pub fn print_script(source: &str, statements: &mut [Converted]) -> PrintedScript {
    let mut out = String::with_capacity(source.len() + source.len() / 4);
    let mut ranges: Vec<Range<usize>> = Vec::with_capacity(statements.len());
    let mut previous_end = 0;
    for statement in statements {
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
        print_converted(source, statement, &mut out);
        ranges.push(start..out.len());
        previous_end =
            statement.comments.last().map_or(0, |comment| comment.span.end).max(statement.span.end)
                as usize;
    }
    out.truncate(out.trim_end_matches('\n').len());
    out.extend((!out.is_empty()).then_some('\n'));
    ranges
        .iter_mut()
        .for_each(|range| *range = range.start.min(out.len())..range.end.min(out.len()));
    PrintedScript { text: out, statements: ranges }
}

/// Appends one statement's comments, findings and output, in whole lines.
pub fn print_converted(source: &str, statement: &mut Converted, out: &mut String) {
    let own =
        statement.comments.partition_point(|comment| comment.span.start < statement.span.start);
    let (leading, inner) = statement.comments.split_at(own);
    write_leading(source, leading, statement.span.start, out);
    let start = out.len();
    if statement.status().is_converted() {
        write_findings(statement, out);
        let mut printer = Printer::new(std::mem::take(out), inner);
        print_output(&mut printer, statement);
        *out = printer.out;
        let Some(mut refusal) = printer.refusal else { return };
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
}

fn print_output(printer: &mut Printer, statement: &Converted) {
    let start = printer.out.len();
    let comments = std::mem::take(&mut printer.comments);
    // Guards repeat parts of the write, whose comments belong with the write itself.
    let main = statement.output.iter().position(|output| !output.supporting).unwrap_or_default();
    for (index, output) in statement.output.iter().enumerate() {
        if printer.out.len() > start {
            printer.newline();
        }
        if index == main {
            printer.comments = comments;
        }
        printer.statement(output);
        printer.comments_before(u32::MAX);
    }
    if printer.out.len() > start {
        printer.newline();
    }
    for comment in comments.iter().filter(|_| statement.output.is_empty()) {
        text::write_comment(&mut printer.out, comment);
        printer.newline();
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

//! Finds each statement's output again in a generated file that someone has edited.

use itertools::Itertools;
use terashift_review::{FileRecord, StatementRecord};

use crate::text;

/// An edit that moves a statement further than this many lines counts as a change to it.
const MAX_SHIFT: usize = 2000;

pub(crate) struct Aligned<'a> {
    /// From 1.
    pub first_line: u32,
    pub text: &'a str,
    pub is_edited: bool,
}

/// Unchanged statements are known by their checksums. What lies between them is shared among the
/// changed ones, and new text after an unchanged one becomes part of it.
pub(crate) fn align<'a>(file: &FileRecord, text: &'a str) -> Vec<Aligned<'a>> {
    let has_output = |statement: &&StatementRecord| statement.output_hash != text::checksum("");
    let printed = file.statements.iter().filter(has_output).collect_vec();
    let mut aligned =
        align_printed(&printed, file.output_line_count as usize, text).into_iter().peekable();
    let place = |statement| {
        let first_line = aligned.peek().map_or(u32::MAX, |next| next.first_line);
        aligned.next_if(|_| has_output(&statement)).unwrap_or(Aligned {
            first_line,
            text: "",
            is_edited: false,
        })
    };
    file.statements.iter().map(place).collect()
}

fn align_printed<'a>(
    statements: &[&StatementRecord],
    original_lines: usize,
    text: &'a str,
) -> Vec<Aligned<'a>> {
    let starts = [0].into_iter().chain(text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some(*end)
    }));
    let starts = starts.collect_vec();
    let line_count = starts.len() - 1;
    let lines = |first: usize, end: usize| &text[starts[first]..starts[end]];
    // Counted from 0, and with the end excluded.
    let original = |statement: &StatementRecord| {
        (statement.output_lines.0 as usize - 1, statement.output_lines.1 as usize)
    };

    let (mut earliest, mut shift) = (0, 0);
    let find = |statement: &StatementRecord| {
        let (first, end) = original(statement);
        let expected = first.saturating_add_signed(shift);
        let nearest_first = (0..MAX_SHIFT)
            .flat_map(|distance| [expected.checked_sub(distance), Some(expected + distance + 1)])
            .flatten();
        let mut fitting =
            nearest_first.filter(|at| *at >= earliest && at + end - first <= line_count);
        let at = fitting
            .find(|&at| text::checksum(lines(at, at + end - first)) == statement.output_hash)?;
        (earliest, shift) = (at + end - first, at as isize - first as isize);
        Some((at, earliest))
    };
    let mut found = statements.iter().copied().map(find).collect_vec();
    let mut is_edited = found.iter().map(Option::is_none).collect_vec();

    // The lines that are no statement's, such as shell text, keep their number.
    let gap_before = |index: usize| {
        original(statements[index])
            .0
            .saturating_sub(index.checked_sub(1).map_or(0, |before| original(statements[before]).1))
    };
    let gap_after = |index: usize| {
        if index + 1 < statements.len() {
            gap_before(index + 1)
        } else {
            original_lines.saturating_sub(original(statements[index]).1)
        }
    };
    let mut previous_end = 0;
    for index in 0..found.len() {
        let next = (index + 1..found.len()).find(|&next| !is_edited[next]);
        let next_start = next.and_then(|next| found[next]).map_or(line_count, |(start, _)| start);
        let last_edited = next.unwrap_or(found.len()) - 1;
        let without_gap = |start: usize, end: usize, gap: usize| {
            if end >= start + gap && lines(end - gap, end).trim().is_empty() == (gap <= 1) {
                end - gap
            } else {
                end
            }
        };
        let (start, end) = match found[index] {
            Some((start, end)) if last_edited > index => (start, end),
            Some((start, end)) => {
                let start = if index == 0 { start.min(gap_before(0)) } else { start };
                let end = if next_start <= end + gap_after(index) {
                    end
                } else {
                    without_gap(end, next_start, gap_after(index))
                };
                is_edited[index] =
                    text::checksum(&format!("{}\n", lines(start, end).trim_matches('\n')))
                        != statements[index].output_hash
                        && start < end;
                (start, end)
            }
            None => {
                let gap = gap_before(index);
                let start = (previous_end + if gap > 1 { gap } else { 0 }).min(next_start);
                let limit = without_gap(start, next_start, gap_after(last_edited));
                let is_start_of = |line: &usize, later: &StatementRecord| {
                    later.creates.first().is_some_and(|created| {
                        let line = lines(*line, line + 1).to_lowercase();
                        line.starts_with("create")
                            && line
                                .split([' ', '(', '\n'])
                                .any(|word| word == created.target.to_lowercase())
                    })
                };
                let later = &statements[index + 1..=last_edited];
                let by_name = later
                    .first()
                    .and_then(|later| (start..limit).find(|line| is_start_of(line, later)));
                let (first, end) = original(statements[index]);
                let is_same_length = limit - start
                    == original(statements[last_edited]).1 - first + usize::from(gap == 1);
                let by_length = (is_same_length && !later.is_empty())
                    .then(|| start + usize::from(gap == 1) + end - first);
                (start, by_length.or(by_name).unwrap_or(limit))
            }
        };
        (found[index], previous_end) = (Some((start, end)), end);
    }
    let aligned = |((start, end), is_edited)| Aligned {
        first_line: start as u32 + 1,
        text: lines(start, end),
        is_edited,
    };
    found.into_iter().flatten().zip(is_edited).map(aligned).collect()
}

//! Finds each statement's output again in a generated file that someone has edited.

use std::ops::Range;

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
    let original = Original { statements: &printed, line_count: file.output_line_count as usize };
    let mut aligned = original.align(&Edited::new(text)).into_iter().peekable();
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

/// The file as it was generated. Here lines count from 0.
struct Original<'r> {
    /// Those that printed something.
    statements: &'r [&'r StatementRecord],
    line_count: usize,
}

/// The file as it is now.
struct Edited<'a> {
    text: &'a str,
    /// The offset of each line, and then of the end.
    starts: Vec<usize>,
}

impl Original<'_> {
    fn align<'a>(&self, edited: &Edited<'a>) -> Vec<Aligned<'a>> {
        let found = self.find_unchanged(edited);
        let (mut aligned, mut previous_end, mut next) = (Vec::new(), 0, 0);
        for (index, own) in found.iter().enumerate() {
            // The next unchanged statement bounds this one, and the changed ones between them.
            while next <= index || found.get(next) == Some(&None) {
                next += 1;
            }
            let bound =
                found.get(next).cloned().flatten().map_or(edited.line_count(), |own| own.start);
            let (lines, is_edited) = match own {
                None => (self.share(index..next, previous_end..bound, edited), true),
                Some(lines) if next > index + 1 => (lines.clone(), false),
                Some(lines) => {
                    let lines = self.with_additions(index, lines, bound, edited);
                    let text = format!("{}\n", edited.lines(&lines).trim_matches('\n'));
                    let differs = text::checksum(&text) != self.statements[index].output_hash;
                    (lines.clone(), differs && !lines.is_empty())
                }
            };
            previous_end = lines.end;
            let first_line = lines.start as u32 + 1;
            aligned.push(Aligned { first_line, text: edited.lines(&lines), is_edited });
        }
        aligned
    }

    /// Each is looked for first where the one before it would put it.
    fn find_unchanged(&self, edited: &Edited) -> Vec<Option<Range<usize>>> {
        let (mut earliest, mut shift) = (0, 0);
        let find = |index: usize| {
            let was = self.lines(index);
            let expected = was.start.saturating_add_signed(shift);
            let nearest_first = (0..MAX_SHIFT).flat_map(|distance| {
                [expected.checked_sub(distance), Some(expected + distance + 1)]
            });
            let now =
                nearest_first.flatten().map(|start| start..start + was.len()).find(|now| {
                    now.start >= earliest
                        && now.end <= edited.line_count()
                        && text::checksum(edited.lines(now)) == self.statements[index].output_hash
                })?;
            (earliest, shift) = (now.end, now.start as isize - was.start as isize);
            Some(now)
        };
        (0..self.statements.len()).map(find).collect()
    }

    /// An unchanged statement's lines, with what was added after it, or at the top of the file.
    fn with_additions(
        &self,
        index: usize,
        lines: &Range<usize>,
        bound: usize,
        edited: &Edited,
    ) -> Range<usize> {
        let start = if index == 0 { lines.start.min(self.gap_before(0)) } else { lines.start };
        let gap = self.gap_before(index + 1);
        let has_additions = bound > lines.end + gap;
        start..if has_additions { edited.without_gap(lines.end..bound, gap).end } else { lines.end }
    }

    /// The part of `room` that goes to the first of a run of `changed` statements.
    fn share(&self, changed: Range<usize>, room: Range<usize>, edited: &Edited) -> Range<usize> {
        // A single line before it is a blank one, which the edit may have taken.
        let gap = self.gap_before(changed.start);
        let (blank, skipped) = if gap > 1 { (0, gap) } else { (gap, 0) };
        let start = (room.start + skipped).min(room.end);
        let room = edited.without_gap(start..room.end, self.gap_before(changed.end));
        if changed.len() == 1 {
            return room;
        }
        let (own, last) = (self.lines(changed.start), self.lines(changed.end - 1));
        let is_as_long = room.len() == blank + last.end - own.start;
        let next_creation = || {
            let target = self.statements[changed.start + 1].creates.first()?.target.to_lowercase();
            room.clone().find(|&line| edited.creates(line, &target))
        };
        start..if is_as_long {
            start + blank + own.len()
        } else {
            next_creation().unwrap_or(room.end)
        }
    }

    fn lines(&self, index: usize) -> Range<usize> {
        let (first, last) = self.statements[index].output_lines;
        first as usize - 1..last as usize
    }

    /// How many lines that are no statement's, such as shell text, come before a statement or the end.
    fn gap_before(&self, index: usize) -> usize {
        let start =
            if index < self.statements.len() { self.lines(index).start } else { self.line_count };
        start.saturating_sub(index.checked_sub(1).map_or(0, |before| self.lines(before).end))
    }
}

impl<'a> Edited<'a> {
    fn new(text: &'a str) -> Edited<'a> {
        let ends = text.split_inclusive('\n').scan(0, |end, line| {
            *end += line.len();
            Some(*end)
        });
        Edited { text, starts: std::iter::once(0).chain(ends).collect() }
    }

    fn line_count(&self) -> usize {
        self.starts.len() - 1
    }

    fn lines(&self, lines: &Range<usize>) -> &'a str {
        &self.text[self.starts[lines.start]..self.starts[lines.end]]
    }

    /// Without the last `gap` lines, if they still look like it: a blank line, or several with text.
    fn without_gap(&self, lines: Range<usize>, gap: usize) -> Range<usize> {
        let is_there = lines.len() >= gap
            && self.lines(&(lines.end - gap..lines.end)).trim().is_empty() == (gap <= 1);
        lines.start..lines.end - if is_there { gap } else { 0 }
    }

    fn creates(&self, line: usize, target: &str) -> bool {
        let line = self.lines(&(line..line + 1)).to_lowercase();
        line.starts_with("create") && line.split([' ', '(', '\n']).contains(target)
    }
}

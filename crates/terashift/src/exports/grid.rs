//! Finds the header, the separator and the cells of an exported table.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::{Error, Result, text};

const SEPARATORS: [u8; 4] = [b',', b'\t', b';', b'|'];
/// Titles and an echoed query may come before the header.
const MAX_LINES_BEFORE_HEADER: usize = 100;
/// What Teradata's tools write for NULL.
const NULL_MARKS: [&str; 3] = ["?", "(null)", "NULL"];

#[derive(Debug)]
pub struct Grid {
    pub path: PathBuf,
    pub header: Vec<String>,
    /// Each with its line, and with as many cells as the header.
    pub rows: Vec<(usize, Vec<Option<String>>)>,
    /// Otherwise an empty cell has been read as NULL, though it may be empty text.
    pub marks_nulls: bool,
}

/// A cell's text, and whether it stood in quotes.
type Cell = (String, bool);
/// A line's number, and its cells.
type Record = (usize, Vec<Cell>);

impl Grid {
    /// The header is the early line with the most cells that `is_column` knows, or in a BTEQ report
    /// the one above the dashes.
    pub fn read(path: &Path, is_column: impl Fn(&str) -> bool) -> Result<Grid> {
        Grid::parse(&text::read_text(path)?, path, is_column)
    }

    fn parse(text: &str, path: &Path, is_column: impl Fn(&str) -> bool) -> Result<Grid> {
        let (records, is_report) = records(text, is_column)
            .ok_or_else(|| malformed(path, 1, "no header line names the columns".into()))?;
        let is_mark = |(text, is_quoted): &Cell| !is_quoted && NULL_MARKS.contains(&text.trim());
        let marks_nulls =
            is_report || records.iter().skip(1).flat_map(|(_, cells)| cells).any(is_mark);
        let mut records = records.into_iter();
        let mut header = records
            .next()
            .unwrap_or_default()
            .1
            .into_iter()
            .map(|(name, _)| name.trim().to_owned())
            .collect_vec();
        while header.pop_if(|name| name.is_empty()).is_some() {}
        let mut rows = Vec::new();
        for (line, mut cells) in records {
            // A spreadsheet keeps the rows and columns that were once used.
            if cells.len() > 1
                && cells.iter().all(|(text, _)| text.is_empty())
                && (marks_nulls || cells.len() != header.len())
            {
                continue;
            }
            if header.len() > 1 && matches!(&cells[..], [(only, false)] if only.trim().is_empty()) {
                continue;
            }
            while cells.len() > header.len() && cells.pop_if(|(text, _)| text.is_empty()).is_some()
            {
            }
            if cells.len() != header.len() {
                return Err(malformed(
                    path,
                    line,
                    format!("this row has {} cells, and the header {}", cells.len(), header.len()),
                ));
            }
            let value = |cell: Cell| {
                (!is_mark(&cell) && (marks_nulls || cell.1 || !cell.0.is_empty())).then_some(cell.0)
            };
            rows.push((line, cells.into_iter().map(value).collect()));
        }
        Ok(Grid { path: path.to_owned(), header, rows, marks_nulls })
    }

    pub fn position(&self, column: &str) -> Option<usize> {
        self.header.iter().position(|name| name.eq_ignore_ascii_case(column))
    }

    pub fn error(&self, line: usize, message: String) -> Error {
        malformed(&self.path, line, message)
    }
}

fn malformed(path: &Path, line: usize, message: String) -> Error {
    Error::Malformed { path: path.to_owned(), line, message }
}

/// Those from the header on, and whether they are a BTEQ report's.
fn records(text: &str, is_column: impl Fn(&str) -> bool) -> Option<(Vec<Record>, bool)> {
    let early = text.split_inclusive('\n').take(MAX_LINES_BEFORE_HEADER).collect_vec();
    let known = |(number, separator): &(usize, u8)| {
        early[*number]
            .split(char::from(*separator))
            .filter(|cell| is_column(cell.trim().trim_matches('"')))
            .count()
    };
    // Of equally good ones the last wins, so the order is reversed.
    let header = (0..early.len())
        .rev()
        .cartesian_product(SEPARATORS.into_iter().rev())
        .max_by_key(known)
        .filter(|best| known(best) > 0);
    let is_dashes = |line: &&str| {
        line.starts_with('-') && line.trim().chars().all(|c| c == '-' || c == ' ' || c == '|')
    };
    let dashes = early
        .iter()
        .skip(1)
        .position(is_dashes)
        .filter(|&above| header.is_none_or(|(line, _)| line >= above));
    if let Some(above) = dashes {
        return Some((report_records(text, above), true));
    }
    let (line, separator) = header?;
    let start: usize = early[..line].iter().map(|line| line.len()).sum();
    Some((delimited_records(&text[start..], line, separator), false))
}

fn delimited_records(text: &str, lines_before: usize, separator: u8) -> Vec<Record> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let record = |record: csv::StringRecord| {
        let start = record.position()?;
        // The reader does not say which cells were quoted, but their lengths lead through its input.
        let mut rest = text.get(start.byte() as usize..)?.trim_start_matches('\n');
        let cells = record.iter().map(|cell| {
            let is_quoted = rest.starts_with('"');
            let quotes = if is_quoted { 2 + cell.matches('"').count() } else { 0 };
            rest = rest.get(cell.len() + quotes + 1..).unwrap_or_default();
            (cell.to_owned(), is_quoted)
        });
        Some((lines_before + start.line() as usize, cells.collect_vec()))
    };
    reader
        .records()
        .flatten()
        .filter_map(record)
        .filter(|(_, cells)| !matches!(&cells[..], [(only, false)] if is_message(only)))
        .collect()
}

/// In a BTEQ report, each run of dashes under the header is as wide as its column.
fn report_records(text: &str, header_line: usize) -> Vec<Record> {
    let lines = text.lines().collect_vec();
    let (header, dashes) = (lines[header_line], lines[header_line + 1]);
    let mut start = 0;
    let runs = dashes.as_bytes().chunk_by(|a, b| (*a == b'-') == (*b == b'-')).filter_map(|run| {
        start += run.len();
        (run[0] == b'-').then_some((start - run.len(), run.len()))
    });
    let runs = runs.collect_vec();
    let cells = |line: &str| {
        runs.iter()
            .map(|&(start, width)| {
                (
                    line.chars().skip(start).take(width).collect::<String>().trim_end().to_owned(),
                    false,
                )
            })
            .collect()
    };
    // Each page repeats the header, and a rule of pluses ends the report.
    let body = lines
        .iter()
        .enumerate()
        .skip(header_line + 2)
        .take_while(|(_, line)| !line.starts_with("+--"));
    let body = body.filter(|(_, line)| {
        !line.trim().is_empty() && !is_message(line) && **line != header && **line != dashes
    });
    [(header_line + 1, cells(header))]
        .into_iter()
        .chain(body.map(|(number, line)| (number + 1, cells(line))))
        .collect()
}

fn is_message(line: &str) -> bool {
    line.trim_start().starts_with("*** ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cells(text: &str) -> Vec<Vec<Option<String>>> {
        let grid =
            Grid::parse(text, Path::new("t.csv"), |name| ["id", "label"].contains(&name)).unwrap();
        assert_eq!(grid.header, ["id", "label"]);
        grid.rows
            .into_iter()
            .map(|(_, cells)| cells.into_iter().map(|cell| Some(cell?.trim().to_owned())).collect())
            .collect()
    }

    #[test]
    fn every_layout_gives_the_same_cells() {
        let expected = [[Some("1"), Some("a b")], [Some("2"), None], [Some("3"), Some("")]]
            .map(|row| row.map(|cell| cell.map(String::from)));
        for text in [
            "id,label\n1,a b\n2,\n3,\"\"\n",
            "Export of 5 May\n\nid\tlabel\n1\ta b\n2\t?\n3\t\n",
            "sep=;\n\"id\";\"label\";\n1;\"a b\";\n2;?;\n3;;\n;;\n",
            " *** Query completed.\n\n   id  label\n-----  -----\n    1  a b\n    2  ?\n    3\n\n+---------+\n.QUIT\n",
        ] {
            assert_eq!(cells(text), expected, "{text}");
        }
    }

    #[test]
    fn a_quoted_question_mark_is_text() {
        assert_eq!(cells("id,label\n\"1\"\"\",\"?\"\n")[0][1].as_deref(), Some("?"));
    }

    #[test]
    fn a_short_row_is_refused_with_its_line() {
        let error =
            Grid::parse("title\nid,label\n1,a\n2\n", Path::new("t.csv"), |name| name == "id")
                .unwrap_err();
        assert_eq!(error.to_string(), "t.csv:4: this row has 1 cells, and the header 2");
    }
}

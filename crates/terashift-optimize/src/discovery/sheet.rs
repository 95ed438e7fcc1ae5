//! A dump's rows, with its columns known by their titles.

use super::DumpError;

/// How far down the header may be, under titles and messages.
const MAX_HEADER_LINE: usize = 100;
pub(super) const FIGURES: [Field; 6] = [
    Field::Bytes,
    Field::Rows,
    Field::Distinct,
    Field::Nulls,
    Field::TopFrequency,
    Field::MaxBytes,
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Field {
    Database,
    Table,
    Column,
    Amp,
    Bytes,
    Rows,
    Distinct,
    Nulls,
    TopFrequency,
    MaxBytes,
    QueryId,
    Piece,
    DefaultDatabase,
    Sql,
    Runs,
}

impl Field {
    /// By the dictionary's name or the inventory's, in any case and spacing, aggregated or not.
    fn named(title: &str) -> Option<Field> {
        let word: String = title
            .chars()
            .filter(char::is_ascii_alphanumeric)
            .map(|c| c.to_ascii_lowercase())
            .collect();
        let plain = |word: &str| {
            Some(match word {
                "databasename" | "database" => Field::Database,
                "tablename" | "table" => Field::Table,
                "columnname" | "column" => Field::Column,
                "vproc" => Field::Amp,
                "currentperm" | "currentpermbytes" => Field::Bytes,
                "rowcount" => Field::Rows,
                "uniquevaluecount" | "distinct" => Field::Distinct,
                "nullcount" | "nulls" => Field::Nulls,
                "highmodefreq" | "topfrequency" => Field::TopFrequency,
                "maxbytes" => Field::MaxBytes,
                "queryid" => Field::QueryId,
                "sqlrowno" => Field::Piece,
                "defaultdatabase" => Field::DefaultDatabase,
                "sqltextinfo" | "querytext" | "sql" => Field::Sql,
                "count" => Field::Runs,
                _ => return None,
            })
        };
        plain(&word).or_else(|| {
            plain(
                word.strip_prefix("sum")
                    .or(word.strip_prefix("maximum"))
                    .or(word.strip_prefix("max"))?,
            )
        })
    }
}

/// Its line, and its cells. NULL is `None`, and numbers are in SQL's notation.
pub type Row = (usize, Vec<Option<String>>);

pub struct Sheet {
    titles: Vec<String>,
    fields: Vec<Option<Field>>,
    pub(super) rows: Vec<Row>,
}

impl Sheet {
    pub fn new(titles: Vec<String>, rows: Vec<Row>) -> Sheet {
        Sheet { fields: titles.iter().map(|title| Field::named(title)).collect(), titles, rows }
    }

    pub fn knows(title: &str) -> bool {
        Field::named(title).is_some()
    }

    pub fn holds_counts(title: &str) -> bool {
        Field::named(title).is_some_and(|field| {
            FIGURES.contains(&field) || [Field::Piece, Field::Runs].contains(&field)
        })
    }

    /// Whether a line near the top is a dump's header, as no line of DDL is.
    pub fn is_in(text: &str) -> bool {
        let is_header = |titles: Vec<&str>, most_unknown: usize| {
            let fields: Vec<_> = titles.iter().filter_map(|title| Field::named(title)).collect();
            let has = |wanted: &[Field]| wanted.iter().any(|field| fields.contains(field));
            let is_log =
                has(&[Field::Sql]) && has(&[Field::QueryId, Field::DefaultDatabase, Field::Runs]);
            (is_log || has(&[Field::Table]) && has(&FIGURES))
                && titles.len() - fields.len() <= most_unknown
        };
        text.lines().take(MAX_HEADER_LINE).any(|line| {
            let is_query =
                line.trim_start().get(..3).is_some_and(|start| start.eq_ignore_ascii_case("sel"));
            !is_query
                && (is_header(line.split(['|', '\t', ';', ',']).collect(), usize::MAX)
                    || is_header(line.split_whitespace().collect(), 2))
        })
    }

    pub(super) fn has(&self, field: Field) -> bool {
        self.fields.contains(&Some(field))
    }

    /// The cell as it is, blanks and all.
    pub(super) fn raw<'r>(&self, (_, cells): &'r Row, field: Field) -> Option<&'r str> {
        cells.get(self.position(field)?)?.as_deref()
    }

    pub(super) fn text<'r>(&self, row: &'r Row, field: Field) -> Option<&'r str> {
        // After a blank, a CSV reader takes quotes for part of the value.
        Some(self.raw(row, field)?.trim().trim_matches('"').trim()).filter(|cell| !cell.is_empty())
    }

    pub(super) fn count(&self, row: &Row, field: Field) -> Result<Option<u64>, DumpError> {
        let Some(cell) = self.text(row, field) else { return Ok(None) };
        let problem = match cell.parse::<f64>() {
            Ok(value) if value >= 0.0 => {
                return Ok(Some(cell.parse().unwrap_or(value.round() as u64)));
            }
            _ => "is not a count",
        };
        let title = self.position(field).map_or("", |at| &self.titles[at]);
        Err(DumpError { line: row.0, message: format!("`{cell}` in {title} {problem}") })
    }

    fn position(&self, field: Field) -> Option<usize> {
        self.fields.iter().position(|own| *own == Some(field))
    }
}

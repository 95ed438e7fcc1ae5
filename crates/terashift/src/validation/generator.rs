//! Makes rows that are legal in Teradata, and the same on every run of a day.

use chrono::{Days, NaiveDate};
use itertools::Itertools;
use terashift_engine::syntax::Comparison;
use terashift_ir::{DataType, RedshiftType, Type};
use terashift_review::{ColumnModel, TableModel};

use super::samples::Row;
use super::witnesses::{self, Witnesses};

/// Three bytes in UTF-8, and among Teradata's LATIN characters.
const WIDEST_CHARACTER: char = '€';

#[derive(Clone, Copy, PartialEq)]
enum Edge {
    Greatest,
    Least,
    Null,
    /// Zero, a leap day, and the first row's text in the other case with a blank after it.
    Awkward,
}

pub(super) struct Generator<'a> {
    pub witnesses: &'a Witnesses,
    /// Filters often count back from the current date.
    pub today: NaiveDate,
}

impl Generator<'_> {
    pub fn rows(&self, table: &TableModel, has_edges: bool) -> Vec<Row> {
        let position = |name: &terashift_ir::Text| {
            table.columns.iter().position(|column| column.name.eq_ignore_ascii_case(name))
        };
        let mut keys: Vec<Vec<usize>> =
            table.unique_keys.iter().map(|key| key.iter().filter_map(position).collect()).collect();
        let names =
            table.columns.iter().map(|column| column.name.to_ascii_lowercase()).collect_vec();
        let ordinary = |row: usize| -> Row {
            let cell = |(index, column): (usize, &ColumnModel)| {
                let witness = self.witnesses.value(
                    &names[index],
                    row,
                    keys.iter().any(|key| *key == [index]),
                );
                witness
                    .and_then(|witness| satisfying(column, witness))
                    .unwrap_or_else(|| self.ordinary(column, row))
            };
            table.columns.iter().enumerate().map(cell).collect()
        };
        let mut rows = (0..witnesses::ROWS).map(ordinary).collect_vec();
        if has_edges {
            for edge in [Edge::Greatest, Edge::Least, Edge::Null, Edge::Awkward] {
                let number = rows.len();
                let cell = |(column, first): (&ColumnModel, &Option<String>)| match edge {
                    Edge::Null if !column.not_null && column.identity.is_none() => None,
                    _ => extreme(column, edge, first.as_deref())
                        .or_else(|| self.ordinary(column, number)),
                };
                let row: Row = table.columns.iter().zip(&rows[0]).map(cell).collect();
                // Once more under the first row's filters and joins, so that queries meet the values.
                let is_condition = |index: usize| {
                    self.witnesses.value(&names[index], 0, false).is_some()
                        || !table.columns[index].source_type.is_text()
                };
                let reached = (0..row.len())
                    .map(|index| if is_condition(index) { &rows[0] } else { &row }[index].clone())
                    .collect();
                rows.extend([row, reached]);
            }
            rows.push(rows[1].clone());
        }
        if table.is_set {
            keys.push((0..table.columns.len()).collect());
        }
        for key in keys {
            let folded =
                |cell: &Option<String>| cell.as_ref().map(|text| text.trim_end().to_uppercase());
            rows = rows
                .into_iter()
                .unique_by(|row| key.iter().map(|&index| folded(&row[index])).collect_vec())
                .collect();
        }
        rows
    }

    /// `None` for the types that have no text form, whose columns stay NULL.
    fn ordinary(&self, column: &ColumnModel, row: usize) -> Option<String> {
        let (number, day) = (row + 1, self.today - Days::new(row as u64));
        Some(match column.source_type {
            DataType::Date => day.to_string(),
            DataType::Timestamp { .. } => format!("{day} 00:00:00"),
            DataType::Time { .. } => format!("12:00:{row:02}"),
            DataType::Interval(interval) => format!("{} {}", number % 9 + 1, interval.leading),
            DataType::Json(_) => format!(r#"{{"id": {number}}}"#),
            DataType::Geometry => format!("POINT({number} 1)"),
            DataType::Unknown | DataType::UserDefined => return None,
            data if data.is_binary() => char::from_digit(number as u32 % 36, 36)?.into(),
            data if data.text_length() == Some(1) => {
                char::from_digit(number as u32 % 36, 36)?.into()
            }
            data => match data.digits() {
                Some((precision, scale)) if precision == scale => format!("0.{}", number % 10),
                Some((precision, scale)) if precision - scale == 1 => (number % 10).to_string(),
                _ => number.to_string(),
            },
        })
    }
}

/// The cell that makes a condition true, unless no value of the column's type does.
fn satisfying(column: &ColumnModel, witness: &Comparison) -> Option<Option<String>> {
    let Some(value) = &witness.value else {
        return (!column.not_null && column.identity.is_none()).then_some(None);
    };
    let value = match column.source_type {
        DataType::Date | DataType::Timestamp { .. } => {
            let day = value
                .get(..10)?
                .parse::<NaiveDate>()
                .ok()?
                .checked_add_signed(chrono::TimeDelta::days(witness.offset.into()))?;
            day.to_string()
        }
        data if data.is_numeric() && !is_narrowed(column) => {
            let number = value.parse::<f64>().ok()? + f64::from(witness.offset);
            let greatest = extreme(column, Edge::Greatest, None)?.parse::<f64>().ok()?;
            let number = if data.is_integer() { number.round() } else { number };
            Some(number).filter(|number| number.abs() < greatest.min(1e15).floor())?.to_string()
        }
        data if value.chars().count() <= data.text_length()? as usize
            && (!is_narrowed(column) || value.len() == 1) =>
        {
            value.clone()
        }
        _ => return None,
    };
    Some(Some(value))
}

/// The configuration or the inventory chose the column's type, and answers for its values.
pub(super) fn is_narrowed(column: &ColumnModel) -> bool {
    let source = Type { charset: column.charset, ..column.source_type.into() };
    column.ty.parse::<RedshiftType>().ok() != terashift_convert::redshift_type(&source)
}

fn extreme(column: &ColumnModel, edge: Edge, first: Option<&str>) -> Option<String> {
    let pick = |greatest: &str, least: &str, awkward: &str| match edge {
        Edge::Greatest => Some(greatest.to_owned()),
        Edge::Least => Some(least.to_owned()),
        Edge::Awkward => Some(awkward.to_owned()),
        Edge::Null => None,
    };
    let integer = |least: i64| pick(&(-1 - least).to_string(), &least.to_string(), "0");
    match column.source_type {
        _ if is_narrowed(column) || column.identity.is_some() => None,
        DataType::ByteInt => integer(i8::MIN.into()),
        DataType::SmallInt => integer(i16::MIN.into()),
        DataType::Integer => integer(i32::MIN.into()),
        DataType::BigInt => integer(i64::MIN),
        DataType::Float => pick("1e300", "-1e300", "0"),
        DataType::Date => pick("9999-12-31", "0001-01-01", "2024-02-29"),
        DataType::Timestamp { .. } => {
            pick("9999-12-31 23:59:59", "0001-01-01 00:00:00", "2024-02-29 23:59:59")
        }
        DataType::Time { .. } => pick("23:59:59", "00:00:00", "12:59:59"),
        DataType::Byte(length) | DataType::VarByte(length) => {
            pick(&"x".repeat(length as usize), "", "0")
        }
        DataType::Number { scale: None, .. } => {
            pick("999999999999999.5", "-999999999999999.5", "0")
        }
        data if data.is_text() => {
            // Past Redshift's widest type the table is already `review`.
            let length = (data.text_length()? as usize)
                .min(usize::from(u16::MAX) / WIDEST_CHARACTER.len_utf8());
            let swapped = first?.chars().map(|c| {
                if c.is_lowercase() { c.to_ascii_uppercase() } else { c.to_ascii_lowercase() }
            });
            pick(
                &WIDEST_CHARACTER.to_string().repeat(length),
                "",
                &swapped.chain([' ']).take(length).collect::<String>(),
            )
        }
        data => {
            let (precision, scale) = data.digits()?;
            let nines = |count: u8| "9".repeat(count.into());
            let greatest =
                format!("0{}.{}", nines(precision.checked_sub(scale)?), nines(scale.min(37)));
            let greatest = greatest.trim_end_matches('.');
            pick(greatest, &format!("-{greatest}"), "0")
        }
    }
}

//! Compares a table or view with the rows that Teradata returned, in any order.

use std::cmp::Ordering;

use itertools::{EitherOrBoth, Itertools};
use terashift_engine::{Engine, SqlType};
use terashift_review::{Level, Manifest, Problem, Verdict};

use super::failure;
use super::samples::{Row, Sample, kind_of};
use super::stand_ins::StandIns;
use crate::Result;
use crate::exports::{ValueKind, is_close, plain_number, without_zero_fraction};

const SHOWN_ROWS: usize = 5;

/// A cell in a form that is equal where the values are.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
enum Value {
    Null,
    Exact(String),
    Float(f64),
}

/// Returns the objects that agree, and adds a problem for each that does not.
pub(super) fn check(
    expectations: &[Sample],
    engine: &Engine,
    manifest: &Manifest,
    stand_ins: &StandIns,
    problems: &mut Vec<Problem>,
) -> Result<Vec<u32>> {
    let mut matched = Vec::new();
    for expected in expectations {
        let object = &manifest.objects[expected.object];
        match compare(expected, &stand_ins.name(&object.target), engine)? {
            verdict if verdict.level.is_passed() => matched.push(expected.object as u32),
            verdict => problems.push(Problem { place: object.name.clone(), verdict }),
        }
    }
    Ok(matched)
}

fn compare(sample: &Sample, target: &str, engine: &Engine) -> Result<Verdict> {
    let actual = match engine.session().execute(&format!("SELECT * FROM {target}")) {
        Ok(outcome) => outcome.result.unwrap_or_default(),
        Err(error) => return Ok(failure(&error)),
    };
    let columns = actual.columns.into_iter().map(|column| (column.name, column.ty)).collect_vec();
    let expected = sample.read(&columns)?;
    // Floats sort last, where their tolerance cannot upset the order of the rest.
    let order = (0..expected.columns.len())
        .sorted_by_key(|&own| columns[expected.columns[own]].1.is_float())
        .collect_vec();
    let compared = order.iter().map(|&own| &columns[expected.columns[own]]).collect_vec();
    let sorted = |rows: &[Row], place: &dyn Fn(usize) -> usize| {
        let values = |row: &Row| {
            order
                .iter()
                .zip(&compared)
                .map(|(&own, (_, ty))| {
                    Value::of(row[place(own)].as_deref(), *ty, expected.marks_nulls)
                })
                .collect_vec()
        };
        rows.iter()
            .map(values)
            .sorted_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal))
            .collect_vec()
    };
    let (wanted, got) =
        (sorted(&expected.rows, &|own| own), sorted(&actual.rows, &|own| expected.columns[own]));
    let (mut missing, mut extra) = (Vec::new(), Vec::new());
    for pair in wanted.iter().merge_join_by(&got, |a, b| {
        a.iter()
            .zip(*b)
            .map(|(a, b)| a.compare(b))
            .find(|order| order.is_ne())
            .unwrap_or(Ordering::Equal)
    }) {
        match pair {
            EitherOrBoth::Left(row) => missing.push(row),
            EitherOrBoth::Right(row) => extra.push(row),
            EitherOrBoth::Both(..) => {}
        }
    }
    if missing.is_empty() && extra.is_empty() {
        return Ok(if got.is_empty() { Level::Executed } else { Level::ExecutedWithRows }.into());
    }
    let names = compared.iter().map(|(name, _)| name.as_str()).collect_vec();
    let head = format!(
        "{} of the {} rows in {} are missing, and {} others are returned",
        missing.len(),
        wanted.len(),
        sample.path.display(),
        extra.len()
    );
    Ok(Verdict::because(
        Level::Rejected,
        [head].into_iter().chain(differences(&missing, extra, &names)).join("\n    "),
    ))
}

/// Shows each of the first missing rows beside the returned row that is most like it.
fn differences(
    missing: &[&Vec<Value>],
    mut extra: Vec<&Vec<Value>>,
    names: &[&str],
) -> Vec<String> {
    let shown = |row: &[Value]| {
        names.iter().zip(row).map(|(name, value)| format!("{name}={value}")).join(", ")
    };
    let mut lines = Vec::new();
    for row in missing.iter().take(SHOWN_ROWS) {
        let differing = |other: &[Value]| {
            (0..row.len()).filter(|&own| row[own].compare(&other[own]).is_ne()).collect_vec()
        };
        lines.push(
            match extra
                .iter()
                .position_min_by_key(|other| differing(other).len())
                .map(|nearest| extra.remove(nearest))
            {
                Some(other) => format!(
                    "expected {}; got {}",
                    shown(row),
                    differing(other)
                        .iter()
                        .map(|&own| format!("{}={}", names[own], other[own]))
                        .join(", ")
                ),
                None => format!("missing {}", shown(row)),
            },
        );
    }
    let room = SHOWN_ROWS - lines.len();
    lines.extend(extra.iter().take(room).map(|row| format!("unexpected {}", shown(row))));
    lines
}

impl Value {
    fn of(cell: Option<&str>, ty: SqlType, marks_nulls: bool) -> Value {
        let Some(text) = cell.map(str::trim_end).filter(|text| marks_nulls || !text.is_empty())
        else {
            return Value::Null;
        };
        match kind_of(ty) {
            _ if ty.is_float() => {
                text.parse().map_or_else(|_| Value::Exact(text.to_owned()), Value::Float)
            }
            ValueKind::Number { .. } => Value::Exact(plain_number(text)),
            ValueKind::Text => Value::Exact(text.to_owned()),
            ValueKind::Date | ValueKind::Other => {
                let (moment, zone) = text.split_once('+').unwrap_or((text, ""));
                let moment = without_zero_fraction(moment);
                Value::Exact(format!(
                    "{}{}",
                    moment.trim_end_matches(" 00:00:00"),
                    if zone.is_empty() {
                        String::new()
                    } else {
                        format!("+{}", zone.strip_suffix(":00").unwrap_or(zone))
                    }
                ))
            }
        }
    }

    fn compare(&self, other: &Value) -> Ordering {
        match (self, other) {
            (Value::Float(a), Value::Float(b)) if is_close(*a, *b) => Ordering::Equal,
            _ => self.partial_cmp(other).unwrap_or(Ordering::Equal),
        }
    }
}

impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Value::Null => f.write_str("NULL"),
            Value::Exact(text) => write!(f, "'{}'", text.escape_debug()),
            Value::Float(number) => number.fmt(f),
        }
    }
}

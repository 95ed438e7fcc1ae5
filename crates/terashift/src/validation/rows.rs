//! Fills each table with generated rows, which shows a column that cannot hold or compare them.

use chrono::Utc;
use itertools::Itertools;
use rayon::prelude::*;
use terashift_engine::catalog::Column;
use terashift_engine::error::{Result, sqlstate};
use terashift_engine::{Engine, EngineError, Session, SqlType};
use terashift_ir::{CaseRule, DataType};
use terashift_review::{ColumnModel, Level, Manifest, TableModel, Verdict};

use super::failure;
use super::generator::{Generator, is_narrowed};
use super::samples::Row;
use super::stand_ins::StandIns;
use super::witnesses::Witnesses;
use crate::Progress;

const DOES_NOT_FIT: &str = "a legal Teradata value does not fit";

/// Returns the mild and the hard database. A table that has a sample keeps it, and one whose rows do
/// not load gets a verdict that says so.
pub(super) fn load(
    sampled: &Engine,
    manifest: &Manifest,
    stand_ins: &StandIns,
    witnesses: &Witnesses,
    verdicts: &mut [Verdict],
    progress: &dyn Progress,
) -> [Engine; 2] {
    let tables = manifest
        .objects
        .iter()
        .zip(verdicts)
        .filter(|(_, verdict)| verdict.level == Level::Executed);
    let mut tables = tables
        .filter_map(|(object, verdict)| {
            Some((stand_ins.name(&object.target), object.table.as_ref()?, verdict))
        })
        .collect_vec();
    progress.stage("load", 2 * tables.len());
    let generator = Generator { witnesses, today: Utc::now().date_naive() };
    let mut filled = |has_edges: bool| {
        let engine = sampled.fork();
        tables.par_iter_mut().with_max_len(1).for_each_init(
            || engine.session(),
            |session, (name, model, verdict)| {
                progress.step();
                let rows = generator.rows(model, has_edges);
                match insert(session, name, model, rows) {
                    Ok(()) if verdict.level.is_passed() => {
                        **verdict = Level::ExecutedWithRows.into()
                    }
                    Ok(()) => {}
                    Err(error) => **verdict = failure(&error),
                }
                // Teradata would hold no row that breaks a CHECK, nor one on which it fails.
                for offence in &model.offences {
                    let delete = format!("DELETE FROM {name} WHERE {}", stand_ins.name(offence));
                    _ = session
                        .execute(&delete)
                        .or_else(|_| session.execute(&format!("DELETE FROM {name}")));
                }
            },
        );
        engine
    };
    [false, true].map(&mut filled)
}

/// By column name, since a hand edit may have moved or added columns.
fn insert(session: &mut Session, name: &str, model: &TableModel, rows: Vec<Row>) -> Result<()> {
    let columns = session.describe(name)?.columns;
    let is_in_order = columns.len() == model.columns.len();
    let position = |(own, column): (usize, &Column)| {
        let is_named = |position: &usize| {
            model
                .columns
                .get(*position)
                .is_some_and(|source| source.name.eq_ignore_ascii_case(&column.name))
        };
        [own]
            .into_iter()
            .chain(0..model.columns.len())
            .find(is_named)
            .or(is_in_order.then_some(own))
    };
    let positions = columns.iter().enumerate().map(position).collect_vec();
    for (index, source) in model.columns.iter().enumerate() {
        let stored =
            positions.iter().position(|own| *own == Some(index)).map(|own| columns[own].ty);
        if let Some(fault) = fault_of(source, stored) {
            return Err(EngineError::rejected(sqlstate::DATATYPE_MISMATCH, fault));
        }
    }
    let arranged = |row: Row| {
        let cell = |(position, column): (&Option<usize>, &Column)| match position {
            Some(position) => row[*position].clone(),
            None => column
                .not_null
                .then(|| if column.ty.is_datetime() { "2024-01-15" } else { "1" }.to_owned()),
        };
        positions.iter().zip(&columns).map(cell).collect()
    };
    let loaded = session.load_rows(name, &rows.into_iter().map(arranged).collect_vec());
    loaded.map(drop).map_err(|mut error| {
        error.message = format!("{DOES_NOT_FIT}: {}", error.message);
        error
    })
}

/// What no load would show of the column that is to hold `source`.
fn fault_of(source: &ColumnModel, stored: Option<SqlType>) -> Option<String> {
    let ColumnModel { name, source_type, .. } = source;
    let ignores_case = source.collation == Some(CaseRule::Blind);
    match stored {
        Some(ty) if ty.is_string() && ty.is_case_insensitive() != ignores_case => {
            let wanted = if ignores_case { "CASE_INSENSITIVE" } else { "CASE_SENSITIVE" };
            Some(format!("{name} must be COLLATE {wanted}, to compare as it does in Teradata"))
        }
        _ if is_narrowed(source) => None,
        None => Some(format!("{DOES_NOT_FIT}: {name} {source_type} has no column")),
        Some(ty) => cuts(ty, *source_type)
            .then(|| format!("{DOES_NOT_FIT}: {name} {source_type} would be cut to fit {ty}")),
    }
}

/// Redshift drops a fraction or a time of day with no error, so no load would show it.
fn cuts(stored: SqlType, source: DataType) -> bool {
    let scale = source.digits().map_or(u8::from(source.is_numeric()), |(_, scale)| scale.min(37));
    match stored {
        SqlType::Decimal { scale: kept, .. } => kept < scale,
        SqlType::Date => matches!(source, DataType::Timestamp { .. }),
        _ => stored.is_integer() && scale > 0,
    }
}

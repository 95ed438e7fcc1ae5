//! Whether a column would spread a table's rows, and its scans, over all slices.

use terashift_ir::{ColumnOrigin, Compression, DataType};

use crate::Cluster;
use crate::schema::{Profile, Schema};
use crate::usage::Uses;
use crate::words::{number, percent};

/// AWS's alarm level for the fullest slice against the emptiest.
const MAX_FULLEST_TO_EMPTIEST: f64 = 4.0;
/// Past this against the mean, every scan of the table takes twice as long.
const MAX_FULLEST_TO_MEAN: f64 = 2.0;
/// Values with no more rows than this cannot pile up on a slice, however small the table.
const FEW_ROWS: f64 = 10.0;
/// More days than any calendar table holds.
const MAX_CALENDAR_ROWS: f64 = 200_000.0;

/// How many times its fair share the fullest slice would hold; or why the column is no key, in
/// words that follow its name.
pub(crate) fn imbalance(
    column: ColumnOrigin,
    schema: &Schema,
    uses: &Uses,
    cluster: Cluster,
) -> Result<f64, String> {
    let (table, position) = (&schema[column.table], column.position);
    let meetings = uses.meetings_of(table.id).filter(|(own, _)| *own == position);
    let partners = meetings.flat_map(|(_, meeting)| meeting.others(table.id));
    let parents: Vec<_> =
        partners.filter(|other| schema[other.table].is_unique(other.position)).collect();
    if table.data_type(position) == DataType::Date {
        return Err("is a date, so a date filter would leave most slices idle".to_owned());
    } else if table.is_unique(position) {
        return Ok(1.0);
    } else if parents.iter().any(|parent| is_calendar(&schema[parent.table])) {
        return Err("stands for a date, so a date filter would leave most slices idle".to_owned());
    }

    let name = table.column_name(position);
    let is_indexed = table.primary_index().contains(name);
    if !is_indexed && table.mechanical.sort_key.first() == Some(name) {
        return Err("partitions the table, so its filters would leave most slices idle".to_owned());
    }
    // A foreign key has no more values than its parent has rows.
    let inherited =
        parents.iter().filter_map(|parent| schema[parent.table].distinct(parent.position));
    let distinct = table.distinct(position).or(inherited.reduce(f64::min));
    let is_sole_index = is_indexed && table.primary_index().len() == 1;
    let definition = &table.table.columns[position as usize];
    let lists_values = matches!(definition.compression, Some(Compression::Values { .. }));
    let is_flag = definition
        .ty
        .data
        .text_length()
        .is_some_and(|length| length == 1 || length <= 3 && lists_values);
    if distinct.is_none() && is_flag {
        return Err("is skewed: a flag or short code has few values".to_owned());
    } else if distinct.is_none() && !is_sole_index {
        let is_joined = uses
            .meetings_of(table.id)
            .any(|(own, meeting)| own == position && meeting.join_runs > 0.0);
        // Where not even a size is known, only a number is taken for an identifier.
        let is_label = !table.is_sized && table.data_type(position).is_text();
        let joins_codes = || parents.iter().any(|parent| is_code_list(&schema[parent.table]));
        if !is_joined
            || looks_like_a_code(table, position)
            || !is_indexed && (is_label || joins_codes())
        {
            return Err("may have few values, and has no statistics".to_owned());
        }
    }
    spread(table, position, distinct, cluster)
}

fn spread(
    table: &Profile,
    column: u32,
    distinct: Option<f64>,
    cluster: Cluster,
) -> Result<f64, String> {
    let statistics = table.statistics(column).filter(|_| table.is_sized);
    let share = |rows: Option<u64>| {
        rows.map(|rows| rows as f64)
            .filter(|&rows| rows > FEW_ROWS)
            .map_or(0.0, |rows| (rows / table.rows).min(1.0))
    };
    let nulls = share(statistics.and_then(|statistics| statistics.nulls));
    let commonest = share(statistics.and_then(|statistics| statistics.top_frequency));
    let hot = nulls.max(commonest);

    // Throwing values at slices, the fullest and the emptiest are about this far from the mean.
    let slices = cluster.slices();
    let lumpy = distinct.filter(|distinct| table.rows / distinct > FEW_ROWS);
    let chance = lumpy.map_or(0.0, |distinct| (1.2 * slices.ln() * slices / distinct).sqrt());
    let fullest = ((1.0 - hot) * (1.0 + chance)).max(1.0 - hot + hot * slices);
    let emptiest = (1.0 - hot) * (1.0 - chance);
    if fullest < MAX_FULLEST_TO_MEAN && fullest < MAX_FULLEST_TO_EMPTIEST * emptiest {
        return Ok(fullest);
    }
    Err(match lumpy.filter(|_| chance >= 0.5) {
        Some(distinct) => {
            format!("is skewed: it has only {} values for {slices} slices", number(distinct))
        }
        None if nulls >= commonest => format!("is skewed: {} of its rows are NULL", percent(nulls)),
        None => format!("is skewed: {} of its rows share one value", percent(commonest)),
    })
}

/// A table with a row for each day.
fn is_calendar(table: &Profile) -> bool {
    let has_a_row_a_day = |column| {
        let counted = table.is_counted.then(|| table.distinct(column)).flatten();
        table.is_unique(column) || counted.is_some_and(|days| days >= 0.99 * table.rows)
    };
    let mut dates = table.positions().filter(|&column| table.data_type(column) == DataType::Date);
    (!table.is_sized || table.rows <= MAX_CALENDAR_ROWS) && dates.any(has_a_row_a_day)
}

/// A table of unknown size that holds a key and one or two descriptions.
fn is_code_list(table: &Profile) -> bool {
    let describes = |column| table.is_unique(column) || table.data_type(column).is_text();
    !table.is_sized && table.positions().len() <= 3 && table.positions().all(describes)
}

fn looks_like_a_code(table: &Profile, column: u32) -> bool {
    let definition = &table.table.columns[column as usize];
    matches!(definition.compression, Some(Compression::Values { .. }))
        || matches!(definition.ty.data, DataType::ByteInt | DataType::SmallInt)
        || definition.ty.data.text_length().is_some_and(|length| length <= 3)
}

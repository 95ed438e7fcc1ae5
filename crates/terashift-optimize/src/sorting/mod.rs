//! Chooses a table's sort key from its filters, its partitioning and its joins.

mod prefix;

use itertools::Itertools;
use terashift_ir::{ColumnOrigin, Name};

use self::prefix::{Prefix, prefix};
use crate::Facts;
use crate::candidates::is_small;
use crate::distribution::Placement;
use crate::model::Layout;
use crate::schema::Profile;
use crate::usage::FilterUse;
use crate::words::{list, percent};

/// About how many compressed values one of Redshift's blocks holds.
pub(crate) const BLOCK_ROWS: f64 = 250_000.0;
const MAX_COLUMNS: usize = 3;
/// A range is worth a little more than a lookup that skips as much, since lookups also gain from
/// later columns.
const LOOKUP_WORTH: f64 = 0.75;
/// Loads arrive in the order of the partitioning, so a table sorted by it seldom needs a vacuum.
const PARTITION_WORTH: f64 = 1.5;
/// A column follows the first only if it is worth this share of it.
const MIN_SHARE_OF_FIRST: f64 = 0.2;
/// A table with fewer rows fits in about a block a column, so there is nothing to skip.
const MIN_ROWS: f64 = 100_000.0;
/// A column with no more values than this is a flag.
const FEW_VALUES: f64 = 3.0;

/// The key with its reason, or `None` where nothing speaks for or against the mechanical one.
pub(crate) fn sort_key(
    table: &Profile,
    placement: &Placement,
    facts: &Facts,
) -> Option<(Vec<Name>, String)> {
    if table.rows < MIN_ROWS {
        return None;
    }
    let partitioning = &table.mechanical.sort_key;
    let worth = |filter: &FilterUse| {
        let ranges = filter.range_runs / filter.runs;
        let is_partitioning = partitioning.first() == Some(table.column_name(filter.column));
        let bonus = if is_partitioning { PARTITION_WORTH } else { 1.0 };
        filter.bytes_skipped * bonus * (ranges + (1.0 - ranges) * LOOKUP_WORTH)
    };
    let usable =
        |filter: &&FilterUse| filter.bytes_skipped > 0.0 && table.can_be_key(filter.column);
    let filters = facts.uses[table.id].filters.iter().filter(usable);
    let mut ranked = filters.sorted_by(|a, b| worth(b).total_cmp(&worth(a))).collect_vec();
    // A flag never leads where anything else could.
    let leading = ranked.iter().position(|filter| !is_flag(table, filter.column));
    let Some(leading) = leading.or((partitioning.is_empty() && !ranked.is_empty()).then_some(0))
    else {
        return partitioning.is_empty().then(|| unfiltered(table, placement, facts)).flatten();
    };
    let first = ranked.remove(leading);
    let first_name = table.column_name(first.column);
    if partitioning.first().is_some_and(|own| own != first_name)
        && partition_joins(table, facts) > first.runs
    {
        return None;
    }

    let followers =
        ranked.into_iter().filter(|filter| worth(filter) >= MIN_SHARE_OF_FIRST * worth(first));
    let cardinality = |filter: &&FilterUse| table.distinct(filter.column).unwrap_or(f64::MAX);
    let followers =
        followers.take(MAX_COLUMNS - 1).sorted_by(|a, b| cardinality(a).total_cmp(&cardinality(b)));
    // Nothing is left to order after a unique column.
    let room = if table.is_unique(first.column) { 1 } else { MAX_COLUMNS };
    let followers = followers.map(|filter| table.column_name(filter.column));
    let prefix = prefix(table, first.column, facts).filter(|_| room > 1);
    let columns = prefix.iter().map(|prefix| table.column_name(prefix.column)).chain([first_name]);
    let mut key = Vec::new();
    for name in columns.chain(followers).chain(partitioning) {
        if key.len() < room && !key.contains(name) {
            key.push(name.clone());
        }
    }
    let kind = if first.range_runs * 2.0 >= first.runs { "range filters" } else { "filters" };
    let further = prefix.map_or(String::new(), |Prefix { column, saving }| {
        let (name, saving) = (table.column_name(column), percent(saving));
        format!(", and still do behind the few values of {name}, whose filters skip {saving} more")
    });
    let names = list(&key, MAX_COLUMNS);
    let mut reason =
        format!("Sorted by {names}: {kind} on {first_name} skip the most data{further}.");
    if first.is_cast {
        reason += " A filter that casts it to a date may skip nothing: compare the column itself.";
    }
    Some((key, reason))
}

fn is_flag(table: &Profile, column: u32) -> bool {
    let by_type = || table.data_type(column).text_length() == Some(1);
    table.distinct(column).map_or_else(by_type, |distinct| distinct <= FEW_VALUES)
}

/// How often the partitioning column is joined. A filter on a calendar reaches the table that way.
fn partition_joins(table: &Profile, facts: &Facts) -> f64 {
    let column = table.mechanical.sort_key.first().and_then(|name| table.position(name));
    let meetings = facts.uses.meetings_of(table.id).filter(|(own, _)| Some(*own) == column);
    let is_filtered = |other: ColumnOrigin| !facts.uses[other.table].filters.is_empty();
    meetings
        .filter(|(_, meeting)| meeting.others(table.id).any(is_filtered))
        .map(|(_, meeting)| meeting.join_runs)
        .sum()
}

fn unfiltered(
    table: &Profile,
    placement: &Placement,
    facts: &Facts,
) -> Option<(Vec<Name>, String)> {
    let is_large = |table: &Profile| table.is_sized && !is_small(table);
    if !is_large(table) {
        return None;
    }
    let is_key = |column: ColumnOrigin| {
        placement.choice(column.table).layout == Layout::Key(column.position)
    };
    let joined = facts.uses.meetings_of(table.id).find(|&(position, meeting)| {
        is_key(ColumnOrigin { table: table.id, position }) && meeting.others(table.id).any(is_key)
    });
    // A merge join needs the other side sorted on its key too, as it is if this rule decides it.
    let is_sorted_alike = |other: ColumnOrigin| {
        let partner = &facts.schema[other.table];
        is_key(other)
            && is_large(partner)
            && partner.mechanical.sort_key.is_empty()
            && facts.uses[other.table].filters.is_empty()
    };
    let can_merge = |column: u32| {
        let meetings = facts.uses.meetings_of(table.id).filter(|(own, _)| *own == column);
        meetings.flat_map(|(_, meeting)| meeting.others(table.id)).any(is_sorted_alike)
    };
    let indexed = || {
        let indexes = table.table.secondary_indexes.iter().filter(|index| !index.unique);
        let mut columns =
            indexes.filter_map(|index| index.ordered_by.as_ref().or(index.columns.first()));
        columns.find_map(|name| table.position(name).filter(|&column| table.can_be_key(column)))
    };
    let (column, why) = match joined {
        Some((column, _)) if can_merge(column) => {
            (column, "with no filter to serve, the key of its joins allows merge joins")
        }
        Some((column, _)) => (column, "with no filter to serve, it follows the key of its joins"),
        None => (indexed()?, "Teradata has a secondary index on it"),
    };
    let name = table.column_name(column);
    Some((vec![name.clone()], format!("Sorted by {name}: {why}.")))
}

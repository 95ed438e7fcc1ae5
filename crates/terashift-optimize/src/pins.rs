//! Finds the tables that pins name, and checks the pins against them.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use terashift_ir::{Distribution, Name, ObjectId};

use crate::schema::{Profile, Schema};
use crate::settings::{Pin, PinError, Pins, SortType, is_pattern, patterns};

const MAX_INTERLEAVED_COLUMNS: usize = 8;
const MAX_COMPOUND_COLUMNS: usize = 400;

pub(crate) type TablePins = FxHashMap<ObjectId, Pin>;

/// A table's own pin comes first, then patterns from the longest down.
pub(crate) fn configured(pins: &Pins, schema: &Schema) -> Result<TablePins, PinError> {
    let mut resolved = TablePins::default();
    if pins.is_empty() {
        return Ok(resolved);
    }
    let mut add = |key: &str, pin: &Pin, table: &Profile| {
        let merged = resolved.remove(&table.id).unwrap_or_default().over(pin);
        check(&merged, table).map_err(|message| PinError { table: key.to_owned(), message })?;
        resolved.insert(table.id, merged);
        Ok(())
    };
    let (mut wide, exact): (Vec<_>, Vec<_>) = pins.iter().partition(|(key, _)| is_pattern(key));
    let tables = by_name(schema);
    for (key, pin) in exact {
        let message = match tables.get(&Name::new(key.as_str())).map(Vec::as_slice) {
            Some([table]) => {
                add(key, pin, table)?;
                continue;
            }
            Some(several) => {
                format!("this could be {}", several.iter().map(|table| table.name).join(" or "))
            }
            None => "the source defines no table of this name".to_owned(),
        };
        return Err(PinError { table: key.clone(), message });
    }
    wide.sort_by_key(|(key, _)| std::cmp::Reverse(key.len()));
    let set = patterns(wide.iter().map(|(key, _)| key.as_str()))?;
    for table in schema.tables() {
        let matches = set.matches(table.name.to_string());
        let matches = matches.into_iter().chain(set.matches(table.name.name.as_str()));
        matches.sorted().dedup().try_for_each(|index| add(wide[index].0, wide[index].1, table))?;
    }
    Ok(resolved)
}

/// A frozen table or column may since have been dropped, which frees only what depended on it.
pub(crate) fn frozen(pins: &Pins, schema: &Schema) -> TablePins {
    if pins.is_empty() {
        return TablePins::default();
    }
    let pins: FxHashMap<_, _> =
        pins.iter().map(|(key, pin)| (Name::new(key.as_str()), pin)).collect();
    let resolve = |table: &Profile| {
        let mut pin = (*pins.get(&Name::new(table.name.to_string()))?).clone();
        if check_distribution(&pin, table).is_err() {
            pin.dist = None;
        }
        if check_sort(&pin, table).is_err() {
            (pin.sort, pin.sort_type) = (None, None);
        }
        Some((table.id, pin))
    };
    schema.tables().filter_map(resolve).collect()
}

/// Each table under its full name, and under its bare one unless that is another's full name.
fn by_name<'s>(schema: &'s Schema) -> FxHashMap<Name, Vec<&'s Profile<'s>>> {
    let mut tables: FxHashMap<_, Vec<_>> = FxHashMap::default();
    schema
        .tables()
        .for_each(|table| tables.entry(table.name.name.clone()).or_default().push(table));
    tables.extend(schema.tables().map(|table| (Name::new(table.name.to_string()), vec![table])));
    tables
}

fn check(pin: &Pin, table: &Profile) -> Result<(), String> {
    check_distribution(pin, table)?;
    check_sort(pin, table)?;
    for (column, &encoding) in pin.encode.iter().flatten() {
        let ty = table.redshift_type(position("encode", column, table)?);
        if !ty.is_some_and(|ty| terashift_convert::allows_encoding(ty, encoding)) {
            return Err(format!("encode: Redshift does not allow {encoding} on {column}"));
        }
    }
    for (column, &width) in pin.widths.iter().flatten() {
        if !table.data_type(position("widths", column, table)?).is_text() || width == 0 {
            return Err(format!("widths: {column} cannot be VARCHAR({width})"));
        }
    }
    Ok(())
}

fn check_distribution(pin: &Pin, table: &Profile) -> Result<(), String> {
    match pin.distribution() {
        Some(Distribution::Key(column)) => check_key("dist", column.as_str(), table),
        _ => Ok(()),
    }
}

fn check_sort(pin: &Pin, table: &Profile) -> Result<(), String> {
    let columns = pin.sort_key().unwrap_or_default();
    columns.iter().try_for_each(|column| check_key("sort", column, table))?;
    let is_interleaved = pin.sort_type == Some(SortType::Interleaved);
    let most = if is_interleaved { MAX_INTERLEAVED_COLUMNS } else { MAX_COMPOUND_COLUMNS };
    if let Some(twice) = columns.iter().duplicates_by(|column| Name::new(column.as_str())).next() {
        Err(format!("sort: {twice} is listed twice"))
    } else if columns.len() > most {
        Err(format!("sort: Redshift allows at most {most} columns in this kind of sort key"))
    } else if is_interleaved && columns.is_empty() {
        Err("sort_type: an interleaved key needs its columns under sort".to_owned())
    } else {
        Ok(())
    }
}

fn check_key(key: &str, column: &str, table: &Profile) -> Result<(), String> {
    match table.can_be_key(position(key, column, table)?) {
        true => Ok(()),
        false => Err(format!("{key}: Redshift allows no key of the type of {column}")),
    }
}

fn position(key: &str, column: &str, table: &Profile) -> Result<u32, String> {
    let missing = || format!("{key}: {} has no column {column}", table.name);
    table.position(&column.into()).ok_or_else(missing)
}

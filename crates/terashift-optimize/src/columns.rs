//! Chooses columns' encodings, and narrows VARCHARs where the inventory allows.

use terashift_convert::allows_encoding;
use terashift_ir::{Compression, DataType, Encoding, Name};

use crate::schema::Profile;

/// BYTEDICT's dictionary has 256 entries a block, and stores any other value raw.
const DICTIONARY_VALUES: f64 = 255.0;
/// A dictionary pays only for values that repeat.
const MIN_REPEATS: f64 = 100.0;
const MAX_BYTES_A_CHARACTER: u64 = 3;

/// Every column of a table that the inventory knows gets one. Of other tables, only those whose
/// COMPRESS list the mechanical pass mistook for all of their values.
pub(crate) fn encodings(table: &Profile) -> Vec<(Name, Encoding)> {
    let encoding = |column: u32| {
        let definition = &table.table.columns[column as usize];
        let is_amount = definition.ty.data.digits().is_some_and(|(_, scale)| scale > 0)
            || matches!(definition.ty.data, DataType::Float | DataType::NUMBER);
        let lists_all = match definition.compression {
            Some(Compression::Values { count }) => {
                Some(count > 1 && !is_amount || definition.ty.data.is_text())
            }
            _ => None,
        };
        let distinct = table.statistics(column).and_then(|statistics| statistics.distinct);
        let has_few_values = match distinct.map(|distinct| distinct as f64) {
            Some(distinct) => {
                definition.ty.data.is_text()
                    && distinct <= DICTIONARY_VALUES
                    && table.rows >= MIN_REPEATS * distinct
            }
            None if lists_all == Some(true) || !table.is_sized && lists_all.is_none() => {
                return None;
            }
            None => false,
        };
        let ty = table.redshift_type(column)?;
        let preferred = [Encoding::Bytedict, Encoding::Az64, Encoding::Zstd].into_iter();
        let allowed =
            preferred.skip(usize::from(!has_few_values)).find(|&each| allows_encoding(ty, each));
        Some((definition.name.clone(), allowed?))
    };
    table.positions().filter_map(encoding).collect()
}

/// Widths in bytes. One that is no narrower than the column's own is not applied.
pub(crate) fn widths(table: &Profile) -> Vec<(Name, u32)> {
    let width = |column: u32| {
        let statistics = table.statistics(column)?;
        // Teradata counts a LATIN character as one byte, and UTF-8 may need three.
        let expansion = if statistics.ascii_only == Some(true) { 1 } else { MAX_BYTES_A_CHARACTER };
        let characters = match table.data_type(column) {
            // Padding can bring any value to the full length.
            DataType::Char(length) => u64::from(length),
            DataType::VarChar(length) | DataType::Clob(length) => {
                let with_room =
                    |longest: u64| (longest.min(length.into()) * 5 / 4 + 1).next_multiple_of(8);
                statistics.max_bytes.map_or(u64::MAX, with_room).min(length.into())
            }
            _ => return None,
        };
        let bytes = u32::try_from(characters * expansion).ok()?.max(1);
        matches!(table.redshift_type(column)?, terashift_ir::RedshiftType::VarChar(own) if bytes < own)
            .then(|| (table.column_name(column).clone(), bytes))
    };
    table.positions().filter_map(width).collect()
}

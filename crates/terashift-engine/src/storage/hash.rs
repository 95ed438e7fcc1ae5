//! The hash that places a row on a slice, when it is stored and when it is redistributed.
//!
//! Values that may compare equal hash alike: a number whatever its width, and a string whatever its case and trailing
//! blanks. So rows placed by a column are also placed by its widening casts and by its comparison key.

use std::hash::Hasher;

use datafusion::arrow::array::{Array, ArrayRef, ArrowPrimitiveType, AsArray};
use datafusion::arrow::datatypes::{
    DataType, Date32Type, Decimal128Type, Float32Type, Float64Type, Int16Type, Int32Type, Int64Type,
};
use datafusion::common::hash_utils::{RandomState, create_hashes};
use rustc_hash::FxHasher;

use super::zone::string_key;
use crate::error::Result;

/// One hash for each row of the key's columns.
pub fn hash_rows(key: &[ArrayRef], rows: usize) -> Result<Vec<u64>> {
    let mut hashes = vec![0; rows];
    for column in key {
        match column.data_type() {
            DataType::Int16 => numbers::<Int16Type>(column, &mut hashes, |value| value as u64),
            DataType::Int32 => numbers::<Int32Type>(column, &mut hashes, |value| value as u64),
            DataType::Int64 => numbers::<Int64Type>(column, &mut hashes, |value| value as u64),
            DataType::Decimal128(..) => {
                numbers::<Decimal128Type>(column, &mut hashes, |value| value as u64)
            }
            DataType::Date32 => numbers::<Date32Type>(column, &mut hashes, |value| value as u64),
            DataType::Float32 => {
                numbers::<Float32Type>(column, &mut hashes, |value| float_bits(value.into()))
            }
            DataType::Float64 => numbers::<Float64Type>(column, &mut hashes, float_bits),
            DataType::Utf8 => mix_in(
                &mut hashes,
                column.as_string::<i32>().iter().map(|text| text.map(hash_text)),
            ),
            _ => {
                let mut others = vec![0; rows];
                create_hashes([column], &RandomState::default(), &mut others)?;
                mix_in(&mut hashes, others.into_iter().map(Some));
            }
        }
    }
    Ok(hashes)
}

/// Which of `slices` a hash falls on.
pub fn slice_of(hash: u64, slices: usize) -> usize {
    (((hash >> 32) * slices as u64) >> 32) as usize
}

fn numbers<T: ArrowPrimitiveType>(
    column: &dyn Array,
    hashes: &mut [u64],
    bits: impl Fn(T::Native) -> u64,
) {
    let column = column.as_primitive::<T>();
    match column.null_count() {
        0 => mix_in(hashes, column.values().iter().map(|&value| Some(bits(value)))),
        _ => mix_in(hashes, column.iter().map(|value| value.map(&bits))),
    }
}

/// Each step is SplitMix64's finalizer, so that keys in a sequence or a stride spread evenly.
fn mix_in(hashes: &mut [u64], values: impl Iterator<Item = Option<u64>>) {
    for (hash, value) in hashes.iter_mut().zip(values) {
        let mut mixed = hash.wrapping_add(0x9e37_79b9_7f4a_7c15) ^ value.unwrap_or(u64::MAX / 3);
        mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        *hash = mixed ^ (mixed >> 31);
    }
}

fn float_bits(value: f64) -> u64 {
    // Adding zero turns a negative zero positive.
    if value.is_nan() { u64::MAX } else { (value + 0.0).to_bits() }
}

fn hash_text(text: &str) -> u64 {
    let mut hasher = FxHasher::default();
    let key = string_key(text, !text.is_ascii());
    for chunk in key.as_bytes().chunks(8) {
        let mut word = [0; 8];
        word[..chunk.len()].copy_from_slice(chunk);
        hasher.write_u64(u64::from_le_bytes(word.map(|byte| byte.to_ascii_lowercase())));
    }
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use datafusion::arrow::array::{Decimal128Array, Int16Array, Int64Array, StringArray};
    use itertools::Itertools;

    use super::*;

    fn hashes(column: impl Array + 'static) -> Vec<u64> {
        let rows = column.len();
        hash_rows(&[Arc::new(column)], rows).unwrap()
    }

    #[test]
    fn values_that_may_be_equal_hash_alike() {
        assert_eq!(
            hashes(Int16Array::from(vec![Some(-7), None])),
            hashes(Int64Array::from(vec![Some(-7), None]))
        );
        assert_eq!(hashes(Int16Array::from(vec![-7])), hashes(Decimal128Array::from(vec![-7])));
        assert_eq!(
            hashes(StringArray::from(vec!["Leeds  ", "ÉLAN"])),
            hashes(StringArray::from(vec!["LEEDS", "élan"]))
        );
    }

    #[test]
    fn strided_keys_spread_evenly() {
        let keys = Int64Array::from_iter_values((0..16_000).map(|key| key * 32));
        let counts = hashes(keys).into_iter().counts_by(|hash| slice_of(hash, 16));
        assert!(
            counts.len() == 16 && counts.values().all(|count| (850..1150).contains(count)),
            "{counts:?}"
        );
    }
}

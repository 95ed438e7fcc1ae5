//! Codes and flags are short, so each fits one machine word. Comparing and grouping words needs no call and no branch.

use std::sync::Arc;

use datafusion::arrow::array::{
    Array, ArrayRef, AsArray, BooleanArray, BooleanBufferBuilder, StringArray, UInt64Array,
};
use datafusion::arrow::buffer::BooleanBuffer;
use datafusion::arrow::datatypes::{DataType, Field, Schema, UInt64Type};
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::common::{ScalarValue, internal_err};
use datafusion::error::Result;
use datafusion::logical_expr::Operator;
use datafusion::physical_expr::ScalarFunctionExpr;
use datafusion::physical_expr::expressions::{BinaryExpr, Column, InListExpr, Literal, NotExpr};
use datafusion::physical_plan::aggregates::PhysicalGroupBy;
use datafusion::physical_plan::projection::ProjectionExec;
use itertools::Itertools;

use super::{Expression, Plan, array_function};
use crate::types::SqlType;

const WORD_BYTES: usize = size_of::<u64>();
/// The lowest byte of a word is for the length.
const KEPT_BYTES: usize = WORD_BYTES - 1;
/// A longer list is quicker searched by DataFusion's hash table.
const MAX_CONSTANTS: usize = 12;

/// The first bytes of a string that `rest` starts with, above its length plus one. Zero is left for NULL.
fn word(rest: &[u8], length: usize) -> u64 {
    let bytes = rest.first_chunk().copied().unwrap_or_else(|| {
        std::array::from_fn(|position| rest.get(position).copied().unwrap_or(0))
    });
    let kept = u64::from_le_bytes(bytes) & ((1 << (8 * length.min(KEPT_BYTES))) - 1);
    kept << 8 | (length + 1).min(u8::MAX.into()) as u64
}

fn words(strings: &StringArray) -> Vec<u64> {
    let bytes = strings.value_data();
    let ends = strings.value_offsets().windows(2);
    let mut words = ends
        .map(|ends| word(&bytes[ends[0] as usize..], (ends[1] - ends[0]) as usize))
        .collect_vec();
    if let Some(nulls) = strings.nulls() {
        (!nulls.inner()).set_indices().for_each(|row| words[row] = 0);
    }
    words
}

/// `condition`, with its tests of a string against a few constants made on words.
pub fn with_word_tests(condition: &Expression, input: &Schema) -> Result<Expression> {
    let rewritten = condition.clone().transform_down(|node| {
        let Some((tested, constants, negated)) = membership(&node) else {
            return Ok(Transformed::no(node));
        };
        let result = Field::new("is_among", DataType::Boolean, true);
        let test = call(result, vec![tested], input, move |args| {
            Ok(Arc::new(is_among(args[0].as_string(), &constants)))
        })?;
        Ok(Transformed::yes(if negated { Arc::new(NotExpr::new(test)) } else { test }))
    })?;
    Ok(rewritten.data)
}

/// For `=`, `<>`, IN and an OR of equalities: the string tested, the constants, and whether the test is negated.
fn membership(test: &Expression) -> Option<(Expression, Vec<String>, bool)> {
    if let Some(list) = test.downcast_ref::<InListExpr>() {
        return Some((list.expr().clone(), few_texts(list.list())?, list.negated()));
    }
    let binary = test.downcast_ref::<BinaryExpr>()?;
    let (left, right) = (binary.left(), binary.right());
    match binary.op() {
        op @ (Operator::Eq | Operator::NotEq) => {
            Some((left.clone(), few_texts(std::slice::from_ref(right))?, *op == Operator::NotEq))
        }
        // The optimizer writes a short IN list so.
        Operator::Or => {
            let (tested, first, false) = membership(left)? else { return None };
            let (other, second, false) = membership(right)? else { return None };
            let is_one_list = tested.eq(&other) && first.len() + second.len() <= MAX_CONSTANTS;
            is_one_list.then(|| (tested, [first, second].concat(), false))
        }
        _ => None,
    }
}

fn few_texts(list: &[Expression]) -> Option<Vec<String>> {
    let text = |item: &Expression| match item.downcast_ref::<Literal>()?.value() {
        ScalarValue::Utf8(text) => text.clone(),
        _ => None,
    };
    (1..=MAX_CONSTANTS).contains(&list.len()).then(|| list.iter().map(text).collect())?
}

fn is_among(strings: &StringArray, constants: &[String]) -> BooleanArray {
    let (words, rows) = (words(strings), strings.len());
    let equal_to = |constant: &String| {
        let wanted = word(constant.as_bytes(), constant.len());
        let alike = BooleanBuffer::collect_bool(rows, |row| words[row] == wanted);
        if constant.len() <= KEPT_BYTES {
            return alike;
        }
        let mut equal = BooleanBufferBuilder::new(rows);
        equal.append_n(rows, false);
        alike.set_indices().for_each(|row| equal.set_bit(row, strings.value(row) == constant));
        equal.finish()
    };
    let found = constants.iter().map(equal_to).reduce(|found, more| &found | &more);
    BooleanArray::new(found.unwrap_or(BooleanBuffer::new_unset(rows)), strings.nulls().cloned())
}

/// Keys of a GROUP BY that are CHAR values, and together fit one word.
pub struct PackedKeys(Vec<Slot>);

struct Slot {
    key: Expression,
    field: Field,
    bits: Bits,
}

/// The part of the packed word that holds one key's own word.
#[derive(Clone, Copy)]
struct Bits {
    shift: usize,
    mask: u64,
}

impl PackedKeys {
    pub fn of(groups: &PhysicalGroupBy, input: &Schema) -> Option<Self> {
        let mut used = 0;
        let slot = |(key, name): &(Expression, String)| {
            let field = key.return_field(input).ok()?;
            let SqlType::Char { length, .. } = SqlType::from_field(&field).ok()? else {
                return None;
            };
            let (start, bytes) = (used, length as usize + 1);
            used += bytes;
            (used <= WORD_BYTES).then(|| Slot {
                key: key.clone(),
                field: Field::clone(&field).with_name(name),
                bits: Bits { shift: 8 * start, mask: u64::MAX >> (8 * (WORD_BYTES - bytes)) },
            })
        };
        let slots: Vec<_> = groups.expr().iter().map(slot).collect::<Option<_>>()?;
        (groups.is_single() && !slots.is_empty()).then_some(Self(slots))
    }

    /// The one key that stands for them all.
    pub fn groups(&self, input: &Schema) -> Result<PhysicalGroupBy> {
        let (keys, places): (_, Vec<_>) = self.0.iter().map(|at| (at.key.clone(), at.bits)).unzip();
        let result = Field::new("packed", DataType::UInt64, false);
        let packed = call(result, keys, input, move |keys| pack(keys, &places))?;
        Ok(PhysicalGroupBy::new_single(vec![(packed, "packed".to_owned())]))
    }

    /// Puts the keys back in the place of the first column of `grouped`.
    pub fn unpacked(&self, grouped: Plan) -> Result<Plan> {
        let schema = grouped.schema();
        let column = |position: usize| {
            let name = schema.field(position).name();
            (Arc::new(Column::new(name, position)) as Expression, name.clone())
        };
        let key = |&Slot { ref field, bits, .. }: &Slot| {
            let key = call(field.clone(), vec![column(0).0], &schema, move |packed| {
                Ok(Arc::new(unpack(packed[0].as_primitive::<UInt64Type>(), bits)))
            })?;
            Ok((key, field.name().clone()))
        };
        let keys = self.0.iter().map(key).collect::<Result<Vec<_>>>()?;
        let items = keys.into_iter().chain((1..schema.fields().len()).map(column));
        Ok(Arc::new(ProjectionExec::try_new(items, grouped)?))
    }
}

fn pack(keys: &[ArrayRef], places: &[Bits]) -> Result<ArrayRef> {
    let mut packed = vec![0; keys[0].len()];
    for (key, bits) in keys.iter().zip(places) {
        let words = words(key.as_string());
        let longest = words.iter().fold(0, |longest, &word| (word as u8).max(longest));
        if u32::from(longest) > bits.mask.count_ones() / 8 {
            return internal_err!("a CHAR value is longer than its type");
        }
        packed.iter_mut().zip(words).for_each(|(packed, word)| *packed |= word << bits.shift);
    }
    Ok(Arc::new(UInt64Array::from(packed)))
}

fn unpack(packed: &UInt64Array, bits: Bits) -> StringArray {
    let text = |packed: &u64| {
        let [length, bytes @ ..] = (packed >> bits.shift & bits.mask).to_le_bytes();
        Some(String::from_utf8_lossy(&bytes[..usize::from(length).checked_sub(1)?]).into_owned())
    };
    packed.values().iter().map(text).collect()
}

fn call(
    result: Field,
    args: Vec<Expression>,
    input: &Schema,
    body: impl Fn(&[ArrayRef]) -> Result<ArrayRef> + Send + Sync + 'static,
) -> Result<Expression> {
    let types = args.iter().map(|arg| arg.data_type(input)).try_collect()?;
    let name = result.name().clone();
    let function = Arc::new(array_function(&name, types, result.data_type().clone(), body));
    Ok(Arc::new(ScalarFunctionExpr::new(&name, function, args, result.into(), Arc::default())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_that_start_alike_are_told_apart() {
        let long = "x".repeat(300);
        let texts =
            ["", "\0", "AIR", "AIR\0", "AIR REG", "AIR REGS", "AIR REGT", &long, &long[1..]];
        let strings: StringArray = texts.map(Some).into_iter().chain([None]).collect();
        for constant in texts {
            let expected: BooleanArray =
                strings.iter().map(|text| Some(text? == constant)).collect();
            assert_eq!(is_among(&strings, &[constant.to_owned()]), expected, "{constant}");
        }
    }

    #[test]
    fn packed_keys_come_back() {
        let keys = [[Some("A"), None, Some("")], [Some("BCDEF"), Some(""), None]];
        let keys = keys.map(StringArray::from_iter);
        let places = [Bits { shift: 0, mask: 0xffff }, Bits { shift: 16, mask: u64::MAX >> 16 }];
        let packed = pack(&keys.clone().map(|key| Arc::new(key) as ArrayRef), &places).unwrap();
        assert_eq!(places.map(|bits| unpack(packed.as_primitive(), bits)), keys);
    }
}

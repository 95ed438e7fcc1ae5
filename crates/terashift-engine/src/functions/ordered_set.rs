//! Aggregates that need their whole group in order: LISTAGG, MEDIAN and the percentiles.

use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, AsArray, new_empty_array};
use datafusion::arrow::compute::{SortColumn, SortOptions, concat, lexsort_to_indices};
use datafusion::arrow::datatypes::{DataType, Field, FieldRef};
use datafusion::common::ScalarValue;
use datafusion::common::utils::SingleRowListArrayBuilder;
use datafusion::logical_expr::function::{AccumulatorArgs, StateFieldsArgs};
use datafusion::logical_expr::utils::AggregateOrderSensitivity;
use datafusion::logical_expr::{Accumulator, AggregateUDFImpl, Signature, Volatility};
use itertools::Itertools;

use super::aggregates::Rows;
use super::signature::TEXT;
use super::strings::{comparison_key, fold_case};
use super::table::{invalid_argument, no_such_function};
use super::{AggregateCall, SortKey};
use crate::error::{EngineError, Result, sqlstate};
use crate::types::decimal::{self, Decimal, Rounding};
use crate::types::{ColumnBuilder, SqlType, Typed, Value};

pub fn aggregate(name: &str, call: AggregateCall, rows: Rows) -> Result<Typed> {
    let is_ordered_type = |ty: SqlType| ty.is_numeric() || ty.is_datetime();
    let (value, keys, summary) = match (name, call.args.as_slice(), call.within_group.as_slice()) {
        ("listagg", [value, delimiter @ ..], keys)
            if TEXT.accepts(value.ty) && delimiter.len() < 2 =>
        {
            let delimiter = match delimiter.first() {
                Some(given) if given.as_literal().is_none() => {
                    return Err(invalid_argument("the LISTAGG delimiter must be a constant"));
                }
                given => given.and_then(Typed::as_text).unwrap_or("").to_owned(),
            };
            (
                TEXT.convert(value.clone())?,
                keys.to_vec(),
                Summary::List { delimiter, distinct: call.distinct },
            )
        }
        _ if call.distinct => {
            return Err(EngineError::syntax(format!("{name} does not take DISTINCT")));
        }
        ("median", [value], []) if is_ordered_type(value.ty) => {
            let key = SortKey { value: value.clone(), ascending: true, nulls_first: false };
            (value.clone(), vec![key], Summary::Interpolated { digits: 5, scale: 1 })
        }
        ("percentile_cont", [fraction], [key]) if is_ordered_type(key.value.ty) => {
            let (digits, scale) = constant_fraction(fraction)?;
            (key.value.clone(), vec![key.clone()], Summary::Interpolated { digits, scale })
        }
        ("percentile_disc", [fraction], [key]) => {
            let (digits, scale) = constant_fraction(fraction)?;
            (key.value.clone().resolved(), vec![key.clone()], Summary::Discrete { digits, scale })
        }
        _ => return Err(no_such_function(name, &call.args)),
    };
    let order =
        keys.iter().map(|key| SortOptions::new(!key.ascending, key.nulls_first)).collect_vec();
    let function = OrderedSet {
        name: format!("{summary:?} [{}]", order.iter().join(", ")),
        signature: Signature::any(1 + keys.len(), Volatility::Immutable),
        input: value.ty,
        order,
        summary,
    };
    let result = function.result();
    let args = std::iter::once(value.expr)
        .chain(keys.into_iter().map(|key| comparison_key(key.value.resolved())));
    Ok(Typed::labelled(rows.apply(Arc::new(function.into()), args.collect()), result))
}

fn constant_fraction(fraction: &Typed) -> Result<(i128, u8)> {
    const PLACES: u8 = 9;
    let text = fraction.clone().coerce(SqlType::TEXT)?;
    let digits = text.as_text().and_then(Decimal::parse).and_then(|number| {
        let scale = u8::try_from(number.scale.max(0)).ok()?.min(PLACES);
        Some((number.rescale(scale, Rounding::HalfAwayFromZero)?, scale))
    });
    let within_range =
        digits.filter(|(digits, scale)| (0..=10_i128.pow((*scale).into())).contains(digits));
    within_range
        .ok_or_else(|| invalid_argument("the percentile must be a constant between 0 and 1"))
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Summary {
    List {
        delimiter: String,
        distinct: bool,
    },
    /// At the fraction with these digits and scale.
    Interpolated {
        digits: i128,
        scale: u8,
    },
    Discrete {
        digits: i128,
        scale: u8,
    },
}

/// Its arguments are the value, then the sort keys.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct OrderedSet {
    name: String,
    signature: Signature,
    input: SqlType,
    order: Vec<SortOptions>,
    summary: Summary,
}

impl OrderedSet {
    fn result(&self) -> SqlType {
        match (&self.summary, self.input.exact_digits()) {
            (Summary::List { .. }, _) => SqlType::TEXT.with_collation(self.input.collation()),
            (Summary::Interpolated { scale: places, .. }, Some((precision, scale))) => {
                let more = (*places).min(SqlType::MAX_PRECISION - precision);
                SqlType::decimal(SqlType::MAX_PRECISION, (scale + more).min(SqlType::MAX_SCALE))
            }
            (Summary::Interpolated { .. }, None) if self.input.is_float() => SqlType::Double,
            _ => self.input,
        }
    }

    /// `values` are in order and hold no NULL.
    fn summarize<'a>(&self, values: &[Value<'a>]) -> Result<Value<'a>> {
        let Some(last) = values.len().checked_sub(1) else { return Ok(Value::Null) };
        match self.summary {
            Summary::List { ref delimiter, distinct } => self.list(values, delimiter, distinct),
            Summary::Discrete { digits, scale } => {
                let rank = Decimal::new(digits * values.len() as i128, scale)
                    .rescale(0, Rounding::Ceiling);
                Ok(values[(rank.unwrap_or(0) as usize).saturating_sub(1)].clone())
            }
            Summary::Interpolated { digits, scale } => {
                let (position, one) = (digits * last as i128, 10_i128.pow(scale.into()));
                let below = (position / one) as usize;
                self.interpolate(
                    &values[below],
                    &values[(below + 1).min(last)],
                    Decimal::new(position % one, scale),
                )
            }
        }
    }

    fn interpolate(&self, low: &Value, high: &Value, weight: Decimal) -> Result<Value<'static>> {
        if let (Value::Float(low), Value::Float(high)) = (low, high) {
            return Ok((low + (high - low) * weight.to_float()).into());
        }
        let result = self.result();
        let (low, scale) = (Decimal::of(low.digits(), self.input), Decimal::of(0, result).scale);
        let digits = || {
            let step = Decimal::new(
                high.digits().checked_sub(low.digits)?.checked_mul(weight.digits)?,
                low.scale + weight.scale,
            );
            low.rescale(scale, Rounding::TowardZero)?
                .checked_add(step.rescale(scale, Rounding::TowardZero)?)
        };
        Value::exact(
            digits().ok_or_else(|| decimal::overflow(result))?,
            if result.is_datetime() { SqlType::BigInt } else { result },
        )
    }

    fn list(&self, values: &[Value], delimiter: &str, distinct: bool) -> Result<Value<'static>> {
        let texts = values.iter().filter_map(|value| {
            if let Value::Text(text) = value { Some(text.as_ref()) } else { None }
        });
        let mut texts = texts.filter(|text: &&str| !text.is_empty()).collect_vec();
        if distinct {
            let key = |text: &str| {
                if self.input.is_case_insensitive() {
                    fold_case(text).into_owned()
                } else {
                    text.to_owned()
                }
            };
            texts = texts.into_iter().unique_by(|text| key(text.trim_end_matches(' '))).collect();
        }
        match texts.join(delimiter) {
            _ if texts.is_empty() => Ok(Value::Null),
            list if list.len() > SqlType::MAX_VARCHAR as usize => Err(EngineError::rejected(
                sqlstate::STRING_TOO_LONG,
                "result size exceeds LISTAGG limit",
            )),
            list => Ok(list.into()),
        }
    }
}

impl AggregateUDFImpl for OrderedSet {
    fn name(&self) -> &str {
        &self.name
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn return_type(&self, _: &[DataType]) -> datafusion::error::Result<DataType> {
        Ok(self.result().arrow_type())
    }

    fn order_sensitivity(&self) -> AggregateOrderSensitivity {
        AggregateOrderSensitivity::Insensitive
    }

    fn state_fields(&self, args: StateFieldsArgs) -> datafusion::error::Result<Vec<FieldRef>> {
        let list = |(index, field): (usize, &FieldRef)| {
            Field::new_list(
                format!("{}[{index}]", args.name),
                Field::new_list_field(field.data_type().clone(), true),
                true,
            )
        };
        Ok(args.input_fields.iter().enumerate().map(list).map(Arc::new).collect())
    }

    fn accumulator(
        &self,
        args: AccumulatorArgs,
    ) -> datafusion::error::Result<Box<dyn Accumulator>> {
        let columns =
            args.expr_fields.iter().map(|field| vec![new_empty_array(field.data_type())]).collect();
        Ok(Box::new(Collected { function: self.clone(), columns, bytes: 0 }))
    }
}

#[derive(Debug)]
struct Collected {
    function: OrderedSet,
    /// The pieces of each argument.
    columns: Vec<Vec<ArrayRef>>,
    bytes: usize,
}

impl Collected {
    fn keep(&mut self, column: usize, piece: ArrayRef) -> datafusion::error::Result<()> {
        self.bytes += piece.to_data().get_slice_memory_size()?;
        self.columns[column].push(piece);
        Ok(())
    }

    fn whole_columns(&self) -> datafusion::error::Result<Vec<ArrayRef>> {
        self.columns
            .iter()
            .map(|pieces| Ok(concat(&pieces.iter().map(AsRef::as_ref).collect_vec())?))
            .collect()
    }
}

impl Accumulator for Collected {
    fn update_batch(&mut self, values: &[ArrayRef]) -> datafusion::error::Result<()> {
        values
            .iter()
            .enumerate()
            .try_for_each(|(column, piece)| self.keep(column, Arc::clone(piece)))
    }

    fn merge_batch(&mut self, states: &[ArrayRef]) -> datafusion::error::Result<()> {
        for (column, lists) in states.iter().enumerate() {
            lists
                .as_list::<i32>()
                .iter()
                .flatten()
                .try_for_each(|piece| self.keep(column, piece))?;
        }
        Ok(())
    }

    fn state(&mut self) -> datafusion::error::Result<Vec<ScalarValue>> {
        Ok(self
            .whole_columns()?
            .into_iter()
            .map(|column| SingleRowListArrayBuilder::new(column).build_list_scalar())
            .collect())
    }

    fn evaluate(&mut self) -> datafusion::error::Result<ScalarValue> {
        let mut columns = self.whole_columns()?;
        let values = columns.remove(0);
        let keys = columns
            .into_iter()
            .zip(&self.function.order)
            .map(|(values, order)| SortColumn { values, options: Some(*order) });
        let rows = match keys.collect_vec().as_slice() {
            [] => (0..values.len()).collect_vec(),
            keys => {
                lexsort_to_indices(keys, None)?.values().iter().map(|row| *row as usize).collect()
            }
        };
        let sorted = rows
            .into_iter()
            .filter(|row| values.is_valid(*row))
            .map(|row| Value::at(&values, row))
            .collect_vec();
        let mut result = ColumnBuilder::new(self.function.result(), 1);
        result.push(self.function.summarize(&sorted)?)?;
        ScalarValue::try_from_array(&result.finish()?, 0)
    }

    fn size(&self) -> usize {
        size_of::<Self>() + self.bytes
    }
}

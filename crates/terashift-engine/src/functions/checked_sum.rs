//! SUM of decimals too wide to leave room for the total: fails on overflow, where DataFusion's wraps around.

use std::sync::{Arc, LazyLock};

use datafusion::arrow::array::{Array, ArrayRef, AsArray, BooleanArray, Decimal128Array};
use datafusion::arrow::datatypes::{DataType, Decimal128Type};
use datafusion::common::ScalarValue;
use datafusion::error::Result;
use datafusion::logical_expr::function::AccumulatorArgs;
use datafusion::logical_expr::utils::AggregateOrderSensitivity;
use datafusion::logical_expr::{
    Accumulator, AggregateUDF, AggregateUDFImpl, EmitTo, GroupsAccumulator, Signature, Volatility,
};

use crate::types::{SqlType, decimal};

pub fn udaf() -> Arc<AggregateUDF> {
    static UDAF: LazyLock<Arc<AggregateUDF>> =
        LazyLock::new(|| Arc::new(CheckedSum(Signature::any(1, Volatility::Immutable)).into()));
    Arc::clone(&UDAF)
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct CheckedSum(Signature);

impl AggregateUDFImpl for CheckedSum {
    fn name(&self) -> &str {
        "checked_sum"
    }

    fn signature(&self) -> &Signature {
        &self.0
    }

    fn return_type(&self, args: &[DataType]) -> Result<DataType> {
        let scale = if let [DataType::Decimal128(_, scale)] = args { *scale } else { 0 };
        Ok(DataType::Decimal128(SqlType::MAX_PRECISION, scale))
    }

    fn order_sensitivity(&self) -> AggregateOrderSensitivity {
        AggregateOrderSensitivity::Insensitive
    }

    fn accumulator(&self, args: AccumulatorArgs) -> Result<Box<dyn Accumulator>> {
        Ok(Box::new(Totals::new(&args, 1)))
    }

    fn groups_accumulator_supported(&self, _: AccumulatorArgs) -> bool {
        true
    }

    fn create_groups_accumulator(
        &self,
        args: AccumulatorArgs,
    ) -> Result<Box<dyn GroupsAccumulator>> {
        Ok(Box::new(Totals::new(&args, 0)))
    }
}

#[derive(Debug)]
struct Totals {
    data_type: DataType,
    totals: Vec<i128>,
    has_value: Vec<bool>,
}

impl Totals {
    fn new(args: &AccumulatorArgs, groups: usize) -> Self {
        Self {
            data_type: args.return_type().clone(),
            totals: vec![0; groups],
            has_value: vec![false; groups],
        }
    }

    fn add(&mut self, values: &ArrayRef, groups: impl Iterator<Item = usize>) -> Result<()> {
        let values = values.as_primitive::<Decimal128Type>();
        let largest = decimal::largest(SqlType::MAX_PRECISION);
        let (totals, has_value) = (&mut self.totals[..], &mut self.has_value[..]);
        // A sum of two such numbers that wraps around is still out of range.
        let add = |overflowed: bool, (value, group): (i128, usize)| {
            let total = totals[group].wrapping_add(value);
            (totals[group], has_value[group]) = (total, true);
            overflowed | (total.wrapping_add_unsigned(largest).cast_unsigned() > 2 * largest)
        };
        let overflowed = match values.null_count() {
            0 => values.values().iter().copied().zip(groups).fold(false, add),
            _ => values
                .iter()
                .zip(groups)
                .filter_map(|(value, group)| Some((value?, group)))
                .fold(false, add),
        };
        if overflowed {
            Err(decimal::overflow(SqlType::from_arrow(&self.data_type)?).into())
        } else {
            Ok(())
        }
    }

    fn column(&self, totals: Vec<i128>, has_value: Vec<bool>) -> ArrayRef {
        Arc::new(
            Decimal128Array::new(totals.into(), Some(has_value.into()))
                .with_data_type(self.data_type.clone()),
        )
    }
}

/// Redshift has no FILTER clause, so there is never a filter to apply.
impl GroupsAccumulator for Totals {
    fn update_batch(
        &mut self,
        values: &[ArrayRef],
        groups: &[usize],
        _: Option<&BooleanArray>,
        count: usize,
    ) -> Result<()> {
        GroupsAccumulator::merge_batch(self, values, groups, count)
    }

    fn merge_batch(&mut self, values: &[ArrayRef], groups: &[usize], count: usize) -> Result<()> {
        self.totals.resize(count, 0);
        self.has_value.resize(count, false);
        self.add(&values[0], groups.iter().copied())
    }

    fn evaluate(&mut self, emit_to: EmitTo) -> Result<ArrayRef> {
        let (totals, has_value) =
            (emit_to.take_needed(&mut self.totals), emit_to.take_needed(&mut self.has_value));
        Ok(self.column(totals, has_value))
    }

    fn state(&mut self, emit_to: EmitTo) -> Result<Vec<ArrayRef>> {
        Ok(vec![GroupsAccumulator::evaluate(self, emit_to)?])
    }

    fn convert_to_state(
        &self,
        values: &[ArrayRef],
        _: Option<&BooleanArray>,
    ) -> Result<Vec<ArrayRef>> {
        Ok(vec![Arc::new(
            values[0]
                .as_primitive::<Decimal128Type>()
                .clone()
                .with_data_type(self.data_type.clone()),
        )])
    }

    fn size(&self) -> usize {
        self.totals.capacity() * size_of::<i128>() + self.has_value.capacity()
    }
}

impl Accumulator for Totals {
    fn update_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        self.add(&values[0], std::iter::repeat(0))
    }

    fn merge_batch(&mut self, states: &[ArrayRef]) -> Result<()> {
        Accumulator::update_batch(self, states)
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        ScalarValue::try_from_array(&self.column(self.totals.clone(), self.has_value.clone()), 0)
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        Ok(vec![Accumulator::evaluate(self)?])
    }

    fn size(&self) -> usize {
        GroupsAccumulator::size(self)
    }
}

//! LAG and LEAD. DataFusion's take only a constant offset.

use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, AsArray, UInt64Array};
use datafusion::arrow::compute::take;
use datafusion::arrow::datatypes::{FieldRef, Int64Type};
use datafusion::error::Result;
use datafusion::logical_expr::function::{PartitionEvaluatorArgs, WindowUDFFieldArgs};
use datafusion::logical_expr::{
    PartitionEvaluator, Signature, Volatility, WindowUDF, WindowUDFImpl,
};

use super::table::invalid_argument;

/// Takes a value and a BIGINT offset.
pub fn udwf(looks_ahead: bool) -> Arc<WindowUDF> {
    Arc::new(Shift { looks_ahead, signature: Signature::any(2, Volatility::Immutable) }.into())
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Shift {
    looks_ahead: bool,
    signature: Signature,
}

impl WindowUDFImpl for Shift {
    fn name(&self) -> &str {
        if self.looks_ahead { "lead" } else { "lag" }
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn field(&self, args: WindowUDFFieldArgs) -> Result<FieldRef> {
        Ok(Arc::new(
            args.input_fields()[0].as_ref().clone().with_name(args.name()).with_nullable(true),
        ))
    }

    fn partition_evaluator(
        &self,
        args: PartitionEvaluatorArgs,
    ) -> Result<Box<dyn PartitionEvaluator>> {
        Ok(Box::new(Evaluator {
            looks_ahead: self.looks_ahead,
            ignores_nulls: args.ignore_nulls(),
        }))
    }
}

#[derive(Debug)]
struct Evaluator {
    looks_ahead: bool,
    ignores_nulls: bool,
}

impl PartitionEvaluator for Evaluator {
    fn evaluate_all(&mut self, args: &[ArrayRef], rows: usize) -> Result<ArrayRef> {
        let (values, offsets) = (&args[0], args[1].as_primitive::<Int64Type>());
        if offsets.iter().flatten().any(i64::is_negative) {
            return Err(invalid_argument("the offset of LAG or LEAD cannot be negative").into());
        }
        let counted: Vec<usize> =
            (0..rows).filter(|row| !self.ignores_nulls || values.is_valid(*row)).collect();
        let source = |(row, offset): (usize, Option<i64>)| {
            let place = match usize::try_from(offset?).ok()? {
                0 => return Some(row as u64),
                offset if self.looks_ahead => {
                    counted.partition_point(|other| *other <= row).checked_add(offset - 1)
                }
                offset => counted.partition_point(|other| *other < row).checked_sub(offset),
            };
            counted.get(place?).map(|row| *row as u64)
        };
        Ok(take(values, &offsets.iter().enumerate().map(source).collect::<UInt64Array>(), None)?)
    }
}

//! The one DataFusion scalar function, behind every cast, operator and built-in function.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, Datum};
use datafusion::arrow::compute::cast;
use datafusion::arrow::datatypes::{DataType, FieldRef};
use datafusion::common::ScalarValue;
use datafusion::logical_expr::{
    ColumnarValue, ReturnFieldArgs, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature,
    Volatility,
};

use super::{ColumnBuilder, Interval, SqlType, Typed, Value};
use crate::error::Result;

/// One argument over a batch.
pub struct Argument {
    pub values: ArrayRef,
    pub ty: SqlType,
    /// Then `values` holds one value, which stands for every row.
    pub is_constant: bool,
}

impl Argument {
    pub fn column(values: ArrayRef, ty: SqlType) -> Result<Self> {
        let expected = ty.arrow_type();
        let values =
            if *values.data_type() == expected { values } else { cast(&values, &expected)? };
        Ok(Self { values, ty, is_constant: false })
    }

    fn constant(value: &ScalarValue, ty: SqlType) -> Result<Self> {
        Ok(Self { is_constant: true, ..Self::column(value.to_array()?, ty)? })
    }

    /// One value for each of `rows`.
    pub fn repeated(&self, rows: usize) -> Result<ArrayRef> {
        if self.is_constant {
            Ok(ScalarValue::try_from_array(&self.values, 0)?.to_array_of_size(rows)?)
        } else {
            Ok(self.values.clone())
        }
    }

    pub fn index(&self, row: usize) -> usize {
        if self.is_constant { 0 } else { row }
    }

    pub fn is_null(&self, row: usize) -> bool {
        self.ty == SqlType::Null || self.values.is_null(self.index(row))
    }
}

impl Datum for Argument {
    fn get(&self) -> (&dyn Array, bool) {
        (&self.values, self.is_constant)
    }
}

pub struct Batch<'a> {
    pub args: &'a [Argument],
    pub rows: usize,
    pub result: SqlType,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Nulls {
    /// Any NULL argument makes the result NULL.
    Propagate,
    Visit,
}

impl Batch<'_> {
    pub fn map(
        &self,
        nulls: Nulls,
        body: &dyn for<'a> Fn(&Row<'a>) -> Result<Value<'a>>,
    ) -> Result<ArrayRef> {
        let mut column = ColumnBuilder::new(self.result, self.rows);
        let skips_nulls = nulls == Nulls::Propagate
            && self.args.iter().any(|arg| arg.values.logical_null_count() > 0);
        for index in 0..self.rows {
            let is_null = skips_nulls && self.args.iter().any(|arg| arg.is_null(index));
            column.push(if is_null {
                Value::Null
            } else {
                body(&Row { args: self.args, index, result: self.result })?
            })?;
        }
        column.finish()
    }
}

/// The arguments at one position of a batch. The typed readers rely on the conversions made at binding.
pub struct Row<'a> {
    args: &'a [Argument],
    index: usize,
    pub result: SqlType,
}

impl<'a> Row<'a> {
    pub fn arity(&self) -> usize {
        self.args.len()
    }

    /// NULL for an argument that was left out.
    pub fn value(&self, arg: usize) -> Value<'a> {
        self.args
            .get(arg)
            .map_or(Value::Null, |arg| Value::at(arg.values.as_ref(), arg.index(self.index)))
    }

    pub fn ty(&self, arg: usize) -> SqlType {
        self.args.get(arg).map_or(SqlType::Null, |arg| arg.ty)
    }

    pub fn text(&self, arg: usize) -> &'a str {
        self.text_or(arg, "")
    }

    pub fn text_or(&self, arg: usize, default: &'a str) -> &'a str {
        if let Value::Text(Cow::Borrowed(text)) = self.value(arg) { text } else { default }
    }

    pub fn bytes(&self, arg: usize) -> &'a [u8] {
        if let Value::Bytes(Cow::Borrowed(bytes)) = self.value(arg) {
            bytes
        } else {
            self.text(arg).as_bytes()
        }
    }

    pub fn int(&self, arg: usize) -> i64 {
        self.int_or(arg, 0)
    }

    pub fn int_or(&self, arg: usize, default: i64) -> i64 {
        if let Value::Integer(value) = self.value(arg) { value } else { default }
    }

    pub fn float(&self, arg: usize) -> f64 {
        if let Value::Float(value) = self.value(arg) { value } else { 0.0 }
    }

    pub fn interval(&self, arg: usize) -> Interval {
        if let Value::Interval(value) = self.value(arg) { value } else { Interval::default() }
    }

    pub fn is_true(&self, arg: usize) -> bool {
        self.value(arg) == Value::Boolean(true)
    }

    pub fn ignores_case(&self) -> bool {
        self.args.iter().any(|arg| arg.ty.is_case_insensitive())
    }
}

type Body = Box<dyn Fn(&Batch) -> Result<ArrayRef> + Send + Sync>;

/// A kernel over whole columns. `name` must tell apart bodies that differ for the same types.
pub fn columns(
    name: impl Into<String>,
    args: Vec<Typed>,
    result: SqlType,
    body: impl Fn(&Batch) -> Result<ArrayRef> + Send + Sync + 'static,
) -> Typed {
    Kernel::new(name.into(), &args, result, Volatility::Immutable, Box::new(body)).call(args)
}

/// A kernel that maps each position of a batch, and NULL to NULL.
pub fn values(
    name: impl Into<String>,
    args: Vec<Typed>,
    result: SqlType,
    body: impl for<'a> Fn(&Row<'a>) -> Result<Value<'a>> + Send + Sync + 'static,
) -> Typed {
    columns(name, args, result, move |batch| batch.map(Nulls::Propagate, &body))
}

/// A kernel without arguments that gives a new value for each row.
pub fn volatile(name: &str, result: SqlType, body: fn() -> Value<'static>) -> Typed {
    let body: Body = Box::new(move |batch| batch.map(Nulls::Visit, &|_| Ok(body())));
    Kernel::new(name.to_owned(), &[], result, Volatility::Volatile, body).call(Vec::new())
}

struct Kernel {
    name: String,
    inputs: Vec<SqlType>,
    result: SqlType,
    signature: Signature,
    body: Body,
}

impl Kernel {
    fn new(
        name: String,
        args: &[Typed],
        result: SqlType,
        volatility: Volatility,
        body: Body,
    ) -> Self {
        let signature = if args.is_empty() {
            Signature::nullary(volatility)
        } else {
            Signature::any(args.len(), volatility)
        };
        Self { name, inputs: args.iter().map(|arg| arg.ty).collect(), result, signature, body }
    }

    /// Constants are folded at once, as Redshift's leader node folds them. One that fails waits for run time, since
    /// its branch may never be taken.
    fn call(self, args: Vec<Typed>) -> Typed {
        let result = self.result;
        match self.fold(&args) {
            Some(value) => Typed::literal(value, result),
            None => Typed::new(
                ScalarUDF::from(self).call(args.into_iter().map(|arg| arg.expr).collect()),
                result,
            ),
        }
    }

    fn fold(&self, args: &[Typed]) -> Option<ScalarValue> {
        if self.signature.volatility == Volatility::Volatile {
            return None;
        }
        let constants = args.iter().map(|arg| Argument::constant(arg.as_literal()?, arg.ty).ok());
        self.run_once(&constants.collect::<Option<Vec<_>>>()?).ok()
    }

    fn run_once(&self, args: &[Argument]) -> Result<ScalarValue> {
        Ok(ScalarValue::try_from_array(
            &(self.body)(&Batch { args, rows: 1, result: self.result })?,
            0,
        )?)
    }

    fn identity(&self) -> (&str, &[SqlType], SqlType) {
        (&self.name, &self.inputs, self.result)
    }
}

impl ScalarUDFImpl for Kernel {
    fn name(&self) -> &str {
        &self.name
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn return_type(&self, _: &[DataType]) -> datafusion::error::Result<DataType> {
        Ok(self.result.arrow_type())
    }

    fn return_field_from_args(&self, _: ReturnFieldArgs) -> datafusion::error::Result<FieldRef> {
        Ok(Arc::new(self.result.to_field(&self.name, true)))
    }

    fn invoke_with_args(
        &self,
        call: ScalarFunctionArgs,
    ) -> datafusion::error::Result<ColumnarValue> {
        if call.number_rows == 0 {
            return Ok(ColumnarValue::Array(ColumnBuilder::new(self.result, 0).finish()?));
        }
        let args = call.args.into_iter().zip(&self.inputs).map(|(arg, ty)| match arg {
            ColumnarValue::Array(values) => Argument::column(values, *ty),
            ColumnarValue::Scalar(value) => Argument::constant(&value, *ty),
        });
        let args = args.collect::<Result<Vec<_>>>()?;
        Ok(if !args.is_empty() && args.iter().all(|arg| arg.is_constant) {
            ColumnarValue::Scalar(self.run_once(&args)?)
        } else {
            ColumnarValue::Array((self.body)(&Batch {
                args: &args,
                rows: call.number_rows,
                result: self.result,
            })?)
        })
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.identity().fmt(f)
    }
}

impl PartialEq for Kernel {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Kernel {}

impl Hash for Kernel {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

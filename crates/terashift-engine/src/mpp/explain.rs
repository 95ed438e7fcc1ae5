//! A plan as Redshift's EXPLAIN shows it.

use datafusion::common::ScalarValue;
use datafusion::physical_expr::ScalarFunctionExpr;
use datafusion::physical_expr::expressions::{BinaryExpr, CastExpr, Column, Literal};
use itertools::Itertools;

use super::Expression;
use crate::storage::is_comparison_key;
use crate::types::{SqlType, render};

#[derive(Debug, Default)]
pub struct Step {
    pub operation: String,
    /// Such as `Filter` or `Sort Key`, with their expressions.
    pub details: Vec<(&'static str, Vec<Expression>)>,
    pub rows: f64,
    pub width: f64,
    pub inputs: Vec<Step>,
}

impl Step {
    pub fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        self.write(None, &mut lines);
        lines
    }

    /// `arrow` is how far in the arrow of a step below the first stands.
    fn write(&self, arrow: Option<usize>, lines: &mut Vec<String>) {
        let lead = arrow.map_or_else(String::new, |indent| format!("{:indent$}->  ", ""));
        let indent = lead.len() + 2;
        lines.push(format!(
            "{lead}XN {}  (rows={:.0} width={:.0})",
            self.operation, self.rows, self.width
        ));
        for (label, exprs) in self.details.iter().filter(|(_, exprs)| !exprs.is_empty()) {
            lines.push(format!("{:indent$}{label}: {}", "", exprs.iter().map(text).join(", ")));
        }
        self.inputs.iter().for_each(|input| input.write(Some(indent), lines));
    }
}

/// Leaves out the casts and comparison keys that the binder added.
fn text(expr: &Expression) -> String {
    let call = expr.downcast_ref::<ScalarFunctionExpr>();
    let operands = expr.children().into_iter().map(text).join(", ");
    if let Some(column) = expr.downcast_ref::<Column>() {
        // The binder numbers the names that it makes.
        column.name().rsplit_once("_N").map_or(column.name(), |(stem, _)| stem).to_owned()
    } else if let Some(literal) = expr.downcast_ref::<Literal>() {
        match literal.value().data_type().is_numeric() || literal.value().is_null() {
            true => literal.to_string(),
            false => format!("'{}'", shown(literal.value()).unwrap_or_else(|| literal.to_string())),
        }
    } else if let Some(binary) = expr.downcast_ref::<BinaryExpr>() {
        format!("({} {} {})", text(binary.left()), binary.op(), text(binary.right()))
    } else if expr.is::<CastExpr>()
        || call.is_some_and(|call| is_comparison_key(call.name()).is_some())
    {
        operands
    } else if let Some(call) = call {
        format!("{}({operands})", call.name())
    } else {
        datafusion::physical_expr_common::physical_expr::fmt_sql(expr.as_ref()).to_string()
    }
}

fn shown(value: &ScalarValue) -> Option<String> {
    render(&value.to_array().ok()?, SqlType::from_arrow(&value.data_type()).ok()?).ok()?.pop()?
}

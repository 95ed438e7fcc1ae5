//! FROM items that range over the elements of a SUPER array, or the attributes of a SUPER object.

use std::sync::Arc;

use datafusion::arrow::array::{AsArray, ListBuilder, StringBuilder};
use datafusion::arrow::datatypes::DataType;
use datafusion::common::UnnestOptions;
use datafusion::logical_expr::{ColumnarValue, Expr, LogicalPlanBuilder, Volatility, create_udf};
use datafusion::sql::sqlparser::ast::{self, Ident, TableFactor};
use serde_json::Value as Json;

use super::binder::Binder;
use super::names::{Frame, Input, Named};
use super::rows::extend;
use crate::error::{Result, reject};
use crate::syntax;
use crate::types::{CastMode, SqlType, Typed, cast, parse_json};

pub struct Iteration<'a> {
    source: ast::Expr,
    is_unpivot: bool,
    value: Option<&'a Ident>,
    key: Option<&'a Ident>,
}

impl<'a> Iteration<'a> {
    /// What a FROM item iterates over, if it reads a value of the items before it.
    pub fn of(factor: &'a TableFactor, earlier: &Input) -> Option<Self> {
        match factor {
            TableFactor::UnpivotExpr { expression, value_alias, attribute_alias } => Some(Self {
                source: expression.clone(),
                is_unpivot: true,
                value: Some(value_alias),
                key: attribute_alias.as_ref(),
            }),
            TableFactor::Table { name, alias, args: None, json_path: None, .. } => {
                let path: Vec<Ident> =
                    name.0.iter().filter_map(|part| part.as_ident().cloned()).collect();
                let parts: Vec<&str> = path.iter().map(|part| part.value.as_str()).collect();
                let (column, _) = earlier.column(&parts).ok()??;
                (parts.len() > 1 && column.value.ty == SqlType::Super).then(|| Self {
                    source: ast::Expr::CompoundIdentifier(path),
                    is_unpivot: false,
                    value: alias.as_ref().map(|alias| &alias.name),
                    key: alias.as_ref().and_then(|alias| alias.at.as_ref()),
                })
            }
            _ => None,
        }
    }
}

impl Binder<'_> {
    /// Repeats each row for each member of its value. A row without members stays only if `keeps_empty`.
    pub fn unnest(
        &mut self,
        input: Input,
        iteration: &Iteration,
        keeps_empty: bool,
    ) -> Result<Input> {
        let frame = Frame { input, ..Frame::default() };
        let (source, Frame { mut input, .. }) =
            self.in_frame(frame, |binder| binder.expr(&iteration.source))?;
        if source.ty != SqlType::Super {
            reject!(DATATYPE_MISMATCH, "only a SUPER value can be iterated over");
        }
        let lists =
            [false, true].map(|keys| members(source.expr.clone(), iteration.is_unpivot, keys));
        let (plan, added) = extend(input.plan, lists, &self.fresh)?;
        let columns = added.iter().filter_map(Expr::try_as_col).cloned().collect();
        let options = UnnestOptions::new().with_preserve_nulls(keeps_empty);
        input.plan = LogicalPlanBuilder::from(plan)
            .unnest_columns_with_options(columns, options)?
            .build()?;
        let key = Typed::new(added[1].clone(), SqlType::TEXT);
        let key = if iteration.is_unpivot {
            key
        } else {
            cast(key, SqlType::BigInt, CastMode::Explicit)?
        };
        for (name, value) in
            [(iteration.value, Typed::new(added[0].clone(), SqlType::Super)), (iteration.key, key)]
        {
            input
                .columns
                .extend(name.map(syntax::name).transpose()?.map(|name| Named::new(name, value)));
        }
        Ok(input)
    }
}

/// A list of the keys or of the values in each SUPER value, and NULL where there are none.
fn members(source: Expr, of_object: bool, keys: bool) -> Expr {
    let list = move |args: &[ColumnarValue]| {
        let mut lists = ListBuilder::new(StringBuilder::new());
        for text in ColumnarValue::values_to_arrays(args)?[0].as_string::<i32>() {
            let pairs: Vec<(String, Json)> = match text.map(parse_json).transpose()? {
                Some(Json::Object(attributes)) if of_object => attributes.into_iter().collect(),
                Some(Json::Array(items)) if !of_object => {
                    (0..).map(|index: u64| index.to_string()).zip(items).collect()
                }
                _ => Vec::new(),
            };
            let is_valid = !pairs.is_empty();
            let member = |(key, value): (String, Json)| {
                if keys { Some(key) } else { (!value.is_null()).then(|| value.to_string()) }
            };
            lists.values().extend(pairs.into_iter().map(member));
            lists.append(is_valid);
        }
        Ok(ColumnarValue::Array(Arc::new(lists.finish())))
    };
    let (name, result) =
        (format!("members {of_object} {keys}"), DataType::new_list(DataType::Utf8, true));
    create_udf(&name, vec![DataType::Utf8], result, Volatility::Immutable, Arc::new(list))
        .call(vec![source])
}

//! Calls of SQL functions, which are inlined.

use std::sync::Arc;

use itertools::Itertools;

use super::binder::{Binder, Lexical};
use super::names::check_size;
use crate::catalog::SqlFunction;
use crate::error::{EngineError, Result, sqlstate};
use crate::types::{CastMode, SqlType, Typed, cast};

impl Binder<'_> {
    /// Calls the overload that needs the least conversion, and of equals the first on the search path.
    pub fn call_routine(
        &mut self,
        overloads: &[Arc<SqlFunction>],
        args: Vec<Typed>,
    ) -> Result<Typed> {
        let costed = overloads
            .iter()
            .filter(|function| function.parameters.len() == args.len())
            .filter_map(|function| {
                let costs = args
                    .iter()
                    .zip(&function.parameters)
                    .map(|(arg, &parameter)| cost(arg.ty, parameter));
                Some((costs.sum::<Option<u32>>()?, function))
            });
        let Some((_, function)) = costed.min_by_key(|&(cost, _)| cost) else {
            let name = overloads.first().map_or("", |function| &function.name.name);
            let message = format!(
                "function {name}({}) does not exist",
                args.iter().map(|arg| arg.ty).join(", ")
            );
            return Err(EngineError::rejected(sqlstate::UNDEFINED_FUNCTION, message));
        };
        let args = args
            .into_iter()
            .zip(&function.parameters)
            .map(|(arg, &parameter)| passed(arg, parameter));
        self.inline(function, args.collect::<Result<_>>()?)
    }

    pub fn inline(&mut self, function: &SqlFunction, arguments: Vec<Typed>) -> Result<Typed> {
        let scope = self.lexical.scope.clone();
        let lexical = Lexical { arguments: Some(arguments), ..Lexical::new(scope) };
        let value = self.in_definition(lexical, |binder| {
            Ok(binder.in_frame(Default::default(), |binder| binder.expr(&function.body))?.0)
        })?;
        if cost(value.ty, function.returns).is_none()
            && !(value.ty.is_numeric() && function.returns.is_numeric())
        {
            let message =
                format!("return type mismatch in function declared to return {}", function.returns);
            return Err(EngineError::rejected(sqlstate::INVALID_FUNCTION_DEFINITION, message));
        }
        check_size(passed(value, function.returns)?)
    }
}

/// Lengths in a function's signature are not enforced, and a string keeps its collation.
fn passed(value: Typed, declared: SqlType) -> Result<Typed> {
    match declared {
        SqlType::Varchar { .. } if matches!(value.ty, SqlType::Varchar { .. }) => Ok(value),
        SqlType::Varchar { .. } => value.coerce(SqlType::TEXT),
        _ => cast(value, declared, CastMode::Assignment),
    }
}

/// How far an implicit conversion goes, if there is one.
fn cost(from: SqlType, to: SqlType) -> Option<u32> {
    let rank = |ty: SqlType| match ty {
        SqlType::SmallInt | SqlType::Char { .. } | SqlType::Date | SqlType::Time => 0,
        SqlType::Integer | SqlType::Varchar { .. } | SqlType::Timestamp | SqlType::TimeTz => 1,
        SqlType::BigInt | SqlType::TimestampTz => 2,
        SqlType::Decimal { .. } => 3,
        SqlType::Real => 4,
        _ => 5_u32,
    };
    match (from, to) {
        (SqlType::Unknown | SqlType::Null, _) => Some(u32::from(!to.is_string())),
        (SqlType::Super, _) | (_, SqlType::Super) if from != to => Some(20),
        _ if from.is_string() && to.is_string() => Some(rank(to).abs_diff(rank(from))),
        _ if from.common(to).is_ok() => rank(to).checked_sub(rank(from)),
        _ if to.is_string() && (from.is_numeric() || from.is_datetime() || from.is_time()) => {
            Some(10)
        }
        _ => None,
    }
}

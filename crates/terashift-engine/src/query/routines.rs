//! Calls of SQL functions, which are inlined.

use std::sync::Arc;

use itertools::Itertools;

use super::binder::{Binder, Lexical};
use super::names::check_size;
use crate::catalog::SqlFunction;
use crate::error::{Result, reject};
use crate::types::{CastMode, SqlType, Typed, cast};

impl Binder<'_> {
    /// Calls the overload that needs the least conversion, and of equals the first on the search path.
    pub fn call_routine(
        &mut self,
        overloads: &[Arc<SqlFunction>],
        args: Vec<Typed>,
    ) -> Result<Typed> {
        let types = args.iter().map(|arg| arg.ty).collect_vec();
        let Some(function) =
            SqlType::best_overload(overloads, &types, |function| function.parameters.clone())
        else {
            let name = overloads.first().map_or("", |function| &function.name.name);
            reject!(
                UNDEFINED_FUNCTION,
                "function {name}({}) does not exist",
                types.iter().join(", ")
            );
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
        if value.ty.conversion_cost(function.returns).is_none()
            && !(value.ty.is_numeric() && function.returns.is_numeric())
        {
            reject!(
                INVALID_FUNCTION_DEFINITION,
                "return type mismatch in function declared to return {}",
                function.returns
            );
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

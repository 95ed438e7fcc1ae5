//! Function calls: which function a name means, and the scalar ones.

use datafusion::common::JoinType;
use datafusion::sql::sqlparser::ast::{
    self, AccessExpr, Function, FunctionArg, FunctionArgExpr, FunctionArguments, Subscript,
};

use super::binder::{Binder, foreign, refuse_if};
use super::joins::join;
use crate::error::{EngineError, ErrorKind, Result, reject};
use crate::functions::{self, FunctionKind};
use crate::syntax::APPROXIMATE;
use crate::types::{SqlType, Typed};

/// Functions whose first argument may be a bare date part.
const TAKE_A_DATE_PART: [&str; 7] =
    ["datepart", "dateadd", "date_add", "datediff", "date_diff", "date_part", "pgdate_part"];

impl Binder<'_> {
    pub fn function(&mut self, call: &Function) -> Result<Typed> {
        refuse_if(call.filter.is_some(), "FILTER clause")?;
        refuse_if(call.uses_odbc_syntax, "ODBC escapes")?;
        let path: Vec<&str> =
            call.name.0.iter().filter_map(|part| Some(part.as_ident()?.value.as_str())).collect();
        let (name, kind) = match path.as_slice() {
            ["generate_series"] if let FunctionArguments::List(list) = &call.args => {
                return self.series(&call.name, &list.args);
            }
            [name @ ("grouping" | "grouping_id")] => (*name, Some(FunctionKind::Aggregate)),
            [name] | ["pg_catalog" | APPROXIMATE, name] => (*name, functions::lookup(name)),
            _ => ("", None),
        };
        match kind {
            Some(FunctionKind::Aggregate | FunctionKind::Window) if call.over.is_some() => {
                self.window(name, call)
            }
            Some(FunctionKind::Aggregate) => self.aggregate(name, call),
            Some(FunctionKind::Window) => {
                reject!(WINDOWING_ERROR, "window function {name} requires an OVER clause")
            }
            Some(FunctionKind::Unsupported) => {
                Err(EngineError::not_modelled(format!("the function {name}")))
            }
            Some(FunctionKind::Scalar | FunctionKind::LeaderOnly) => {
                let args = self.scalar_arguments(call, TAKE_A_DATE_PART.contains(&name))?;
                self.scalar(name, args)
            }
            None => {
                let path: Vec<String> = path.into_iter().map(str::to_owned).collect();
                let overloads = self.lexical.scope.functions(&path)?;
                if overloads.is_empty() {
                    reject!(UNDEFINED_FUNCTION, "function {} does not exist", call.name);
                }
                let args = self.scalar_arguments(call, false)?;
                self.call_routine(&overloads, args)
            }
        }
    }

    /// GENERATE_SERIES in a select list, which repeats the rows of its block.
    fn series(&mut self, name: &ast::ObjectName, args: &[FunctionArg]) -> Result<Typed> {
        let rows = self.table_function(name, args, None)?;
        let input = &mut self.frame().input;
        if input.ranges.is_empty() && !input.plan.schema().fields().is_empty() {
            return Err(EngineError::not_modelled("more than one series in a select list"));
        }
        let value = rows.named().swap_remove(0).value;
        input.plan = join(std::mem::take(&mut input.plan), rows.plan, JoinType::Inner, Vec::new())?;
        Ok(value)
    }

    /// `current_schemas(…)[n]`, by which drivers find their own schemas. The engine has no other use for its array.
    pub fn searched_schema(&mut self, call: &Function, steps: &[AccessExpr]) -> Option<Typed> {
        let [AccessExpr::Subscript(Subscript::Index { index })] = steps else { return None };
        let position = index.to_string().parse::<usize>().ok()?.checked_sub(1)?;
        let implicit = match call.to_string().trim_start_matches("pg_catalog.") {
            "current_schemas(true)" => self.lexical.scope.implicitly_searched(),
            "current_schemas(false)" => Vec::new(),
            _ => return None,
        };
        let schema = implicit.into_iter().chain(self.lexical.scope.searched()).nth(position);
        self.placement.leader_function = Some("current_schemas".to_owned());
        Some(Typed::literal(schema.into(), SqlType::varchar(128)))
    }

    pub fn scalar_of(&mut self, name: &str, args: &[&ast::Expr]) -> Result<Typed> {
        let args = self.exprs(args.iter().copied())?;
        self.scalar(name, args)
    }

    pub fn scalar(&mut self, name: &str, args: Vec<Typed>) -> Result<Typed> {
        if functions::lookup(name) == Some(FunctionKind::LeaderOnly) {
            self.placement.leader_function = Some(name.to_owned());
        }
        let value =
            functions::scalar(name, args, self.context.environment).or_else(|error| match error
                .kind
            {
                ErrorKind::Unsupported => self.placement.check().and(Err(error)),
                _ => Err(error),
            })?;
        self.placement.ignores_case |= name == "collate" && value.ty.is_case_insensitive();
        Ok(value)
    }

    fn scalar_arguments(&mut self, call: &Function, takes_date_part: bool) -> Result<Vec<Typed>> {
        let (args, is_plain) = match &call.args {
            FunctionArguments::None => (&[][..], true),
            FunctionArguments::List(list) => {
                (&list.args[..], list.duplicate_treatment.is_none() && list.clauses.is_empty())
            }
            FunctionArguments::Subquery(_) => return Err(foreign("bare query as an argument")),
        };
        if !is_plain
            || call.over.is_some()
            || call.null_treatment.is_some()
            || !call.within_group.is_empty()
        {
            reject!(WRONG_OBJECT_TYPE, "{} is not an aggregate or window function", call.name);
        }
        let bind = |(position, arg)| match argument(arg)? {
            ast::Expr::Identifier(part) if position == 0 && takes_date_part => {
                Ok(Typed::quoted(&part.value))
            }
            expr => self.expr(expr),
        };
        args.iter().enumerate().map(bind).collect()
    }
}

pub fn argument(arg: &FunctionArg) -> Result<&ast::Expr> {
    match arg {
        FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => Ok(expr),
        FunctionArg::Unnamed(FunctionArgExpr::QualifiedWildcard(_)) => {
            Err(EngineError::not_modelled("a whole row as an argument"))
        }
        _ => Err(foreign(format_args!("argument such as {arg}"))),
    }
}

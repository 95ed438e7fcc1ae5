//! The definitions of SQL functions.

use std::sync::Arc;

use datafusion::sql::sqlparser::ast::Expr;
use itertools::Itertools;

use super::Statement;
use super::routines::{Clauses, input_types, parameter};
use crate::catalog::{Entry, Key, Parameter, ParameterMode, ParameterType, SqlFunction};
use crate::error::{EngineError, Result, reject};
use crate::syntax::{self, Tokens};
use crate::types::SqlType;
use crate::{Outcome, query};

impl Statement<'_> {
    pub fn create_function(&mut self, may_replace: bool) -> Result<Outcome> {
        let name = self.new_routine_name(Key::Functions)?;
        let declared = self.tokens.arguments(parameter)?;
        self.tokens.expect("returns")?;
        let returns = self.tokens.data_type()?;
        let Clauses { body, language, words } =
            self.clauses(&["volatile", "stable", "immutable"])?;
        if language.as_deref() != Some("sql") {
            reject!(FEATURE_NOT_SUPPORTED, "a function must be written in LANGUAGE sql");
        } else if words.len() != 1 {
            reject!(
                INVALID_FUNCTION_DEFINITION,
                "a function must be one of VOLATILE, STABLE and IMMUTABLE"
            );
        }
        let value_type = |parameter: &Parameter| match parameter {
            Parameter { mode: ParameterMode::In, ty: ParameterType::Value(ty), .. } => Ok(*ty),
            _ => reject!(INVALID_FUNCTION_DEFINITION, "a function takes only input values"),
        };
        let parameters = declared.iter().map(value_type).try_collect()?;
        let body = selected_expression(&body.ok_or_else(|| self.tokens.unexpected())?)?;
        let function = SqlFunction { name: name.clone(), parameters, returns, body };
        self.session.with_context(None, |context| query::check_function(&function, context))?;
        let mut overloads = self.session.transaction.catalog().functions(&name).to_vec();
        if let Some(old) =
            overloads.extract_if(.., |old| old.signature() == function.signature()).next()
        {
            if !may_replace {
                reject!(
                    DUPLICATE_FUNCTION,
                    "function \"{}\" already exists with same argument types",
                    name.name
                );
            } else if old.returns.family_name() != returns.family_name() {
                reject!(
                    INVALID_FUNCTION_DEFINITION,
                    "cannot change return type of existing function"
                );
            }
        }
        overloads.push(Arc::new(function));
        self.session
            .transaction
            .set(Key::Functions(name), Some(Entry::Functions(overloads.into())))?;
        Ok(Outcome::done("CREATE FUNCTION"))
    }

    pub fn drop_function(&mut self) -> Result<Outcome> {
        let function = self.function()?;
        let (key, cascade) = (Key::Functions(function.name.clone()), self.tokens.cascades());
        let overloads = self.session.transaction.catalog().functions(&function.name).iter();
        let rest: Arc<[_]> =
            overloads.filter(|other| !Arc::ptr_eq(other, &function)).cloned().collect();
        if rest.is_empty() {
            self.session.drop_dependents(
                &key,
                &format!("function {}", function.name.name),
                cascade,
            )?;
        }
        self.session.transaction.set(key, (!rest.is_empty()).then_some(Entry::Functions(rest)))?;
        Ok(Outcome::done("DROP FUNCTION"))
    }

    /// Reads the name and parameters of an existing function.
    pub fn function(&mut self) -> Result<Arc<SqlFunction>> {
        let name = self.tokens.object_name()?;
        let wanted = input_types(&self.tokens.arguments(parameter)?);
        match self
            .session
            .scope()
            .functions(&name)?
            .into_iter()
            .find(|function| function.signature() == wanted)
        {
            Some(function) => Ok(function),
            None => reject!(
                UNDEFINED_FUNCTION,
                "function {}({}) does not exist",
                name.join("."),
                wanted.join(", ")
            ),
        }
    }
}

impl SqlFunction {
    fn signature(&self) -> Vec<String> {
        self.parameters.iter().copied().map(SqlType::family_name).collect()
    }
}

/// A function's body is a SELECT of one expression, with no other clause.
fn selected_expression(body: &str) -> Result<Expr> {
    let tokens = syntax::tokens(body)?;
    let mut tokens = Tokens(&tokens);
    tokens.expect("select")?;
    if tokens.0.iter().any(|token| syntax::is(token, "select")) {
        return Err(EngineError::not_in_redshift("a SQL function cannot hold a subquery"));
    }
    let expr = tokens.expr()?;
    if tokens.eat("as") {
        tokens.identifier()?;
    }
    match tokens.expect_end() {
        Ok(()) => Ok(expr),
        Err(_) => reject!(
            FEATURE_NOT_SUPPORTED,
            "a SQL function must select one expression, with no other clause"
        ),
    }
}

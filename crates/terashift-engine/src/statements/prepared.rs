//! PREPARE, EXECUTE and DEALLOCATE.

use std::sync::Arc;

use datafusion::sql::sqlparser::tokenizer::TokenWithSpan;
use itertools::Itertools;

use super::Statement;
use crate::error::{Result, reject};
use crate::session::Parameters;
use crate::syntax::Tokens;
use crate::types::{CastMode, SqlType, Typed, cast};
use crate::{Outcome, query};

/// Bound afresh each time it runs.
pub struct Prepared {
    types: Vec<SqlType>,
    tokens: Vec<TokenWithSpan>,
}

impl Statement<'_> {
    pub fn prepare(&mut self) -> Result<Outcome> {
        let name = self.tokens.identifier()?;
        let types =
            if self.tokens.at("(") { self.tokens.enclosed(Tokens::data_type)? } else { Vec::new() };
        self.tokens.expect("as")?;
        let tokens = Tokens(std::mem::take(&mut self.tokens.0));
        { tokens }.expect_any(&["select", "with", "(", "insert", "update", "delete"])?;
        self.session
            .explain(tokens, Some(&Parameters(types.iter().copied().map(Typed::null).collect())))?;
        if self.session.prepared.contains_key(&name) {
            reject!(DUPLICATE_PREPARED_STATEMENT, "prepared statement \"{name}\" already exists");
        }
        self.session.prepared.insert(name, Arc::new(Prepared { types, tokens: tokens.0.to_vec() }));
        Ok(Outcome::done("PREPARE"))
    }

    pub fn execute_prepared(&mut self) -> Result<Outcome> {
        let (name, prepared) = self.prepared()?;
        let written =
            if self.tokens.at("(") { self.tokens.enclosed(Tokens::expr)? } else { Vec::new() };
        if written.len() != prepared.types.len() {
            reject!(SYNTAX_ERROR, "wrong number of parameters for prepared statement \"{name}\"");
        }
        let argument = |(expr, &ty)| -> Result<Typed> {
            let value = self
                .session
                .with_context(self.variables, |context| query::constant(expr, context))?;
            Ok(Typed::literal(self.session.evaluate(cast(value, ty, CastMode::Assignment)?)?, ty))
        };
        let parameters =
            Parameters(written.iter().zip(&prepared.types).map(argument).try_collect()?);
        self.session.run(Tokens(&prepared.tokens), Some(&parameters))
    }

    pub fn deallocate(&mut self) -> Result<Outcome> {
        let (name, _) = self.prepared()?;
        self.session.prepared.remove(&name);
        Ok(Outcome::done("DEALLOCATE"))
    }

    fn prepared(&mut self) -> Result<(String, Arc<Prepared>)> {
        let name = self.tokens.identifier()?;
        match self.session.prepared.get(&name).cloned() {
            Some(prepared) => Ok((name, prepared)),
            None => reject!(INVALID_STATEMENT_NAME, "prepared statement \"{name}\" does not exist"),
        }
    }
}

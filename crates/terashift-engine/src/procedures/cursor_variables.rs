//! OPEN and FETCH, which reach the session's cursor through a variable.

use itertools::Itertools;

use super::Interpreter;
use super::ast::{Expression, Name, Rows};
use super::variables::Variable;
use crate::error::{EngineError, Result, sqlstate};
use crate::types::Typed;

const UNNAMED_CURSOR: &str = "<unnamed portal 1>";

impl Interpreter<'_> {
    pub(super) fn open(
        &mut self,
        cursor: &Name,
        rows: Option<&Rows>,
        arguments: &[Expression],
    ) -> Result<()> {
        let Variable::Cursor { name, bound } = self.scopes.find(cursor)?.0 else {
            return Err(not_a_cursor(cursor));
        };
        if name.as_text().is_none() {
            *name = Typed::quoted(UNNAMED_CURSOR).resolved();
        }
        let result = match (*bound, rows) {
            (None, Some(rows)) if arguments.is_empty() => self.rows(rows)?,
            (Some(bound), None) if arguments.len() == bound.parameters.len() => {
                let values = arguments
                    .iter()
                    .zip(&bound.parameters)
                    .map(|(argument, (_, ty))| self.value_as(argument, *ty));
                let values: Vec<_> = values.try_collect()?;
                self.scopes.enter(None);
                let mut parameters = bound.parameters.iter().zip(values);
                let declared = parameters.try_for_each(|((name, _), value)| {
                    self.scopes.declare(name, Variable::constant(value))
                });
                let result = declared.and_then(|()| self.query(&bound.query, true));
                self.scopes.0.pop();
                Some(result?)
            }
            _ => {
                return Err(EngineError::syntax(format!(
                    "OPEN does not match the declaration of \"{}\"",
                    cursor.join(".")
                )));
            }
        };
        let name = self.cursor_name(cursor)?;
        match result {
            Some(result) => self.session.open_cursor(&name, result),
            None => {
                self.session.procedures.cursor = None;
                Ok(())
            }
        }
    }

    pub(super) fn cursor_name(&mut self, cursor: &Name) -> Result<String> {
        match self.scopes.find(cursor)?.0 {
            Variable::Cursor { name, .. } => {
                Ok(name.as_text().unwrap_or(UNNAMED_CURSOR).to_owned())
            }
            _ => Err(not_a_cursor(cursor)),
        }
    }

    pub(super) fn fetch(&mut self, cursor: &Name, targets: &[Name]) -> Result<()> {
        let (name, is_checking) = (self.cursor_name(cursor)?, self.session.is_checking());
        let cursor = match self.session.cursor(&name) {
            Err(_) if is_checking => return self.assign_row(targets, None),
            cursor => cursor?,
        };
        let index = cursor.advance();
        let (row, found) = (cursor.result.row(index)?, index < cursor.result.count());
        self.scopes.set_found(found);
        self.row_count = found.into();
        self.assign_row(targets, Some(row))
    }
}

fn not_a_cursor(name: &Name) -> EngineError {
    EngineError::rejected(
        sqlstate::DATATYPE_MISMATCH,
        format!("\"{}\" must be of type cursor or refcursor", name.join(".")),
    )
}

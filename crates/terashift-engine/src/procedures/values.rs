//! Evaluating expressions and assigning their values.

use datafusion::common::ScalarValue;

use super::Interpreter;
use super::ast::{Expression, Name};
use super::variables::{Record, Variable};
use crate::error::{EngineError, Result, reject, sqlstate};
use crate::query;
use crate::types::{CastMode, SqlType, Typed, cast, render};

impl Interpreter<'_> {
    pub(super) fn value(&mut self, expression: &Expression) -> Result<Typed> {
        match expression {
            Expression::Simple(expr) => {
                let value = self
                    .session
                    .with_context(Some(&self.scopes), |context| query::constant(expr, context))?;
                self.computed(value)
            }
            Expression::Query(query) => {
                let result = self.query(query, true)?;
                if result.count() > 1 {
                    reject!(CARDINALITY_VIOLATION, "query returned more than one row");
                }
                let [(_, value)] = result
                    .row(0)?
                    .try_into()
                    .map_err(|_| EngineError::syntax("query returned more than one column"))?;
                Ok(value)
            }
        }
    }

    fn computed(&self, value: Typed) -> Result<Typed> {
        let ty = value.ty;
        match value.as_literal() {
            _ if self.session.is_checking() => Ok(Typed::null(ty)),
            Some(_) => Ok(value),
            None => Ok(Typed::literal(self.session.evaluate(value)?, ty)),
        }
    }

    pub(super) fn value_as(&mut self, expression: &Expression, ty: SqlType) -> Result<Typed> {
        let value = self.value(expression)?;
        self.converted(value, ty)
    }

    pub(super) fn holds(&mut self, condition: &Expression) -> Result<bool> {
        Ok(self.value_as(condition, SqlType::Boolean)?.as_literal()
            == Some(&ScalarValue::Boolean(Some(true))))
    }

    /// Converts as INSERT does, and failing that through the value's text.
    pub(super) fn converted(&self, value: Typed, ty: SqlType) -> Result<Typed> {
        let value = self.computed(value)?;
        let converted = match cast(value.clone(), ty, CastMode::Assignment) {
            Err(error) if error.sqlstate == sqlstate::DATATYPE_MISMATCH => {
                match self.text_of(value)? {
                    Some(text) => cast(Typed::quoted(text), ty, CastMode::Assignment)?,
                    None => Typed::null(ty),
                }
            }
            converted => converted?,
        };
        Ok(Typed::labelled(self.computed(converted)?.expr, ty))
    }

    pub(super) fn text_of(&self, value: Typed) -> Result<Option<String>> {
        let ty = value.ty;
        let text = render(&self.session.evaluate(value)?.to_array()?, ty)?.pop().flatten();
        Ok(text.map(|text| if ty == SqlType::Boolean { text[..1].to_owned() } else { text }))
    }

    pub(super) fn assign(&mut self, target: &[String], value: Typed) -> Result<()> {
        let value = self.converted(value, self.scopes.get(target)?.ty)?;
        let (slot, not_null) = match self.scopes.find(target)? {
            (Variable::Scalar { is_constant: true, .. }, _) => {
                reject!(ERROR_IN_ASSIGNMENT, "\"{}\" is declared CONSTANT", target.join("."));
            }
            (Variable::Scalar { value, not_null, .. }, _) => (Some(value), *not_null),
            (Variable::Cursor { name, .. }, _) => (Some(name), false),
            (Variable::Record(Record::Fields(fields)), field) => (
                fields
                    .iter_mut()
                    .find(|(name, _)| Some(name.as_str()) == field)
                    .map(|(_, value)| value),
                false,
            ),
            _ => (None, false),
        };
        check_not_null(not_null && !self.session.is_checking(), &value)?;
        if let Some(slot) = slot {
            *slot = value;
        }
        Ok(())
    }

    /// Fills one record or a list of variables. In a check the row may be unknown.
    pub(super) fn assign_row(
        &mut self,
        targets: &[Name],
        row: Option<Vec<(String, Typed)>>,
    ) -> Result<()> {
        if let [target] = targets
            && let (Variable::Record(record), None) = self.scopes.find(target)?
        {
            *record = row.map_or(Record::Unknown, Record::Fields);
            return Ok(());
        }
        let row =
            row.unwrap_or_else(|| vec![(String::new(), Typed::null(SqlType::Null)); targets.len()]);
        if !targets.is_empty() && targets.len() != row.len() {
            reject!(
                DATATYPE_MISMATCH,
                "the query returns {} columns for {} variables",
                row.len(),
                targets.len()
            );
        }
        targets.iter().zip(row).try_for_each(|(target, (_, value))| self.assign(target, value))
    }
}

pub fn check_not_null(is_required: bool, value: &Typed) -> Result<()> {
    if is_required && value.as_literal().is_some_and(ScalarValue::is_null) {
        reject!(
            NULL_VALUE_NOT_ALLOWED,
            "null value cannot be assigned to a variable declared NOT NULL"
        );
    }
    Ok(())
}

//! Dots and subscripts into a SUPER value.

use datafusion::sql::sqlparser::ast::{self, AccessExpr, Subscript};

use super::binder::{Binder, foreign};
use crate::error::Result;
use crate::functions::{self};
use crate::types::Typed;

impl Binder<'_> {
    /// The leading names may be those of a table and its column.
    pub fn path(&mut self, root: &ast::Expr, steps: &[AccessExpr]) -> Result<Typed> {
        let name_of = |step: &AccessExpr| match step {
            AccessExpr::Dot(ast::Expr::Identifier(name)) => Some(name.clone()),
            _ => None,
        };
        let (value, steps) = match root {
            ast::Expr::Nested(inner) if let ast::Expr::Function(_) = **inner => {
                return self.path(inner, steps);
            }
            ast::Expr::Identifier(first) => {
                let names: Vec<_> =
                    std::iter::once(first.clone()).chain(steps.iter().map_while(name_of)).collect();
                (self.reference(&names)?, &steps[names.len() - 1..])
            }
            ast::Expr::Function(call) if let Some(schema) = self.searched_schema(call, steps) => {
                return Ok(schema);
            }
            root => (self.expr(root)?, steps),
        };
        steps.iter().try_fold(value, |value, step| {
            let key = match (step, name_of(step)) {
                (_, Some(name)) => Typed::quoted(name.value),
                (AccessExpr::Subscript(Subscript::Index { index }), _) => self.expr(index)?,
                _ => return Err(foreign(format_args!("path step such as {step}"))),
            };
            functions::navigate(value, key)
        })
    }
}

/// sqlparser reads a path that has a subscript in a form of its own.
pub fn steps_of(path: &ast::JsonPath) -> Vec<AccessExpr> {
    let step = |element: &ast::JsonPathElem| match element {
        ast::JsonPathElem::Dot { key, .. } => {
            AccessExpr::Dot(ast::Expr::Identifier(ast::Ident::with_quote('"', key)))
        }
        ast::JsonPathElem::Bracket { key } | ast::JsonPathElem::ColonBracket { key } => {
            AccessExpr::Subscript(Subscript::Index { index: key.clone() })
        }
    };
    path.path.iter().map(step).collect()
}

//! Reads the DECLARE section of a block.

use super::ast::{BoundCursor, Declaration, Declared, Expression};
use super::parser::Parser;
use crate::error::{Result, reject};
use crate::syntax::Tokens;

const MAX_VARIABLES: usize = 1024;

impl Parser<'_> {
    pub fn declaration(&mut self) -> Result<Declaration> {
        self.variables += 1;
        if self.variables > MAX_VARIABLES {
            reject!(PROGRAM_LIMIT_EXCEEDED, "a procedure has at most 1,024 variables");
        }
        let (line, name) = (self.tokens.line(), self.tokens.word()?);
        let kind = match self.tokens.eat_any(&["alias for", "record", "refcursor", "cursor"]) {
            Some("alias for") => Declared::Alias(self.tokens.word()?),
            Some("record") => Declared::Record,
            Some("refcursor") => Declared::RefCursor { name: self.default()? },
            Some(_) => {
                let parameter = |tokens: &mut Tokens| Ok((tokens.word()?, tokens.data_type()?));
                let parameters = if self.tokens.at("(") {
                    self.tokens.arguments(parameter)?
                } else {
                    Vec::new()
                };
                self.tokens.eat_any(&["for", "is"]).ok_or_else(|| self.tokens.unexpected())?;
                Declared::Cursor(BoundCursor { parameters, query: self.tokens.until(&[]).query()? })
            }
            None => Declared::Scalar {
                is_constant: self.tokens.eat("constant"),
                ty: self.tokens.data_type()?,
                not_null: self.tokens.eat("not null"),
                default: self.default()?,
            },
        };
        self.tokens.expect(";")?;
        Ok(Declaration { line, name, kind })
    }

    fn default(&mut self) -> Result<Option<Expression>> {
        self.tokens.eat_any(&[":=", "=", "default"]).map(|_| self.expression(&[])).transpose()
    }
}

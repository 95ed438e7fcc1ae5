//! What the definitions of SQL functions and stored procedures have in common.

use super::Statement;
use crate::catalog::{Key, Parameter, ParameterMode, ParameterType, QualifiedName};
use crate::error::Result;
use crate::session::LockMode;
use crate::syntax::{self, Tokens};

/// What follows a routine's parameters, in any order.
#[derive(Default)]
pub struct Clauses {
    pub body: Option<String>,
    pub language: Option<String>,
    pub words: Vec<&'static str>,
}

impl Statement<'_> {
    pub fn new_routine_name(&mut self, key: fn(QualifiedName) -> Key) -> Result<QualifiedName> {
        let name = self.session.new_name(&self.tokens.object_name()?, false)?;
        self.session.transaction.lock(&key(name.clone()), LockMode::Write).map(|()| name)
    }

    pub fn clauses(&mut self, words: &[&'static str]) -> Result<Clauses> {
        let mut clauses = Clauses::default();
        while !self.tokens.is_empty() {
            if clauses.body.is_none() && self.tokens.eat("as") {
                clauses.body = Some(self.tokens.string()?);
            } else if clauses.language.is_none() && self.tokens.eat("language") {
                clauses.language =
                    Some(self.tokens.word().or_else(|_| self.tokens.string())?.to_lowercase());
            } else {
                clauses.words.push(self.tokens.expect_any(words)?);
                if clauses.words.last() == Some(&"set") {
                    let (name, value) = self.setting()?;
                    self.session.settings.clone().set(&name, value, true)?;
                }
            }
        }
        Ok(clauses)
    }
}

pub fn input_types(parameters: &[Parameter]) -> Vec<String> {
    types_but(parameters, ParameterMode::Out)
}

pub fn types_but(parameters: &[Parameter], excluded: ParameterMode) -> Vec<String> {
    let name = |parameter: &Parameter| match parameter.ty {
        ParameterType::Value(ty) => ty.family_name(),
        ParameterType::RefCursor => "refcursor".to_owned(),
    };
    parameters.iter().filter(|parameter| parameter.mode != excluded).map(name).collect()
}

/// The name is optional, and the mode may stand before or after it.
pub fn parameter(list: &mut Tokens) -> Result<Parameter> {
    let mode = |tokens: &mut Tokens| {
        tokens.eat_any(&["in out", "inout", "in", "out"]).map(|word| match word {
            "in" => ParameterMode::In,
            "out" => ParameterMode::Out,
            _ => ParameterMode::InOut,
        })
    };
    let type_alone = |mut tokens: Tokens| {
        let ty = if tokens.eat("refcursor") {
            ParameterType::RefCursor
        } else {
            ParameterType::Value(tokens.data_type()?)
        };
        tokens.expect_end().map(|()| ty)
    };
    let mut tokens = list.item()?;
    let leading = mode(&mut tokens);
    match type_alone(tokens) {
        Err(_) if tokens.0.len() > 1 && !syntax::is(&tokens.0[1], "(") => {
            let name = Some(tokens.identifier()?);
            let mode = leading.or_else(|| mode(&mut tokens)).unwrap_or(ParameterMode::In);
            Ok(Parameter { name, mode, ty: type_alone(tokens)? })
        }
        ty => Ok(Parameter { name: None, mode: leading.unwrap_or(ParameterMode::In), ty: ty? }),
    }
}

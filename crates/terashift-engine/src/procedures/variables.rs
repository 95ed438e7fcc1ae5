//! A procedure's variables, block within block.

use rustc_hash::FxHashMap;

use super::ast::BoundCursor;
use crate::error::{EngineError, Result, sqlstate};
use crate::query::Variables;
use crate::types::{SqlType, Typed};

#[derive(Clone)]
pub enum Variable<'a> {
    Scalar {
        value: Typed,
        is_constant: bool,
        not_null: bool,
    },
    Record(Record),
    /// Holds a cursor's name.
    Cursor {
        name: Typed,
        bound: Option<&'a BoundCursor>,
    },
    /// The scope and name of another variable.
    Alias(usize, String),
}

#[derive(Clone)]
pub enum Record {
    Fields(Vec<(String, Typed)>),
    /// In a check, filled by a query whose text is not known.
    Unknown,
}

impl Variable<'_> {
    pub fn scalar(value: Typed) -> Self {
        Self::Scalar { value, is_constant: false, not_null: false }
    }

    pub fn constant(value: Typed) -> Self {
        Self::Scalar { value, is_constant: true, not_null: false }
    }
}

pub struct Scope<'a> {
    label: Option<&'a str>,
    variables: FxHashMap<String, Variable<'a>>,
}

/// Outermost first.
#[derive(Default)]
pub struct Scopes<'a>(pub Vec<Scope<'a>>);

impl<'a> Scopes<'a> {
    pub fn enter(&mut self, label: Option<&'a str>) {
        self.0.push(Scope { label, variables: FxHashMap::default() });
    }

    pub fn declare(&mut self, name: &str, variable: Variable<'a>) -> Result<()> {
        let replaced =
            self.0.last_mut().and_then(|scope| scope.variables.insert(name.to_owned(), variable));
        match replaced {
            Some(_) => Err(EngineError::syntax(format!("duplicate declaration of \"{name}\""))),
            None => Ok(()),
        }
    }

    pub fn declare_alias(&mut self, name: &str, target: &str) -> Result<()> {
        let (scope, target, _) = self.locate(&[target]).ok_or_else(|| not_a_variable(&[target]))?;
        self.declare(name, Variable::Alias(scope, target))
    }

    pub fn set_found(&mut self, found: bool) {
        let found = Variable::scalar(Typed::literal(found.into(), SqlType::Boolean));
        self.0[0].variables.insert("found".to_owned(), found);
    }

    /// The scope and name of the variable that starts `name`, and the field of it that follows.
    fn locate<'n>(&self, name: &[&'n str]) -> Option<(usize, String, Option<&'n str>)> {
        self.0.iter().enumerate().rev().find_map(|(depth, scope)| {
            let within = |name: &[&'n str]| match (scope.variables.get(*name.first()?)?, name) {
                (Variable::Alias(depth, target), [_]) => Some((*depth, target.clone(), None)),
                (_, [name]) => Some((depth, (*name).to_owned(), None)),
                (Variable::Record(_), [name, field]) => {
                    Some((depth, (*name).to_owned(), Some(*field)))
                }
                _ => None,
            };
            let labelled = name.split_first().filter(|(first, _)| scope.label == Some(**first));
            within(name).or_else(|| within(labelled?.1))
        })
    }

    /// A variable, and the field of it that the name goes on to.
    pub fn find<'n>(&mut self, name: &'n [String]) -> Result<(&mut Variable<'a>, Option<&'n str>)> {
        let name: Vec<&str> = name.iter().map(String::as_str).collect();
        let found = self.locate(&name).and_then(|(scope, name, field)| {
            Some((self.0[scope].variables.get_mut(&name)?, field))
        });
        found.ok_or_else(|| not_a_variable(&name))
    }

    pub fn get(&self, name: &[String]) -> Result<Typed> {
        let name: Vec<&str> = name.iter().map(String::as_str).collect();
        self.value(&name).ok_or_else(|| not_a_variable(&name))
    }
}

impl Variables for Scopes<'_> {
    fn is_declared(&self, name: &[&str]) -> bool {
        self.locate(name).is_some()
    }

    fn value(&self, name: &[&str]) -> Option<Typed> {
        let (scope, name, field) = self.locate(name)?;
        match (self.0[scope].variables.get(&name)?, field) {
            (Variable::Scalar { value, .. } | Variable::Cursor { name: value, .. }, _) => {
                Some(value.clone())
            }
            (Variable::Record(Record::Fields(fields)), Some(field)) => {
                fields.iter().find(|(name, _)| name == field).map(|(_, value)| value.clone())
            }
            (Variable::Record(Record::Unknown), Some(_)) => Some(Typed::null(SqlType::Null)),
            _ => None,
        }
    }
}

fn not_a_variable(name: &[&str]) -> EngineError {
    EngineError::rejected(
        sqlstate::SYNTAX_ERROR,
        format!("\"{}\" is not a known variable", name.join(".")),
    )
}

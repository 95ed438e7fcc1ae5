//! The definitions of SQL functions and stored procedures.

use std::sync::Arc;

use datafusion::sql::sqlparser::ast::Expr;
use itertools::Itertools;

use super::Statement;
use crate::catalog::{
    Entry, Key, Parameter, ParameterMode, ParameterType, PrincipalKind, Procedure, QualifiedName,
    SqlFunction,
};
use crate::error::{EngineError, Result, reject};
use crate::session::LockMode;
use crate::syntax::{self, Tokens};
use crate::types::SqlType;
use crate::{Outcome, query};

const MAX_PARAMETERS: usize = 32;
const MAX_BODY_BYTES: usize = 2 << 20;

/// What follows a routine's parameters, in any order.
#[derive(Default)]
struct Clauses {
    body: Option<String>,
    language: Option<String>,
    words: Vec<&'static str>,
}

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

    pub fn create_procedure(&mut self, may_replace: bool) -> Result<Outcome> {
        let name = self.new_routine_name(Key::Procedures)?;
        let parameters = self.tokens.arguments(parameter)?;
        let Clauses { body, language, words } =
            self.clauses(&["nonatomic", "security invoker", "security definer", "set"])?;
        let (nonatomic, sets_config) = (words.contains(&"nonatomic"), words.contains(&"set"));
        let body = body.ok_or_else(|| self.tokens.unexpected())?;
        let count =
            |excluded| parameters.iter().filter(|parameter| parameter.mode != excluded).count();
        if language.as_deref() != Some("plpgsql") {
            reject!(FEATURE_NOT_SUPPORTED, "a procedure must be written in LANGUAGE plpgsql");
        } else if nonatomic && (sets_config || words.contains(&"security definer")) {
            reject!(
                FEATURE_NOT_SUPPORTED,
                "a NONATOMIC procedure cannot have SECURITY DEFINER or SET"
            );
        } else if count(ParameterMode::In).max(count(ParameterMode::Out)) > MAX_PARAMETERS
            || body.len() > MAX_BODY_BYTES
        {
            reject!(
                PROGRAM_LIMIT_EXCEEDED,
                "a procedure can have at most 32 inputs, 32 outputs and 2 MB of source"
            );
        } else if let Some(name) =
            parameters.iter().filter_map(|parameter| parameter.name.as_ref()).duplicates().next()
        {
            reject!(INVALID_FUNCTION_DEFINITION, "parameter name \"{name}\" used more than once");
        }
        crate::procedures::parse(&body, nonatomic)?;
        self.add_procedure(
            Procedure { name, parameters, nonatomic, sets_config, body },
            may_replace,
        )?;
        Ok(Outcome::done("CREATE PROCEDURE"))
    }

    pub fn alter_procedure(&mut self) -> Result<Outcome> {
        let old = self.procedure()?;
        if self.tokens.expect_any(&["rename to", "owner to"])? == "rename to" {
            let name = QualifiedName::new(&old.name.schema, self.tokens.identifier()?);
            self.remove_procedure(&old)?;
            self.add_procedure(Procedure { name, ..Procedure::clone(&old) }, false)?;
        } else if self.tokens.eat_any(&["current_user", "session_user"]).is_none() {
            self.principal(PrincipalKind::User)?;
        }
        Ok(Outcome::done("ALTER PROCEDURE"))
    }

    pub fn drop_procedure(&mut self) -> Result<Outcome> {
        let procedure = self.procedure()?;
        self.remove_procedure(&procedure).map(|()| Outcome::done("DROP PROCEDURE"))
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

    /// Reads the name and parameters of an existing procedure.
    pub fn procedure(&mut self) -> Result<Arc<Procedure>> {
        let name = self.tokens.object_name()?;
        let wanted = input_types(&self.tokens.arguments(parameter)?);
        match self
            .session
            .scope()
            .procedures(&name)?
            .into_iter()
            .find(|found| input_types(&found.parameters) == wanted)
        {
            Some(procedure) => Ok(procedure),
            None => reject!(
                UNDEFINED_FUNCTION,
                "procedure {}({}) does not exist",
                name.join("."),
                wanted.join(", ")
            ),
        }
    }

    fn add_procedure(&mut self, procedure: Procedure, may_replace: bool) -> Result<()> {
        let name = procedure.name.clone();
        let mut overloads = self.session.transaction.catalog().procedures(&name).to_vec();
        let inputs = input_types(&procedure.parameters);
        if let Some(old) =
            overloads.extract_if(.., |old| input_types(&old.parameters) == inputs).next()
        {
            if !may_replace {
                reject!(
                    DUPLICATE_FUNCTION,
                    "procedure \"{}\" already exists with same argument types",
                    name.name
                );
            } else if types_but(&old.parameters, ParameterMode::In)
                != types_but(&procedure.parameters, ParameterMode::In)
            {
                reject!(
                    INVALID_FUNCTION_DEFINITION,
                    "cannot change the output types of an existing procedure"
                );
            }
        }
        overloads.push(Arc::new(procedure));
        self.session
            .transaction
            .set(Key::Procedures(name), Some(Entry::Procedures(overloads.into())))
    }

    fn remove_procedure(&mut self, procedure: &Arc<Procedure>) -> Result<()> {
        let overloads = self.session.transaction.catalog().procedures(&procedure.name).iter();
        let rest: Arc<[_]> =
            overloads.filter(|other| !Arc::ptr_eq(other, procedure)).cloned().collect();
        self.session.transaction.set(
            Key::Procedures(procedure.name.clone()),
            (!rest.is_empty()).then_some(Entry::Procedures(rest)),
        )
    }

    fn new_routine_name(&mut self, key: fn(QualifiedName) -> Key) -> Result<QualifiedName> {
        let name = self.session.new_name(&self.tokens.object_name()?, false)?;
        self.session.transaction.lock(&key(name.clone()), LockMode::Write).map(|()| name)
    }

    fn clauses(&mut self, words: &[&'static str]) -> Result<Clauses> {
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

impl SqlFunction {
    fn signature(&self) -> Vec<String> {
        self.parameters.iter().copied().map(SqlType::family_name).collect()
    }
}

fn input_types(parameters: &[Parameter]) -> Vec<String> {
    types_but(parameters, ParameterMode::Out)
}

fn types_but(parameters: &[Parameter], excluded: ParameterMode) -> Vec<String> {
    let name = |parameter: &Parameter| match parameter.ty {
        ParameterType::Value(ty) => ty.family_name(),
        ParameterType::RefCursor => "refcursor".to_owned(),
    };
    parameters.iter().filter(|parameter| parameter.mode != excluded).map(name).collect()
}

/// The name is optional, and the mode may stand before or after it.
fn parameter(list: &mut Tokens) -> Result<Parameter> {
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

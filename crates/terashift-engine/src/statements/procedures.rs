//! The definitions of stored procedures.

use std::sync::Arc;

use itertools::Itertools;

use super::Statement;
use super::routines::{Clauses, input_types, parameter, types_but};
use crate::Outcome;
use crate::catalog::{Entry, Key, ParameterMode, PrincipalKind, Procedure, QualifiedName};
use crate::error::{Result, reject};

const MAX_PARAMETERS: usize = 32;
const MAX_BODY_BYTES: usize = 2 << 20;

impl Statement<'_> {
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

    /// Like [`Self::procedure`], but a name that is not overloaded needs no parameters.
    pub fn procedure_by_name(&mut self) -> Result<Arc<Procedure>> {
        let mut ahead = self.tokens;
        let name = ahead.object_name()?;
        if ahead.at("(") {
            return self.procedure();
        }
        self.tokens = ahead;
        let (found, name) = (self.session.scope().procedures(&name)?, name.join("."));
        match found.as_slice() {
            [only] => Ok(only.clone()),
            [] => reject!(UNDEFINED_FUNCTION, "procedure {name} does not exist"),
            _ => reject!(AMBIGUOUS_FUNCTION, "procedure name {name} is not unique"),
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
}

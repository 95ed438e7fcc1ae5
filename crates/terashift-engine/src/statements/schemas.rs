//! CREATE, ALTER and DROP SCHEMA.

use std::sync::Arc;

use itertools::Itertools;

use super::Statement;
use crate::Outcome;
use crate::catalog::{Entry, Key, PrincipalKind, QualifiedName, Relation, undefined_schema};
use crate::error::{EngineError, Result, reject};
use crate::session::LockMode;
use crate::syntax::Tokens;

impl Statement<'_> {
    pub fn create_schema(&mut self) -> Result<Outcome> {
        let if_absent = self.tokens.eat("if not exists");
        let named =
            if self.tokens.at("authorization") { None } else { Some(self.tokens.identifier()?) };
        let owner = if self.tokens.eat("authorization") {
            Some(self.principal(PrincipalKind::User)?)
        } else {
            None
        };
        let name = named.or(owner).unwrap_or_default();
        if self.tokens.eat("quota") {
            self.quota()?;
        }
        if self.tokens.at("create") || self.tokens.at("grant") {
            return Err(self.not_modelled(&["create", "grant"], "CREATE SCHEMA with its own "));
        }
        let mut outcome = Outcome::done("CREATE SCHEMA");
        if if_absent && self.lock_schema(&name)? {
            outcome.notices.push(format!("schema \"{name}\" already exists, skipping"));
        } else {
            self.add_schema(name)?;
        }
        Ok(outcome)
    }

    pub fn alter_schema(&mut self) -> Result<Outcome> {
        let name = self.tokens.identifier()?;
        if !self.lock_schema(&name)? {
            return Err(undefined_schema(&name));
        }
        match self.tokens.expect_any(&["rename to", "owner to", "quota"])? {
            "owner to" => _ = self.principal(PrincipalKind::User)?,
            "quota" => self.quota()?,
            _ => {
                let new = self.tokens.identifier()?;
                if !self.routines_in(&name).is_empty() {
                    return Err(EngineError::not_modelled("renaming a schema that holds routines"));
                }
                self.add_schema(new.clone())?;
                for old in self.relations_in(&name) {
                    let moved = Relation {
                        name: QualifiedName::new(&new, &old.name.name),
                        ..Relation::clone(&old)
                    };
                    self.session.replace(&old, moved)?;
                }
                self.session.transaction.set(Key::Schema(name), None)?;
            }
        }
        Ok(Outcome::done("ALTER SCHEMA"))
    }

    pub fn drop_schemas(&mut self) -> Result<Outcome> {
        let if_present = self.tokens.eat("if exists");
        let names = self.tokens.list(",", Tokens::identifier)?;
        let cascade = self.tokens.cascades();
        let mut outcome = Outcome::done("DROP SCHEMA");
        for name in names {
            match self.lock_schema(&name)? {
                true => self.drop_schema(name, cascade)?,
                false if if_present => outcome
                    .notices
                    .push(format!("schema \"{name}\" does not exist and will be skipped")),
                false => return Err(undefined_schema(&name)),
            }
        }
        Ok(outcome)
    }

    fn drop_schema(&mut self, name: String, cascade: bool) -> Result<()> {
        let (relations, routines) = (self.relations_in(&name), self.routines_in(&name));
        if !cascade && relations.len() + routines.len() > 0 {
            reject!(
                DEPENDENT_OBJECTS_EXIST,
                "cannot drop schema {name} because other objects depend on it"
            );
        }
        self.session.drop_relations(&relations, true)?;
        for key in routines {
            self.session.drop_dependents(&key, &name, true)?;
            self.session.transaction.set(key, None)?;
        }
        self.session.transaction.set(Key::Schema(name), None)
    }

    pub(super) fn add_schema(&mut self, name: String) -> Result<()> {
        if name.starts_with("pg_") {
            reject!(
                INVALID_SCHEMA_NAME,
                "unacceptable schema name \"{name}\": the prefix pg_ is reserved"
            );
        } else if self.lock_schema(&name)? || self.session.scope().expect_schema(&name).is_ok() {
            reject!(DUPLICATE_SCHEMA, "schema \"{name}\" already exists");
        }
        self.session.transaction.set(Key::Schema(name), Some(Entry::Present))
    }

    /// Whether the schema exists.
    pub(super) fn lock_schema(&mut self, name: &str) -> Result<bool> {
        self.session.transaction.lock(&Key::Schema(name.to_owned()), LockMode::Write)?;
        Ok(self.session.transaction.catalog().has_schema(name))
    }

    fn relations_in(&self, schema: &str) -> Vec<Arc<Relation>> {
        self.session.transaction.catalog().relations_in(schema).cloned().collect()
    }

    fn routines_in(&self, schema: &str) -> Vec<Key> {
        let is_inside = |key: &&Key| matches!(key, Key::Functions(name) | Key::Procedures(name) if name.schema == schema);
        let keys = [Key::Functions, Key::Procedures].into_iter().flat_map(|kind| {
            let entries =
                self.session.transaction.catalog().from(kind(QualifiedName::new(schema, "")));
            entries.map(|(key, _)| key).take_while(is_inside)
        });
        keys.unique().cloned().collect()
    }

    fn quota(&mut self) -> Result<()> {
        if !self.tokens.eat("unlimited") {
            self.tokens.count()?;
            self.tokens.eat_any(&["mb", "gb", "tb"]);
        }
        Ok(())
    }
}

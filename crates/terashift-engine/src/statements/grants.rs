//! GRANT and REVOKE. Their privileges, objects and grantees are checked; every session may still do everything.

use super::Statement;
use crate::Outcome;
use crate::catalog::PrincipalKind;
use crate::error::{EngineError, Result, reject};
use crate::syntax::Tokens;

const ON_TABLES: &[&str] = &[
    "select",
    "insert",
    "update",
    "delete",
    "drop",
    "references",
    "alter",
    "truncate",
    "rule",
    "trigger",
];
const ON_SCHEMAS: &[&str] = &["create", "usage", "alter", "drop"];
const ON_DATABASES: &[&str] = &["create", "usage", "temporary", "temp", "alter"];

/// Those that are granted to a role, on no object.
const SYSTEM_PRIVILEGES: &[&str] = &[
    "access catalog",
    "access system table",
    "alter datashare",
    "alter default privileges",
    "alter table",
    "alter user",
    "analyze",
    "cancel",
    "create datashare",
    "create library",
    "create model",
    "create or replace external function",
    "create or replace function",
    "create or replace procedure",
    "create or replace view",
    "create role",
    "create schema",
    "create table",
    "create user",
    "drop datashare",
    "drop function",
    "drop library",
    "drop model",
    "drop procedure",
    "drop role",
    "drop schema",
    "drop table",
    "drop user",
    "drop view",
    "explain masking",
    "explain rls",
    "ignore rls",
    "truncate table",
    "vacuum",
];

/// A privilege, with the columns that it is limited to.
type Privilege = (String, Vec<String>);

impl Statement<'_> {
    pub fn grant(&mut self) -> Result<Outcome> {
        self.granted("to")?;
        self.grantees()?;
        self.tokens.eat_any(&["with grant option", "with admin option"]);
        Ok(Outcome::done("GRANT"))
    }

    pub fn revoke(&mut self) -> Result<Outcome> {
        self.tokens.eat_any(&["grant option for", "admin option for"]);
        self.granted("from")?;
        self.grantees()?;
        self.tokens.cascades();
        Ok(Outcome::done("REVOKE"))
    }

    pub fn alter_default_privileges(&mut self) -> Result<Outcome> {
        if self.tokens.eat("for user") {
            self.principals(PrincipalKind::User)?;
        }
        if self.tokens.eat("in schema") {
            self.securables("schema")?;
        }
        let grants =
            self.tokens.expect_any(&["grant", "revoke grant option for", "revoke"])? == "grant";
        let privileges = self.tokens.list(",", privilege)?;
        self.tokens.expect("on")?;
        check_privileges(
            &privileges,
            self.tokens.expect_any(&["tables", "functions", "procedures"])?,
        )?;
        self.tokens.expect(if grants { "to" } else { "from" })?;
        self.grantees()?;
        self.tokens.eat_any(&["with grant option", "restrict", "cascade"]);
        Ok(Outcome::done("ALTER DEFAULT PRIVILEGES"))
    }

    /// Reads the name of an existing object of this kind.
    pub fn securable(&mut self, kind: &str) -> Result<()> {
        match kind {
            "schema" => self.session.scope().expect_schema(&self.tokens.identifier()?),
            "database" if self.tokens.identifier()? == self.session.environment.database => Ok(()),
            "database" => Err(EngineError::unsupported("the engine has only one database")),
            "function" => self.function().map(drop),
            "procedure" => self.procedure().map(drop),
            _ => self.tokens.expect_any(&["sql", "plpgsql"]).map(drop),
        }
    }

    fn securables(&mut self, kind: &str) -> Result<()> {
        self.securable(kind)?;
        while self.tokens.eat(",") {
            self.securable(kind)?;
        }
        Ok(())
    }

    /// Reads roles, or privileges and their objects, and then `preposition`.
    fn granted(&mut self, preposition: &str) -> Result<()> {
        let mut ahead = self.tokens;
        ahead.until(&["on", "for", preposition]);
        if self.tokens.at("assumerole") {
            return Err(self.not_modelled(&["assumerole"], "GRANT "));
        } else if self.tokens.at("role") {
            while self.tokens.eat_any(&["role", ", role"]).is_some() {
                self.principal(PrincipalKind::Role)?;
            }
        } else if ahead.at(preposition) {
            if self.tokens.eat_any(&["all privileges", "all"]).is_none() {
                self.tokens.list(",", |tokens| tokens.expect_any(SYSTEM_PRIVILEGES))?;
            }
            { self.tokens }.expect(&format!("{preposition} role"))?;
        } else {
            let privileges = self.tokens.list(",", privilege)?;
            let kind = self.objects(&privileges)?;
            check_privileges(&privileges, kind)?;
        }
        self.tokens.expect(preposition)
    }

    /// Reads what the privileges are on, and tells its kind.
    fn objects(&mut self, privileges: &[Privilege]) -> Result<&'static str> {
        if self.tokens.expect_any(&["on", "for"])? == "for" || self.tokens.eat("all") {
            let kind = self.tokens.expect_any(&[
                "tables",
                "functions",
                "procedures",
                "schemas",
                "languages",
            ])?;
            self.tokens.expect("in")?;
            let container = self.tokens.expect_any(&["schema", "database"])?;
            self.securables(container)?;
            if self.tokens.eat("database") {
                self.securable("database")?;
            }
            return Ok(kind);
        } else if let Some(kind) =
            self.tokens.eat_any(&["schema", "database", "function", "procedure", "language"])
        {
            return self.securables(kind).map(|()| kind);
        } else if self.tokens.eat_any(&["external", "datashare", "model", "copy job"]).is_some() {
            return Err(EngineError::not_modelled(
                "privileges on external objects, datashares, models and jobs",
            ));
        }
        self.tokens.eat("table");
        for name in self.tokens.list(",", Tokens::object_name)? {
            let relation = self.session.scope().relation(&name)?;
            privileges
                .iter()
                .flat_map(|(_, columns)| columns)
                .try_for_each(|column| relation.position(column).map(drop))?;
        }
        Ok("table")
    }

    fn grantees(&mut self) -> Result<()> {
        loop {
            match self.tokens.eat_any(&["public", "group", "role"]) {
                Some("public") => {}
                Some("group") => _ = self.principal(PrincipalKind::Group)?,
                Some(_) => _ = self.principal(PrincipalKind::Role)?,
                None => _ = self.principal(PrincipalKind::User)?,
            }
            if self.tokens.eat_any(&[",", "with grant option ,"]).is_none() {
                return Ok(());
            }
        }
    }
}

fn privilege(tokens: &mut Tokens) -> Result<Privilege> {
    let name = tokens.word()?;
    if name == "all" {
        tokens.eat("privileges");
    }
    Ok((name, tokens.column_names()?))
}

fn check_privileges(privileges: &[Privilege], kind: &str) -> Result<()> {
    let kind = kind.trim_end_matches('s');
    let valid = match kind {
        "table" => ON_TABLES,
        "schema" => ON_SCHEMAS,
        "database" => ON_DATABASES,
        "language" => &["usage"],
        _ => &["execute"],
    };
    for (name, columns) in privileges {
        let valid = if columns.is_empty() { valid } else { &["select", "update"] };
        if name != "all" && !valid.contains(&name.as_str()) {
            reject!(
                INVALID_GRANT_OPERATION,
                "invalid privilege type {} for {kind}",
                name.to_uppercase()
            );
        }
    }
    Ok(())
}

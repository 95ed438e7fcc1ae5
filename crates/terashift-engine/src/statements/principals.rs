//! Users, groups and roles. Only their names are kept, and no message repeats a password.

use super::Statement;
use crate::Outcome;
use crate::catalog::{Entry, Key, PrincipalKind};
use crate::error::{EngineError, Result, reject};
use crate::session::LockMode;
use crate::syntax::Tokens;

impl Statement<'_> {
    pub fn create_principal(&mut self, kind: PrincipalKind, tag: &'static str) -> Result<Outcome> {
        let name = self.tokens.identifier()?;
        self.add_principal(kind, name)?;
        self.tokens.eat("with");
        match kind {
            PrincipalKind::User if !self.user_options()? => {
                reject!(SYNTAX_ERROR, "a user needs a PASSWORD, or PASSWORD DISABLE")
            }
            PrincipalKind::Group if self.tokens.eat("user") => {
                self.principals(PrincipalKind::User)?
            }
            PrincipalKind::Role if self.tokens.eat("externalid") => _ = self.tokens.word()?,
            _ => {}
        }
        Ok(Outcome::done(tag))
    }

    pub fn alter_principal(&mut self, kind: PrincipalKind, tag: &'static str) -> Result<Outcome> {
        let name = self.principal(kind)?;
        self.tokens.eat("with");
        if self.tokens.eat("rename to") {
            let new = self.tokens.identifier()?;
            self.add_principal(kind, new)?;
            self.session.transaction.set(Key::Principal(kind, name), None)?;
        } else if kind == PrincipalKind::User {
            self.user_options()?;
        } else {
            self.tokens.expect_any(if kind == PrincipalKind::Group {
                &["add user", "drop user"]
            } else {
                &["owner to"]
            })?;
            self.principals(PrincipalKind::User)?;
        }
        Ok(Outcome::done(tag))
    }

    pub fn drop_principals(&mut self, kind: PrincipalKind, tag: &'static str) -> Result<Outcome> {
        let if_present = kind == PrincipalKind::User && self.tokens.eat("if exists");
        for name in self.tokens.list(",", Tokens::identifier)? {
            if kind == PrincipalKind::User && name == self.session.environment.user {
                reject!(DEPENDENT_OBJECTS_EXIST, "current user cannot be dropped");
            } else if !if_present {
                self.expect_principal(kind, &name)?;
            }
            self.session.transaction.set(Key::Principal(kind, name), None)?;
        }
        if kind == PrincipalKind::Role {
            self.tokens.eat_any(&["force", "restrict"]);
        }
        Ok(Outcome::done(tag))
    }

    /// Reads the name of one that exists.
    pub fn principal(&mut self, kind: PrincipalKind) -> Result<String> {
        let name = self.tokens.identifier()?;
        self.expect_principal(kind, &name).map(|()| name)
    }

    pub fn principals(&mut self, kind: PrincipalKind) -> Result<()> {
        self.tokens
            .list(",", Tokens::identifier)?
            .iter()
            .try_for_each(|name| self.expect_principal(kind, name))
    }

    fn expect_principal(&self, kind: PrincipalKind, name: &str) -> Result<()> {
        let is_built_in = kind == PrincipalKind::Role && name.starts_with("sys:");
        if !is_built_in
            && !self.session.transaction.catalog().contains(&Key::Principal(kind, name.to_owned()))
        {
            reject!(UNDEFINED_OBJECT, "{kind} \"{name}\" does not exist");
        }
        Ok(())
    }

    fn add_principal(&mut self, kind: PrincipalKind, name: String) -> Result<()> {
        let key = Key::Principal(kind, name.clone());
        self.session.transaction.lock(&key, LockMode::Write)?;
        if name == "public" || self.session.transaction.catalog().contains(&key) {
            reject!(DUPLICATE_OBJECT, "{kind} \"{name}\" already exists");
        }
        self.session.transaction.set(key, Some(Entry::Present))
    }

    /// Whether they include a password.
    fn user_options(&mut self) -> Result<bool> {
        let options = [
            "password",
            "createdb",
            "nocreatedb",
            "createuser",
            "nocreateuser",
            "syslog access",
            "in group",
            "valid until",
            "connection limit",
            "session timeout",
            "reset session timeout",
            "externalid",
            "set",
            "reset",
        ];
        let mut has_password = false;
        while !self.tokens.is_empty() {
            match self.tokens.eat_any(&options) {
                Some("password") => {
                    has_password = true;
                    if !self.tokens.eat("disable")
                        && !self.tokens.string().is_ok_and(|text| is_strong(&text))
                    {
                        reject!(
                            SYNTAX_ERROR,
                            "a password needs 8 to 64 characters, with a capital, a small letter and a digit"
                        );
                    }
                }
                Some("syslog access") => {
                    _ = self.tokens.expect_any(&["restricted", "unrestricted"])?
                }
                Some("in group") => self.principals(PrincipalKind::Group)?,
                Some("valid until") => _ = self.tokens.string()?,
                Some("connection limit") if self.tokens.eat("unlimited") => {}
                Some("connection limit" | "session timeout") => _ = self.tokens.count()?,
                Some("externalid" | "reset") => _ = self.tokens.word()?,
                Some("set") => _ = self.setting()?,
                Some(_) => {}
                None => return Err(EngineError::syntax("syntax error in the options of a user")),
            }
        }
        Ok(has_password)
    }
}

/// A hash stands for a password that cannot be judged.
fn is_strong(password: &str) -> bool {
    let classes = [char::is_ascii_uppercase, char::is_ascii_lowercase, char::is_ascii_digit];
    password.starts_with("md5") && password.len() == 35
        || password.starts_with("sha256|")
        || (8..=64).contains(&password.len())
            && classes.iter().all(|class| password.chars().any(|letter| class(&letter)))
}

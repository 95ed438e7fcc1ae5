//! SET, RESET and SHOW.

use datafusion::sql::sqlparser::tokenizer::Token;

use super::Statement;
use super::select::text_rows;
use crate::Outcome;
use crate::error::Result;
use crate::session::Settings;
use crate::syntax::Tokens;

const NOT_SHOWN: &[&str] = &[
    "columns",
    "databases",
    "datashares",
    "external",
    "functions",
    "grants",
    "model",
    "parameters",
    "procedures",
    "schemas",
    "tables",
];

impl Statement<'_> {
    pub fn set(&mut self) -> Result<Outcome> {
        let local = self.tokens.eat("local");
        if self.tokens.at("session authorization") {
            return Err(self.not_modelled(&["session authorization"], "SET "));
        } else if self
            .tokens
            .eat_any(&["session characteristics as transaction", "transaction"])
            .is_some()
        {
            return self.transaction_modes().map(|()| Outcome::done("SET"));
        }
        self.tokens.eat("session");
        let (name, value) = self.setting()?;
        if name == "search_path" {
            let schemas =
                value.iter().flat_map(|path| path.split(", ")).filter(|&schema| schema != "$user");
            schemas
                .into_iter()
                .try_for_each(|schema| self.session.scope().expect_schema(schema))?;
        }
        self.session.settings.set(&name, value, local).map(|()| Outcome::done("SET"))
    }

    /// Reads `name TO value`. The value is `None` for DEFAULT.
    pub fn setting(&mut self) -> Result<(String, Option<String>)> {
        let spelled_out = self.tokens.at("time zone");
        let name = self.parameter_name()?;
        if !spelled_out {
            self.tokens.expect_any(&["to", "="])?;
        }
        let part = |tokens: &mut Tokens| {
            let sign = tokens.eat_any(&["-"]).unwrap_or_default();
            let number = |token: &Token| {
                if let Token::Number(digits, _) = token {
                    Some(format!("{sign}{digits}"))
                } else {
                    None
                }
            };
            tokens.word().or_else(|_| tokens.string()).or_else(|_| tokens.take(number))
        };
        let parts =
            if self.tokens.eat("default") { None } else { Some(self.tokens.list(",", part)?) };
        Ok((name, parts.map(|parts| parts.join(", "))))
    }

    pub fn reset(&mut self) -> Result<Outcome> {
        if self.tokens.eat("all") {
            self.session.settings.reset();
        } else if !self.tokens.eat("session authorization") {
            let name = self.parameter_name()?;
            self.session.settings.set(&name, None, false)?;
        }
        Ok(Outcome::done("RESET"))
    }

    pub fn show(&mut self) -> Result<Outcome> {
        if NOT_SHOWN.iter().any(|word| self.tokens.at(word)) {
            return Err(self.not_modelled(NOT_SHOWN, "SHOW "));
        } else if self.tokens.eat("all") {
            let row = |name: &str| {
                Some(vec![name.to_owned(), self.session.settings.get(name).ok()?.to_owned()])
            };
            return Ok(text_rows("SHOW", &["name", "setting"], Settings::names().filter_map(row)));
        }
        let name = self.parameter_name()?;
        Ok(text_rows(
            "SHOW",
            &[&name],
            std::iter::once(vec![self.session.settings.get(&name)?.to_owned()]),
        ))
    }

    fn parameter_name(&mut self) -> Result<String> {
        Ok(match self.tokens.eat_any(&["time zone", "transaction isolation level"]) {
            Some("time zone") => "timezone".to_owned(),
            Some(_) => "transaction_isolation".to_owned(),
            None => self.tokens.name()?.join("."),
        })
    }
}

//! Puts a client's values in the place of `$1` and so on. Each is one token, so it can never be read as SQL.

use datafusion::sql::sqlparser::tokenizer::{Token, TokenWithSpan};
use itertools::Itertools;

use super::encoding::{self, Formats};
use crate::error::{EngineError, Result, reject, sqlstate};
use crate::syntax::{self, Tokens};
use crate::types::SqlType;
use crate::types::decimal::Decimal;

pub struct Parsed {
    tokens: Vec<TokenWithSpan>,
    /// Each parameter's type, or 0 where the client named none.
    oids: Vec<u32>,
}

impl Parsed {
    pub fn new(tokens: Vec<TokenWithSpan>, mut oids: Vec<u32>) -> Self {
        // The placeholders of a PREPARE are its own.
        if !Tokens(&tokens).at("prepare") {
            let count = tokens.iter().filter_map(position).max().map_or(0, |last| last + 1);
            oids.resize(count.max(oids.len()), 0);
        }
        Self { tokens, oids }
    }

    /// One without a type is asked for as text, and read as a quoted literal is.
    pub fn oids(&self) -> Vec<u32> {
        self.oids.iter().map(|&oid| if oid == 0 { encoding::VARCHAR } else { oid }).collect()
    }

    pub fn with_nulls(&self) -> Result<Vec<TokenWithSpan>> {
        self.with_values(&vec![None; self.oids.len()], &Formats::default())
    }

    pub fn with_values(
        &self,
        values: &[Option<&[u8]>],
        formats: &Formats,
    ) -> Result<Vec<TokenWithSpan>> {
        if values.len() != self.oids.len() {
            let (given, wanted) = (values.len(), self.oids.len());
            reject!(UNDEFINED_PARAMETER, "{given} parameters were given, and {wanted} are needed");
        }
        let read = |(at, (value, &oid)): (usize, (&Option<&[u8]>, &u32))| {
            let ty = encoding::type_of(oid);
            let text = value.map(|bytes| encoding::text(bytes, ty, formats.is_binary(at)));
            literal(text.transpose()?, ty)
        };
        let literals: Vec<_> = values.iter().zip(&self.oids).enumerate().map(read).try_collect()?;
        let mut tokens = Vec::with_capacity(self.tokens.len());
        for token in &self.tokens {
            match position(token).and_then(|at| literals.get(at)) {
                Some(literal) => tokens.extend_from_slice(literal),
                None => tokens.push(token.clone()),
            }
        }
        Ok(tokens)
    }
}

fn position(spanned: &TokenWithSpan) -> Option<usize> {
    let Token::Placeholder(name) = &spanned.token else { return None };
    usize::from(name.strip_prefix('$')?.parse::<u16>().ok()?).checked_sub(1)
}

fn literal(text: Option<String>, ty: Option<SqlType>) -> Result<Vec<TokenWithSpan>> {
    let form = match (&text, ty) {
        // A DECIMAL has the digits that its value has.
        (Some(text), Some(SqlType::Decimal { .. })) => {
            let invalid = || {
                let message = format!("invalid input syntax for type numeric: \"{text}\"");
                EngineError::rejected(sqlstate::INVALID_TEXT_REPRESENTATION, message)
            };
            return syntax::tokens(&format!("({})", Decimal::parse(text).ok_or_else(invalid)?));
        }
        (Some(_), Some(SqlType::Varbyte { .. })) => "FROM_HEX(NULL)".to_owned(),
        (_, Some(ty)) if !ty.is_string() => format!("CAST(NULL AS {ty})"),
        _ => "NULL".to_owned(),
    };
    let mut tokens = syntax::tokens(&form)?;
    if let (Some(text), Some(null)) = (text, tokens.iter_mut().find(|own| syntax::is(own, "null")))
    {
        null.token = Token::SingleQuotedString(text);
    }
    Ok(tokens)
}

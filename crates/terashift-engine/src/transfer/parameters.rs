//! The parameters of COPY and UNLOAD: which exist, what each takes, and which exclude each other.

use rustc_hash::FxHashMap;

use crate::error::{EngineError, Result};
use crate::syntax::Tokens;

#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    Nothing,
    Text,
    OptionalText,
    Word,
    Count,
    /// ON, OFF and the like, or nothing for ON.
    Switch,
    /// A number with an optional unit.
    Size,
    Columns,
    /// Redshift has the parameter and the engine does not.
    Unsupported,
}

pub struct Grammar {
    pub parameters: &'static [(Takes, &'static str)],
    /// A parameter, and those that cannot come with it.
    pub conflicts: &'static [(&'static str, &'static str)],
}

const SHARED: &[(Takes, &str)] = &[
    (Takes::Nothing, "csv parquet gzip escape manifest"),
    (
        Takes::Text,
        "iam_role credentials access_key_id secret_access_key session_token region delimiter fixedwidth null",
    ),
    (Takes::Unsupported, "bzip2 zstd json master_symmetric_key"),
];

const SHARED_CONFLICTS: &[(&str, &str)] = &[
    ("csv", "fixedwidth parquet escape"),
    ("fixedwidth", "delimiter"),
    ("parquet", "delimiter fixedwidth escape null gzip"),
];

pub struct Parameters(FxHashMap<String, Vec<String>>);

impl Parameters {
    pub fn parse(mut tokens: Tokens, grammar: &Grammar) -> Result<Self> {
        let mut given = Self(FxHashMap::default());
        while !tokens.is_empty() && !tokens.at(";") {
            tokens.eat_any(&["format as", "format", "with"]);
            let start = tokens;
            let name = tokens.word()?;
            let known = SHARED
                .iter()
                .chain(grammar.parameters)
                .find(|(_, names)| names.split(' ').any(|known| known == name));
            let (takes, _) = known.ok_or_else(|| start.unexpected())?;
            tokens.eat("as");
            let values = match takes {
                Takes::Unsupported => {
                    return Err(EngineError::not_modelled(format!(
                        "the parameter {}",
                        name.to_uppercase()
                    )));
                }
                _ if name == "iam_role" && tokens.eat("default") => Vec::new(),
                _ => takes.read(&mut tokens)?,
            };
            if given.0.insert(name, values).is_some() {
                return Err(EngineError::syntax("conflicting or redundant options"));
            }
        }
        tokens.expect_end()?;
        for (name, others) in
            SHARED_CONFLICTS.iter().chain(grammar.conflicts).filter(|(name, _)| given.has(name))
        {
            if let Some(other) = others.split(' ').find(|other| given.has(other)) {
                return Err(EngineError::not_in_redshift(
                    format!("{name} is not compatible with {other}").to_uppercase(),
                ));
            }
        }
        Ok(given)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn values(&self, name: &str) -> &[String] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.values(name).first().map(String::as_str)
    }

    pub fn count(&self, name: &str) -> usize {
        self.text(name).and_then(|digits| digits.parse().ok()).unwrap_or(0)
    }

    /// A parameter that is one ASCII character, perhaps still written as `\t` or in octal.
    pub fn character(&self, name: &str, default: u8) -> Result<u8> {
        let Some(text) = self.text(name) else { return Ok(default) };
        let character = match text.as_bytes() {
            [only] => Some(*only),
            b"\\t" => Some(b'\t'),
            _ => text
                .strip_prefix('\\')
                .and_then(|octal| u8::from_str_radix(octal, 8).ok())
                .filter(u8::is_ascii),
        };
        character.ok_or_else(|| {
            EngineError::syntax(format!("{} must be a single ASCII character", name.to_uppercase()))
        })
    }

    pub fn delimiter(&self) -> Result<u8> {
        self.character("delimiter", if self.has("csv") { b',' } else { b'|' })
    }

    /// The widths in `label:width,label:width`, which must be one for each of `columns`.
    pub fn widths(&self, columns: usize) -> Result<Option<Vec<usize>>> {
        let Some(specification) = self.text("fixedwidth") else { return Ok(None) };
        let widths = specification
            .split(',')
            .map(|field| field.split_once(':')?.1.trim().parse::<u16>().ok().map(usize::from));
        let widths = widths.collect::<Option<Vec<_>>>().filter(|widths| widths.len() == columns);
        widths.map(Some).ok_or_else(|| {
            EngineError::syntax("the FIXEDWIDTH specification must give each column a width")
        })
    }

    /// An S3 address needs credentials, though the engine never looks at them.
    pub fn check_authorization(&self, address: &str) -> Result<()> {
        if address.contains("://")
            && !["iam_role", "credentials", "access_key_id"].iter().any(|name| self.has(name))
        {
            return Err(EngineError::syntax("cannot reach S3 without a credentials clause"));
        }
        Ok(())
    }
}

impl Takes {
    fn read(self, tokens: &mut Tokens) -> Result<Vec<String>> {
        Ok(match self {
            Self::Nothing | Self::Unsupported => Vec::new(),
            Self::Text => vec![tokens.string()?],
            Self::OptionalText => tokens.string().into_iter().collect(),
            Self::Word => vec![tokens.word()?],
            Self::Count => vec![tokens.count()?.to_string()],
            Self::Switch => match tokens.eat_any(&["off", "false", "on", "true", "preset", "auto"])
            {
                Some("off" | "false") => vec!["off".to_owned()],
                _ => Vec::new(),
            },
            Self::Size => {
                let size = tokens.parse(|parser| parser.parse_number_value())?.to_string();
                vec![size, tokens.eat_any(&["mb", "gb"]).unwrap_or("mb").to_owned()]
            }
            Self::Columns => {
                tokens.expect("by")?;
                tokens.arguments(Tokens::word)?
            }
        })
    }
}

//! Rewrites a statement so that it names only scratch schemas, or says that it must not be sent.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use terashift_engine::syntax::{Kind, Outline};
use terashift_review::sql_text::{Place, names, runs};

use crate::validation::deployment::Definition;

const DEFAULT_SCHEMA: &str = "public";
/// System objects and functions that reach past any schema, by the start of their names.
const FORBIDDEN: [&str; 9] =
    ["pg_", "set_config", "dblink", "lo_", "setval", "nextval", "query_to_", "external", "exfunc"];

pub(super) struct Scratch {
    /// The scratch schema of each of the conversion's own.
    renamed: BTreeMap<String, String>,
    /// Those that the cluster had before.
    existing: FxHashSet<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Confined {
    /// It creates, changes or drops something in a scratch schema, or picks one as the default.
    Definition(String),
    /// An EXPLAIN.
    Query(String),
    /// The scratch schemas and transactions stand in for it.
    Needless,
    Withheld,
}

impl Scratch {
    pub fn new<'a>(definitions: &[Definition], existing: impl Iterator<Item = &'a str>) -> Scratch {
        let own = definitions.iter().filter_map(|definition| match Outline::of(&definition.sql) {
            Outline::Creates { kind: Kind::Schema, name } => {
                names(&name).next().map(|(_, name)| name)
            }
            _ => None,
        });
        let run: u64 = rand::random();
        let renamed = own
            .chain([DEFAULT_SCHEMA.to_owned()])
            .unique()
            .zip(0..)
            .map(|(own, number)| (own, format!("terashift_{run:016x}_{number:04}")));
        Scratch { renamed: renamed.collect(), existing: existing.map(str::to_lowercase).collect() }
    }

    pub fn schemas(&self) -> impl Iterator<Item = &str> {
        self.renamed.values().map(String::as_str)
    }

    pub fn default_path(&self) -> String {
        format!("SET search_path TO {}", self.renamed[DEFAULT_SCHEMA])
    }

    /// Puts the user's own names back into a message.
    pub fn restore(&self, message: &str) -> String {
        self.renamed
            .iter()
            .fold(message.to_owned(), |message, (own, scratch)| message.replace(scratch, own))
    }

    pub fn confine(&self, sql: &str) -> Confined {
        let words = names(sql).take(4).map(|(_, word)| word).collect_vec();
        let rewritten = |confined: fn(String) -> Confined| {
            self.rewritten(sql).map_or(Confined::Withheld, confined)
        };
        match (Outline::of(sql), &words.iter().map(String::as_str).collect_vec()[..]) {
            (Outline::Creates { kind: Kind::Schema, .. }, _)
            | (_, ["begin" | "commit" | "end" | "rollback" | "lock", ..]) => Confined::Needless,
            (Outline::Creates { .. }, _) | (_, ["drop" | "alter", "table" | "view", ..])
                if !may_move(sql) =>
            {
                rewritten(Confined::Definition)
            }
            (Outline::Writes, _) | (_, ["select" | "with", ..]) => {
                rewritten(|sql| Confined::Query(format!("EXPLAIN {sql}")))
            }
            (_, ["set", "search_path", "to", schema]) => {
                self.renamed.get(*schema).map_or(Confined::Withheld, |scratch| {
                    Confined::Definition(format!("SET search_path TO {scratch}"))
                })
            }
            _ => Confined::Withheld,
        }
    }

    /// `None` if it may name anything that the cluster had before.
    fn rewritten(&self, sql: &str) -> Option<String> {
        // Servers differ on where such strings and comments end, and so on what is code.
        if sql.contains("\\'")
            || sql.contains("U&")
            || sql.contains("u&")
            || sql.split("/*").skip(1).any(|comment| !comment.contains("*/"))
        {
            return None;
        }
        let (mut out, mut copied) = (String::new(), 0);
        for ((range, name), next) in names(sql).zip(names(sql).skip(1).map(Some).chain([None])) {
            if FORBIDDEN.iter().any(|start| {
                name.starts_with(start)
                    && (*start != "external" || name == *start)
                    && (*start != "lo_" || sql[range.end..].starts_with('('))
            }) {
                return None;
            }
            if !next.is_some_and(|(next, _)| is_dot(&sql[range.end..next.start])) {
                continue;
            }
            match self.renamed.get(&name) {
                // After a database's name, it would be another database's schema.
                Some(_) if sql[..range.start].trim_end().ends_with('.') => return None,
                Some(scratch) => {
                    out.extend([&sql[copied..range.start], scratch]);
                    copied = range.end;
                }
                None if self.existing.contains(&name)
                    || sql[..range.start].trim_end().ends_with('.')
                        && !out.ends_with(char::is_numeric) =>
                {
                    return None;
                }
                None => {}
            }
        }
        Some(out + &sql[copied..])
    }
}

impl Confined {
    /// The statements that apply a definition, whether or not its object is deployed already.
    pub fn replacing(self) -> Vec<String> {
        let Confined::Definition(sql) = self else { return Vec::new() };
        let room = match Outline::of(&sql) {
            Outline::Creates { kind: Kind::Table, name } => {
                Some(format!("DROP TABLE IF EXISTS {name} CASCADE"))
            }
            Outline::Creates { kind: Kind::View, name } => {
                Some(format!("DROP VIEW IF EXISTS {name} CASCADE"))
            }
            // These were sent with the deployment.
            Outline::Creates { .. } => return Vec::new(),
            _ => None,
        };
        room.into_iter().chain([sql]).collect()
    }
}

/// Whether it may give an object to another schema or owner, as a late-binding view does not.
fn may_move(sql: &str) -> bool {
    let words = names(sql).map(|(_, word)| word).collect_vec();
    let own = match &words[..] {
        [own @ .., no, _, binding] if no == "no" && binding == "binding" => own,
        all => all,
    };
    own.iter().any(|word| word == "schema" || word == "owner")
}

/// Whether the code in the text between two names is one dot.
fn is_dot(between: &str) -> bool {
    runs(between)
        .filter(|(place, _)| *place == Place::Code)
        .flat_map(|(_, range)| between[range].chars())
        .filter(|c| !c.is_whitespace() && !"/*-".contains(*c))
        .eq(['.'])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn confine(sql: &str) -> Confined {
        let renamed = [("dw", "s0"), ("public", "s1")]
            .map(|(own, scratch)| (own.to_owned(), scratch.to_owned()));
        Scratch {
            renamed: renamed.into(),
            existing: ["dw", "payroll"].map(String::from).into_iter().collect(),
        }
        .confine(sql)
    }

    #[test]
    fn own_schemas_are_renamed_in_any_spelling_but_not_in_strings() {
        let expected = "EXPLAIN SELECT t.a, 'dw.t' FROM s0.t, s0 /* c */ . u, s1.v";
        assert_eq!(
            confine("SELECT t.a, 'dw.t' FROM \"DW\".t, dw /* c */ . u, public.v"),
            Confined::Query(expected.into())
        );
    }

    #[test]
    fn what_could_reach_outside_is_withheld() {
        for sql in [
            "DELETE FROM payroll.pay",
            "CREATE VIEW dw.v AS SELECT * FROM \"Payroll\".pay",
            "SELECT * FROM prod.dw.t",
            "SELECT * FROM prod.other.t",
            "CREATE TABLE dw.t AS SELECT set_config('search_path', 'payroll', false)",
            "ALTER TABLE dw.t SET SCHEMA payroll",
            "DROP SCHEMA dw CASCADE",
            "SET search_path TO payroll",
            "GRANT SELECT ON dw.t TO PUBLIC",
            "CREATE USER loader PASSWORD DISABLE",
            "CALL dw.p()",
            "UNLOAD ('SELECT 1') TO 's3://b/k' IAM_ROLE DEFAULT",
        ] {
            assert_eq!(confine(sql), Confined::Withheld, "{sql}");
        }
    }
}

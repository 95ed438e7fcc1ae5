//! The objects that unparsed statements meant to define, so that they are counted with the rest.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use terashift_ir::{ObjectKind, Status};

use crate::Manifest;

/// No more words than this stand between CREATE and the kind, as in `MULTISET GLOBAL TEMPORARY`.
const MODIFIERS: usize = 4;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UnparsedObject {
    /// As the statement writes it.
    pub name: String,
    pub kind: ObjectKind,
    pub file: u32,
    pub statement: u32,
}

impl UnparsedObject {
    /// `sources` has the text of each of the manifest's files.
    pub fn all_in<'a>(
        manifest: &Manifest,
        sources: impl Iterator<Item = &'a str>,
    ) -> Vec<UnparsedObject> {
        let mut found = Vec::new();
        for ((file, record), source) in (0..).zip(&manifest.files).zip(sources) {
            let unparsed =
                (0..).zip(&record.statements).filter(|own| own.1.status == Status::Unparsed);
            found.extend(unparsed.filter_map(|(statement, own)| {
                let (start, end) = own.source_span;
                let (kind, name) = defined_by(source.get(start as usize..end as usize)?)?;
                Some(UnparsedObject { name, kind, file, statement })
            }));
        }
        if !found.is_empty() {
            let objects = manifest.objects.iter();
            let sites: FxHashSet<_> =
                objects.clone().map(|own| (own.file, own.statement)).collect();
            let mut names: FxHashSet<_> = objects.map(|own| own.name.to_lowercase()).collect();
            found.retain(|own| {
                !sites.contains(&(own.file, own.statement)) && names.insert(own.name.to_lowercase())
            });
        }
        found
    }
}

/// The permanent object that a statement's first words name.
pub fn defined_by(statement: &str) -> Option<(ObjectKind, String)> {
    let mut in_quotes = false;
    let words = statement.split(|c: char| {
        in_quotes ^= c == '"';
        !in_quotes && (c.is_whitespace() || "(,;".contains(c))
    });
    let mut words = words.filter(|word| !word.is_empty());
    let kind_of = |word: &str| match word.to_ascii_uppercase().as_str() {
        "TABLE" => Some(ObjectKind::Table),
        "VIEW" => Some(ObjectKind::View),
        "MACRO" => Some(ObjectKind::Macro),
        "PROCEDURE" => Some(ObjectKind::Procedure),
        "FUNCTION" => Some(ObjectKind::Function),
        "TRIGGER" => Some(ObjectKind::Trigger),
        "TYPE" => Some(ObjectKind::Type),
        "DATABASE" => Some(ObjectKind::Database),
        "USER" => Some(ObjectKind::User),
        "JOIN" => Some(ObjectKind::JoinIndex),
        _ => None,
    };
    let kind = match words.next()?.to_ascii_uppercase().as_str() {
        "CT" => ObjectKind::Table,
        "CV" => ObjectKind::View,
        "CM" => ObjectKind::Macro,
        "CREATE" | "REPLACE" => words
            .by_ref()
            .take(MODIFIERS + 1)
            .take_while(|word| !word.eq_ignore_ascii_case("VOLATILE"))
            .find_map(kind_of)?,
        _ => return None,
    };
    // INDEX follows JOIN.
    let name = words.nth(usize::from(kind == ObjectKind::JoinIndex))?;
    Some((kind, name.replace('"', "")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_permanent_definitions_name_an_object() {
        let table = Some((ObjectKind::Table, "dw.a b".to_owned()));
        assert_eq!(defined_by("create multiset table dw.\"a b\",FALLBACK (^"), table);
        assert_eq!(
            defined_by("CREATE JOIN INDEX j AS ^"),
            Some((ObjectKind::JoinIndex, "j".into()))
        );
        assert_eq!(defined_by("CREATE VOLATILE TABLE t (^"), None);
        assert_eq!(defined_by("DROP TABLE t ^"), None);
    }
}

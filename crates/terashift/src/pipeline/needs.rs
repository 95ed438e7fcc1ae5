//! The schemas and support routines that must exist before converted files run.

use std::collections::BTreeMap;

use terashift_bind::Uses;
use terashift_convert::{Options, is_in_another_database, redshift_schema};
use terashift_ir::{Converted, Name, ObjectKind, ObjectName, StatementKind};

#[derive(Default)]
pub(super) struct Needs {
    /// Each with whether a converted statement creates it.
    schemas: Vec<(Name, bool)>,
    pub support: Vec<&'static str>,
}

impl Needs {
    /// Each thing once, in order of name.
    pub fn of_all<'a>(files: impl Iterator<Item = &'a Needs>) -> Needs {
        let mut all = Needs::default();
        let mut schemas = BTreeMap::<&Name, bool>::new();
        for file in files {
            all.support.extend(&file.support);
            for (schema, is_created) in &file.schemas {
                *schemas.entry(schema).or_default() |= is_created;
            }
        }
        schemas.retain(|schema, _| !schema.is("public") && !is_in_another_database(schema));
        all.schemas
            .extend(schemas.into_iter().map(|(name, is_created)| (name.clone(), is_created)));
        all.support.sort_unstable();
        all.support.dedup();
        all
    }

    pub fn schemas(&self) -> impl Iterator<Item = &Name> {
        self.schemas.iter().map(|(schema, _)| schema)
    }

    /// Those that no converted statement creates.
    pub fn assumed_schemas(&self) -> impl Iterator<Item = &Name> {
        self.schemas.iter().filter(|(_, is_created)| !is_created).map(|(schema, _)| schema)
    }

    pub fn add_statement(&mut self, statement: &Converted, uses: &Uses, options: &Options) {
        if statement.status().is_converted() {
            self.support.extend(&statement.support);
        }
        for output in statement.kept() {
            self.schemas.extend(match &output.kind {
                StatementKind::CreatePrincipal(create) if create.kind == ObjectKind::Database => {
                    Some((create.name.clone(), true))
                }
                StatementKind::UseDatabase(schema) => Some((schema.clone(), false)),
                _ => output
                    .redshift_object()
                    .and_then(|(_, name)| Some((name.database.clone()?, false))),
            });
            // Redshift lets a view name a missing table, but not a missing schema.
            if let StatementKind::CreateView(_) = output.kind {
                uses.missing.iter().for_each(|(name, _)| self.add_home_of(name, options));
            }
        }
    }

    /// `name` is Teradata's.
    pub fn add_home_of(&mut self, name: &ObjectName, options: &Options) {
        self.schemas.extend(name.database.iter().map(|own| (redshift_schema(own, options), false)));
    }
}

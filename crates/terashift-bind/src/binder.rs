//! The state of binding one script, and the lookup of tables and routines from it.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use terashift_ir::{
    Finding, Name, ObjectId, ObjectName, Relation, RelationRef, Signature, SourceId, Span, Type,
    Variable,
};

use crate::catalog::Entry;
use crate::flow::Flow;
use crate::query::KnownCte;
use crate::scope::Scope;
use crate::{Catalog, Options, Site, system};

/// What a statement needs from outside its own script.
#[derive(Clone, Debug, Default)]
pub struct Uses {
    pub objects: Vec<ObjectId>,
    /// Tables, views and routines that the repository does not define.
    pub missing: Vec<(ObjectName, Span)>,
}

pub(crate) struct Binder<'a> {
    pub options: &'a Options<'a>,
    /// Absent when binding again, which trusts the relations that the statement carries.
    pub catalog: Option<&'a Catalog>,
    pub default_database: Option<Name>,
    /// What the script has created or altered so far, which hides the catalog's version.
    pub overlay: FxHashMap<ObjectName, Entry>,
    pub volatile: FxHashMap<Name, Arc<Relation>>,
    pub flow: Flow,
    /// The file's own statement in hand.
    pub site: Option<Site>,
    /// Innermost last, like `ctes` and `variables`.
    pub scopes: Vec<Scope>,
    pub ctes: Vec<KnownCte>,
    pub variables: Vec<(Variable, Type)>,
    pub findings: Vec<Finding>,
    pub uses: Uses,
    sources_seen: u32,
}

impl<'a> Binder<'a> {
    pub fn new(
        catalog: Option<&'a Catalog>,
        default_database: Option<Name>,
        options: &'a Options,
    ) -> Self {
        Binder {
            options,
            catalog,
            default_database,
            overlay: FxHashMap::default(),
            volatile: FxHashMap::default(),
            flow: Flow::default(),
            site: None,
            scopes: Vec::new(),
            ctes: Vec::new(),
            variables: Vec::new(),
            findings: Vec::new(),
            uses: Uses::default(),
            sources_seen: 0,
        }
    }

    pub fn report(&mut self, finding: Finding) {
        if !self.findings.contains(&finding) {
            self.findings.push(finding);
        }
    }

    pub fn next_source(&mut self) -> SourceId {
        self.sources_seen += 1;
        SourceId(self.sources_seen)
    }

    pub fn qualify(&self, name: &mut ObjectName) {
        if name.database.is_none() {
            name.database.clone_from(&self.default_database);
        }
    }

    /// Resolves a table or view that the statement needs.
    pub fn relation(&mut self, reference: &mut RelationRef) {
        if !self.optional_relation(reference) && !system::is_system(&reference.name) {
            self.note_missing(&reference.name, reference.span);
        }
    }

    /// Resolves a table or view that need not exist. Returns whether it does.
    pub fn optional_relation(&mut self, reference: &mut RelationRef) -> bool {
        if self.catalog.is_none() {
            reference.relation =
                reference.relation.take().or_else(|| system::relation(&reference.name));
            return true;
        }
        if let Some(volatile) = self.volatile_table(&reference.name) {
            reference.name.database = None;
            reference.relation = Some(volatile);
            return true;
        }
        if let Some(database) = self.default_database.as_ref()
            && self.flow.doubts_database
            && reference.name.database.is_none()
        {
            let consequence = format!(
                "{} was taken to be in {database}, but a branch can pass over the DATABASE statement",
                reference.name
            );
            self.report(Finding::review("skipped-database", reference.span, consequence));
        }
        self.qualify(&mut reference.name);
        let entry = self.entry(&reference.name, reference.span);
        reference.relation = match &entry {
            Some(Entry::Relation(relation)) => Some(relation.clone()),
            Some(Entry::Routine(_) | Entry::Opaque) => None,
            None => system::relation(&reference.name),
        };
        entry.is_some() || reference.relation.is_some()
    }

    /// Qualifies `name`, if it is a routine of the repository.
    pub fn routine(&mut self, name: &mut ObjectName, span: Span) -> Option<Arc<Signature>> {
        let mut qualified = name.clone();
        self.qualify(&mut qualified);
        if !self.catalog?.has_routine(&qualified) && !self.overlay.contains_key(&qualified) {
            return None;
        }
        let Entry::Routine(signature) = self.entry(&qualified, span)? else { return None };
        *name = qualified;
        Some(signature)
    }

    pub fn note_missing(&mut self, name: &ObjectName, span: Span) {
        if !self.uses.missing.iter().any(|(noted, _)| noted == name) {
            self.uses.missing.push((name.clone(), span));
        }
    }

    /// A volatile table lives in its user's space, so only a bare name or that user's can reach it.
    fn volatile_table(&self, name: &ObjectName) -> Option<Arc<Relation>> {
        let table = self.volatile.get(&name.name)?;
        let is_permanent = || {
            self.overlay.contains_key(name)
                || self.catalog.and_then(|catalog| catalog.find(name)).is_some()
        };
        (name.database.is_none() || !is_permanent()).then(|| table.clone())
    }

    fn entry(&mut self, name: &ObjectName, span: Span) -> Option<Entry> {
        if let Some(entry) = self.overlay.get(name) {
            return Some(entry.clone());
        }
        let catalog = self.catalog?;
        let id = catalog.find(name)?;
        if !self.uses.objects.contains(&id) {
            self.uses.objects.push(id);
        }
        if let Some(conflicted) = catalog.conflict_behind(id) {
            let consequence = format!(
                "{} has different definitions in the repository, so this was converted without its column types",
                conflicted.name
            );
            self.report(Finding::review("conflicting-definitions", span, consequence));
        }
        Some(catalog.entry(id))
    }
}

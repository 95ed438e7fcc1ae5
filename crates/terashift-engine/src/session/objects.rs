//! Adds and removes tables and views, and keeps the catalog's cross-references right.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use super::{LockMode, Session};
use crate::catalog::{
    Column, Definition, Entry, Key, QualifiedName, Relation, RelationId, undefined_schema,
};
use crate::error::{Result, reject};

impl Session {
    /// Where an object of this name is made. A leading `#` makes a table temporary.
    pub(crate) fn new_name(&self, written: &[String], temporary: bool) -> Result<QualifiedName> {
        let scope = self.scope();
        match written {
            [name] if temporary || name.starts_with('#') => {
                Ok(QualifiedName::new(&*self.temp_schema, name))
            }
            [name] => match scope.current_schema() {
                Some(schema) => Ok(QualifiedName::new(schema, name)),
                None => reject!(INVALID_SCHEMA_NAME, "no schema has been selected to create in"),
            },
            _ if temporary || written.last().is_some_and(|name| name.starts_with('#')) => {
                reject!(INVALID_TABLE_DEFINITION, "temporary tables may not specify a schema name")
            }
            _ => {
                let name = scope.candidates(written, false)?.remove(0);
                if scope.catalog.has_schema(&name.schema) {
                    Ok(name)
                } else {
                    Err(undefined_schema(&name.schema))
                }
            }
        }
    }

    /// The table or view of this name, as it is once locked.
    pub(crate) fn locked(&mut self, name: &[String], mode: LockMode) -> Result<Arc<Relation>> {
        let mut relation = self.scope().relation(name)?;
        loop {
            let key = relation.key();
            self.transaction.lock(&key, mode)?;
            relation = self.scope().relation(name)?;
            if relation.key() == key {
                return Ok(relation);
            }
        }
    }

    /// Locks a name, and gives what has it.
    pub(crate) fn occupant(&mut self, name: &QualifiedName) -> Result<Option<Arc<Relation>>> {
        self.transaction.lock(&Key::Relation(name.clone()), LockMode::Write)?;
        Ok(self.transaction.catalog().relation(name).cloned())
    }

    /// Adds a relation whose name must be free.
    pub(crate) fn add(&mut self, relation: Relation) -> Result<()> {
        if self.occupant(&relation.name)?.is_some() {
            reject!(DUPLICATE_TABLE, "relation \"{}\" already exists", relation.name.name);
        }
        self.check_external_use(&relation)?;
        for object in relation.dependencies() {
            self.transaction
                .set(Key::Dependent(Box::new(object), relation.id), Some(Entry::Present))?;
        }
        self.transaction.set(Key::Id(relation.id), Some(Entry::Name(relation.name.clone())))?;
        self.store(relation)
    }

    fn check_external_use(&self, relation: &Relation) -> Result<()> {
        let catalog = self.transaction.catalog();
        let schema = catalog.get(&Key::Schema(relation.name.schema.clone()));
        if matches!(schema, Some(Entry::ExternalSchema)) != relation.is_external() {
            reject!(
                FEATURE_NOT_SUPPORTED,
                "an external schema holds external tables, and no other schema does"
            );
        }
        let read = relation.view().into_iter().flat_map(|view| view.bindings.values());
        let mut read = read.filter_map(|binding| catalog.relation_by_id(binding.relation));
        if relation.table().is_none() && read.any(|own| own.is_external()) {
            reject!(
                FEATURE_NOT_SUPPORTED,
                "a view of an external table needs WITH NO SCHEMA BINDING"
            );
        }
        Ok(())
    }

    /// Keeps a new version of a relation that has the same name and depends on the same objects.
    pub(crate) fn store(&mut self, relation: Relation) -> Result<()> {
        self.transaction.set(relation.key(), Some(Entry::Relation(Arc::new(relation))))
    }

    pub(crate) fn replace(&mut self, old: &Relation, new: Relation) -> Result<()> {
        self.remove(old)?;
        self.add(new)
    }

    /// Drops relations with the views that read them and the foreign keys that point at them, if `cascade` allows.
    pub(crate) fn drop_relations(
        &mut self,
        relations: &[Arc<Relation>],
        cascade: bool,
    ) -> Result<()> {
        relations.iter().try_for_each(|relation| self.remove(relation))?;
        relations.iter().try_for_each(|relation| {
            let object = format!("{} {}", relation.kind(), relation.name.name);
            self.drop_dependents(&Key::Id(relation.id), &object, cascade)
        })
    }

    /// `object` is what an error calls `key`.
    pub(crate) fn drop_dependents(&mut self, key: &Key, object: &str, cascade: bool) -> Result<()> {
        let dependents = self.transaction.catalog().dependents(key);
        dependents
            .iter()
            .try_for_each(|dependent| self.drop_dependent(dependent, key, object, cascade))
    }

    /// Drops a view, or a table's foreign keys to `key`.
    pub(crate) fn drop_dependent(
        &mut self,
        listed: &Relation,
        key: &Key,
        object: &str,
        cascade: bool,
    ) -> Result<()> {
        // The drop of another may have taken it along.
        let Some(dependent) = self.transaction.catalog().relation_by_id(listed.id).cloned() else {
            return Ok(());
        };
        if !cascade {
            let (kind, name) = (dependent.kind(), &dependent.name.name);
            reject!(
                DEPENDENT_OBJECTS_EXIST,
                "cannot drop {object} because {kind} {name} depends on it"
            );
        } else if dependent.view().is_some() {
            return self.drop_relations(&[dependent], true);
        }
        let mut freed = Relation::clone(&dependent);
        freed.change_table(|table, _| {
            table
                .constraints
                .retain(|constraint| constraint.references.map(Key::Id).as_ref() != Some(key));
            Ok(())
        })?;
        self.replace(&dependent, freed)
    }

    pub(super) fn drop_temporary_tables(&mut self) -> Result<()> {
        let temporary: Vec<_> =
            self.transaction.catalog().relations_in(&self.temp_schema).cloned().collect();
        self.drop_relations(&temporary, true)
    }

    fn remove(&mut self, relation: &Relation) -> Result<()> {
        let references = relation
            .dependencies()
            .into_iter()
            .map(|object| Key::Dependent(Box::new(object), relation.id));
        let mut keys = [relation.key(), Key::Id(relation.id)].into_iter().chain(references);
        keys.try_for_each(|key| self.transaction.set(key, None))
    }
}

impl Relation {
    /// Takes an id that no relation of any engine has had.
    pub(crate) fn new(name: QualifiedName, columns: Vec<Column>, definition: Definition) -> Self {
        static NEXT_ID: AtomicU32 = AtomicU32::new(100_000);
        Self {
            id: RelationId(NEXT_ID.fetch_add(1, Ordering::Relaxed)),
            name,
            columns,
            definition,
            comment: None,
            created: chrono::Utc::now(),
        }
    }
}

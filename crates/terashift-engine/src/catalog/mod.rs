//! What a database holds. A catalog is persistent: a copy costs nothing, and a change a logarithm of its size.

mod name;
mod relation;
mod routine;
mod scope;
mod system;

use std::ops::Bound;
use std::sync::Arc;

use rpds::RedBlackTreeMapSync;

pub use name::QualifiedName;
pub use relation::{
    Binding, Column, Constraint, Definition, Distribution, Identity, Relation, RelationId,
    RelationKind, SortKey, SortStyle, Table, View,
};
pub use routine::{Parameter, ParameterMode, ParameterType, Procedure, SqlFunction};
pub use scope::{Scope, Source, TableSource, Usage, Viewpoint, undefined_schema};

/// What is looked up, locked and merged on commit.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    Schema(String),
    Relation(QualifiedName),
    /// Finds a relation again after it is renamed.
    Id(RelationId),
    Functions(QualifiedName),
    Procedures(QualifiedName),
    Principal(PrincipalKind, String),
    /// The second cannot outlive the first.
    Dependent(Box<Key>, RelationId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum PrincipalKind {
    User,
    Group,
    Role,
}

#[derive(Clone, Debug)]
pub enum Entry {
    /// The key says everything.
    Present,
    /// A schema that holds only external tables.
    ExternalSchema,
    Relation(Arc<Relation>),
    Name(QualifiedName),
    /// Every overload of a name.
    Functions(Arc<[Arc<SqlFunction>]>),
    Procedures(Arc<[Arc<Procedure>]>),
}

#[derive(Clone, Debug)]
pub struct Catalog {
    entries: RedBlackTreeMapSync<Key, Entry>,
    /// Whether a table or view was ever given a name that keeps its case.
    has_capitals: bool,
}

impl Catalog {
    /// A new database's: the schema `public` and one user.
    pub fn owned_by(user: &str) -> Self {
        let keys = [
            Key::Schema("public".to_owned()),
            Key::Principal(PrincipalKind::User, user.to_owned()),
        ];
        Self {
            entries: keys.into_iter().map(|key| (key, Entry::Present)).collect(),
            has_capitals: false,
        }
    }

    pub fn get(&self, key: &Key) -> Option<&Entry> {
        self.entries.get(key)
    }

    pub fn contains(&self, key: &Key) -> bool {
        self.entries.contains_key(key)
    }

    /// Whether both hold the very same entry, or neither has one.
    pub fn agrees_on(&self, other: &Self, key: &Key) -> bool {
        match (self.get(key), other.get(key)) {
            (Some(ours), Some(theirs)) => std::ptr::eq(ours, theirs),
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        }
    }

    /// Adds, replaces or removes an entry.
    pub fn set(&mut self, key: Key, entry: Option<Entry>) {
        self.has_capitals |= matches!(&key, Key::Relation(name) if name.name.bytes().any(|byte| byte.is_ascii_uppercase()));
        match entry {
            Some(entry) => self.entries.insert_mut(key, entry),
            None => drop(self.entries.remove_mut(&key)),
        }
    }

    pub fn has_schema(&self, schema: &str) -> bool {
        self.contains(&Key::Schema(schema.to_owned()))
    }

    pub fn relation(&self, name: &QualifiedName) -> Option<&Arc<Relation>> {
        match self.get(&Key::Relation(name.clone()))? {
            Entry::Relation(relation) => Some(relation),
            _ => None,
        }
    }

    pub fn relation_by_id(&self, id: RelationId) -> Option<&Arc<Relation>> {
        match self.get(&Key::Id(id))? {
            Entry::Name(name) => self.relation(name),
            _ => None,
        }
    }

    pub fn functions(&self, name: &QualifiedName) -> &[Arc<SqlFunction>] {
        match self.get(&Key::Functions(name.clone())) {
            Some(Entry::Functions(overloads)) => overloads,
            _ => &[],
        }
    }

    pub fn procedures(&self, name: &QualifiedName) -> &[Arc<Procedure>] {
        match self.get(&Key::Procedures(name.clone())) {
            Some(Entry::Procedures(overloads)) => overloads,
            _ => &[],
        }
    }

    /// Every entry from `first` on, in order.
    pub fn from(&self, first: Key) -> impl Iterator<Item = (&Key, &Entry)> {
        self.entries.range((Bound::Included(first), Bound::Unbounded))
    }

    pub fn schemas(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map_while(|key| match key {
            Key::Schema(name) => Some(name.as_str()),
            _ => None,
        })
    }

    pub fn principals(&self, kind: PrincipalKind) -> impl Iterator<Item = &str> {
        self.from(Key::Principal(kind, String::new())).map_while(move |(key, _)| match key {
            Key::Principal(found, name) if *found == kind => Some(name.as_str()),
            _ => None,
        })
    }

    /// The relations of one schema, by name.
    pub fn relations_in(&self, schema: &str) -> impl Iterator<Item = &Arc<Relation>> {
        self.from(Key::Relation(QualifiedName::new(schema, ""))).map_while(move |(_, entry)| {
            match entry {
                Entry::Relation(relation) if relation.name.schema == schema => Some(relation),
                _ => None,
            }
        })
    }

    /// The views that read `object`, and the tables whose foreign keys point at it.
    pub fn dependents(&self, object: &Key) -> Vec<Arc<Relation>> {
        self.from(Key::Dependent(Box::new(object.clone()), RelationId(0)))
            .map_while(|(key, _)| match key {
                Key::Dependent(on, dependent) if **on == *object => Some(*dependent),
                _ => None,
            })
            .filter_map(|id| self.relation_by_id(id).cloned())
            .collect()
    }
}

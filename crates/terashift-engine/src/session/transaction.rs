//! A transaction: a snapshot of the catalog with its own changes on top.
//!
//! Every change takes a lock that is held to the end, so nothing committed is ever overwritten by an older copy.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::database::{Database, LockMode, SessionId, Snapshot, isolation_violation};
use crate::catalog::{Catalog, Entry, Key, QualifiedName, Relation};
use crate::error::{Result, reject};

pub struct Transaction {
    pub read_only: bool,
    database: Arc<Database>,
    session: SessionId,
    start: Snapshot,
    catalog: Catalog,
    read: FxHashSet<Key>,
    written: FxHashSet<Key>,
    locked: FxHashSet<Key>,
    /// Tables that others changed after the snapshot, with the rows that this transaction has added since.
    newer: FxHashMap<Key, Arc<Relation>>,
}

impl Transaction {
    pub(super) fn new(database: Arc<Database>, session: SessionId) -> Self {
        let start = database.snapshot();
        Self {
            read_only: false,
            database,
            session,
            catalog: start.catalog.clone(),
            start,
            read: FxHashSet::default(),
            written: FxHashSet::default(),
            locked: FxHashSet::default(),
            newer: FxHashMap::default(),
        }
    }

    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// What the next statement would see.
    pub(super) fn next_catalog(&self) -> Catalog {
        if self.is_fresh() { self.database.snapshot().catalog } else { self.catalog.clone() }
    }

    /// The snapshot is that of the first statement to touch a table.
    pub(super) fn start_statement(&mut self) {
        if self.is_fresh() {
            self.advance(self.database.snapshot());
        }
    }

    /// Locks an entry that is yet to be looked at, and catches up with whoever held it if that is safe.
    pub fn lock(&mut self, key: &Key, mode: LockMode) -> Result<()> {
        let latest = self.acquire(key, mode)?;
        if self.is_fresh() || !self.start.catalog.agrees_on(&latest.catalog, key) {
            self.advance(latest);
        }
        Ok(())
    }

    /// Adds, replaces or removes an entry.
    pub fn set(&mut self, key: Key, entry: Option<Entry>) -> Result<()> {
        if self.read_only {
            reject!(READ_ONLY_TRANSACTION, "transaction is read-only");
        }
        let latest = self.acquire(&key, LockMode::Write)?;
        if !self.start.catalog.agrees_on(&latest.catalog, &key) {
            return Err(isolation_violation(&key));
        }
        self.written.insert(key.clone());
        self.catalog.set(key, entry);
        Ok(())
    }

    /// The version of a locked table that this transaction would commit, if its snapshot holds an older one.
    pub(super) fn newer_version(&self, relation: &Relation) -> Result<Option<Arc<Relation>>> {
        let (key, latest) = (relation.key(), self.database.snapshot().catalog);
        if self.start.catalog.agrees_on(&latest, &key) {
            return Ok(None);
        }
        let shape = |relation: &Relation| {
            relation.columns.iter().map(|column| (column.id, column.ty)).collect::<Vec<_>>()
        };
        let newer = self.newer.get(&key).or(latest.relation(&relation.name));
        let newer =
            newer.filter(|newer| newer.id == relation.id && shape(newer) == shape(relation));
        newer.cloned().map(Some).ok_or_else(|| isolation_violation(&key))
    }

    /// Keeps a table that was only added to, as this transaction sees it and as it will be committed.
    pub(super) fn set_both(&mut self, seen: Relation, newer: Relation) {
        self.written.insert(seen.key());
        self.newer.insert(seen.key(), Arc::new(newer));
        self.catalog.set(seen.key(), Some(Entry::Relation(Arc::new(seen))));
    }

    /// Notes that a query reads these tables. `false` if it had to wait for a LOCK, and so must look at them again.
    pub(super) fn read(&mut self, tables: Vec<QualifiedName>) -> Result<bool> {
        let keys: Vec<Key> = tables.into_iter().map(Key::Relation).collect();
        for key in &keys {
            if self.database.wait_to_read(self.session, key)? {
                self.advance(self.database.snapshot());
                return Ok(false);
            }
        }
        self.read.extend(keys);
        Ok(true)
    }

    pub(super) fn commit(&mut self) -> Result<()> {
        let change = |key: &Key| match self.newer.get(key) {
            Some(newer) => (key.clone(), Some(Entry::Relation(newer.clone()))),
            None => (key.clone(), self.catalog.get(key).cloned()),
        };
        let committed = self.database.commit(
            &self.start,
            &self.read,
            self.written.iter().map(change).collect(),
        );
        self.rollback();
        committed
    }

    pub(super) fn rollback(&mut self) {
        self.database.release(self.locked.drain());
        *self = Self::new(self.database.clone(), self.session);
    }

    fn is_fresh(&self) -> bool {
        self.read.is_empty() && self.written.is_empty()
    }

    fn acquire(&mut self, key: &Key, mode: LockMode) -> Result<Snapshot> {
        let latest = self.database.lock(self.session, key, mode)?;
        self.locked.insert(key.clone());
        Ok(latest)
    }

    /// Moves to a later snapshot if all that was read is the same in it: the transaction might as well have begun then.
    fn advance(&mut self, latest: Snapshot) {
        let unchanged = |key| self.start.catalog.agrees_on(&latest.catalog, key);
        if latest.commits == self.start.commits
            || !self.read.iter().chain(&self.written).all(unchanged)
        {
            return;
        }
        let mut catalog = latest.catalog.clone();
        self.written
            .iter()
            .for_each(|key| catalog.set(key.clone(), self.catalog.get(key).cloned()));
        (self.start, self.catalog) = (latest, catalog);
    }
}

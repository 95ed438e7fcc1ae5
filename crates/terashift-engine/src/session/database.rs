//! What sessions share: the committed catalog, and the locks on its entries.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::catalog::{Catalog, Entry, Key};
use crate::error::{EngineError, Result, reject, sqlstate};

pub type SessionId = u32;

pub struct Database {
    state: Mutex<State>,
    released: Condvar,
}

#[derive(Clone)]
pub struct Snapshot {
    pub catalog: Catalog,
    /// How many transactions had committed.
    pub commits: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum LockMode {
    /// Keeps out other writers.
    Write,
    /// Keeps out readers too.
    Exclusive,
}

struct State {
    committed: Snapshot,
    locks: FxHashMap<Key, (SessionId, LockMode)>,
    /// The lock that each blocked session waits for.
    waiting: FxHashMap<SessionId, Key>,
    /// The commit number of the last transaction that read each table.
    last_read: FxHashMap<Key, u64>,
}

impl Database {
    pub fn new(catalog: Catalog) -> Arc<Self> {
        let state = State {
            committed: Snapshot { catalog, commits: 0 },
            locks: FxHashMap::default(),
            waiting: FxHashMap::default(),
            last_read: FxHashMap::default(),
        };
        Arc::new(Self { state: Mutex::new(state), released: Condvar::new() })
    }

    pub fn snapshot(&self) -> Snapshot {
        self.state().committed.clone()
    }

    /// Waits for the lock, and tells what is committed once it is held.
    pub fn lock(&self, session: SessionId, key: &Key, mode: LockMode) -> Result<Snapshot> {
        let (mut state, _) = self.once_free(session, key, LockMode::Write)?;
        let (_, held) = state.locks.entry(key.clone()).or_insert((session, mode));
        *held = mode.max(*held);
        Ok(state.committed.clone())
    }

    /// Waits while another session keeps readers out, and tells whether it had to.
    pub fn wait_to_read(&self, session: SessionId, key: &Key) -> Result<bool> {
        Ok(self.once_free(session, key, LockMode::Exclusive)?.1)
    }

    pub fn release(&self, keys: impl Iterator<Item = Key>) {
        let mut state = self.state();
        keys.for_each(|key| _ = state.locks.remove(&key));
        self.released.notify_all();
    }

    /// Applies a transaction's changes, whose locks it holds.
    ///
    /// One that missed another's write must come before it in a serial order, and one whose write another missed must
    /// come after that one. A transaction of which both are true is refused.
    pub fn commit(
        &self,
        start: &Snapshot,
        read: &FxHashSet<Key>,
        changes: Vec<(Key, Option<Entry>)>,
    ) -> Result<()> {
        let mut state = self.state();
        let missed_a_write =
            read.iter().any(|key| !start.catalog.agrees_on(&state.committed.catalog, key));
        let was_missed =
            |key| state.last_read.get(key).is_some_and(|&commit| commit > start.commits);
        if let Some((key, _)) = changes.iter().find(|(key, _)| missed_a_write && was_missed(key)) {
            return Err(isolation_violation(key));
        }
        state.committed.commits += 1;
        let number = state.committed.commits;
        state.last_read.extend(read.iter().map(|key| (key.clone(), number)));
        for (key, entry) in changes {
            if entry.is_none() {
                state.last_read.remove(&key);
            }
            state.committed.catalog.set(key, entry);
        }
        Ok(())
    }

    /// Waits until no other session holds `key` in `obstacle` or a stronger mode.
    fn once_free(
        &self,
        session: SessionId,
        key: &Key,
        obstacle: LockMode,
    ) -> Result<(MutexGuard<'_, State>, bool)> {
        let mut state = self.state();
        let mut waited = false;
        while let Some(&(holder, mode)) = state.locks.get(key)
            && holder != session
            && mode >= obstacle
        {
            let awaited = |waiter: &SessionId| Some(state.locks.get(state.waiting.get(waiter)?)?.0);
            let mut chain =
                std::iter::successors(Some(holder), awaited).take(state.waiting.len() + 1);
            if chain.any(|blocker| blocker == session) {
                reject!(DEADLOCK_DETECTED, "deadlock detected");
            }
            state.waiting.insert(session, key.clone());
            state = self.released.wait(state).unwrap_or_else(PoisonError::into_inner);
            state.waiting.remove(&session);
            waited = true;
        }
        Ok((state, waited))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn isolation_violation(key: &Key) -> EngineError {
    let object = match key {
        Key::Relation(name) => format!("table {name}"),
        _ => "the catalog".to_owned(),
    };
    EngineError::rejected(
        sqlstate::INTERNAL_ERROR,
        format!("1023: Serializable isolation violation on {object}"),
    )
}

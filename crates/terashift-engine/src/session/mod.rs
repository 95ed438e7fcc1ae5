//! The database, and a connection to it.

use crate::error::{EngineError, Result};
use crate::{Options, Outcome, TableDescription};

/// One database. Its clones share it.
#[derive(Clone)]
pub struct Engine {
    options: Options,
}

impl Engine {
    pub fn new(options: Options) -> Self {
        Self { options }
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn session(&self) -> Session {
        Session { options: self.options.clone() }
    }

    /// An isolated copy of what is committed, made in constant time.
    pub fn fork(&self) -> Self {
        self.clone()
    }
}

/// A connection, with its own settings, temporary tables and transaction. Every call blocks.
pub struct Session {
    options: Options,
}

impl Session {
    /// Runs one statement.
    pub fn execute(&mut self, sql: &str) -> Result<Outcome> {
        Err(EngineError::unsupported(sql))
    }

    /// Binds and plans one statement, and changes nothing. A query's outcome has its columns and no rows.
    pub fn check(&mut self, sql: &str) -> Result<Outcome> {
        self.execute(sql)
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Appends rows that give every column as text, converted as INSERT converts it. `table` is written as in SQL.
    pub fn load_rows(&mut self, table: &str, _rows: &[Vec<Option<String>>]) -> Result<Outcome> {
        self.execute(table)
    }

    /// `name` is written as in SQL.
    pub fn describe(&self, name: &str) -> Result<TableDescription> {
        Err(EngineError::unsupported(name))
    }

    /// Every table and view that the session can see, by schema and name.
    pub fn tables(&self) -> Vec<TableDescription> {
        Vec::new()
    }
}

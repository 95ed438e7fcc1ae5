//! Statements that write rows.

use crate::{Expr, Name, Query, RelationRef, TableRef, TemporalQualifier};

#[derive(Clone, Debug, PartialEq)]
pub struct Insert {
    pub table: RelationRef,
    pub columns: Vec<Name>,
    pub source: InsertSource,
    /// *Teradata only.* LOGGING ERRORS.
    pub logs_errors: bool,
    /// *Teradata only.*
    pub temporal: Vec<TemporalQualifier>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum InsertSource {
    /// One row. An empty slot is a NULL literal.
    Values(Vec<Expr>),
    Query(Box<Query>),
    DefaultValues,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Update {
    /// As written, this may be the alias of a table in `from`. *Bound:* it is the table itself,
    /// which then is not in `from`.
    pub target: TableRef,
    pub from: Vec<TableRef>,
    pub assignments: Vec<Assignment>,
    pub filter: Option<Expr>,
    /// *Teradata only.*
    pub else_insert: Option<Box<Insert>>,
    /// *Teradata only.*
    pub temporal: Vec<TemporalQualifier>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub column: Name,
    pub value: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Delete {
    /// Like [`Update::target`]. For `DELETE FROM a, b` it is `a`, and `using` holds `b`.
    pub target: TableRef,
    pub using: Vec<TableRef>,
    pub filter: Option<Expr>,
    /// *Teradata only.*
    pub temporal: Vec<TemporalQualifier>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Merge {
    pub target: TableRef,
    /// `USING VALUES (…)` is lowered to a derived table with no FROM.
    pub source: TableRef,
    pub on: Expr,
    pub matched: Option<MergeAction>,
    pub not_matched: Option<MergeInsert>,
    /// *Teradata only.* LOGGING ERRORS.
    pub logs_errors: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MergeAction {
    Update(Vec<Assignment>),
    Delete,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MergeInsert {
    pub columns: Vec<Name>,
    pub values: Vec<Expr>,
}

/// *Teradata only.* ABORT, or ROLLBACK with a message or a condition.
#[derive(Clone, Debug, PartialEq)]
pub struct Abort {
    pub message: Option<Expr>,
    pub from: Vec<TableRef>,
    pub filter: Option<Expr>,
}

impl Insert {
    pub fn new(table: RelationRef, columns: Vec<Name>, source: InsertSource) -> Insert {
        Insert { table, columns, source, logs_errors: false, temporal: Vec::new() }
    }
}

impl From<Query> for InsertSource {
    fn from(query: Query) -> InsertSource {
        InsertSource::Query(Box::new(query))
    }
}

walk!(Insert { temporal, table, source });
walk!(
    enum InsertSource {
        Values(values),
        Query(query),
        DefaultValues,
    }
);
walk!(Update { temporal, target, from, assignments, filter, else_insert });
walk!(Assignment { value });
walk!(Delete { temporal, target, using, filter });
walk!(Merge { target, source, on, matched, not_matched });
walk!(
    enum MergeAction {
        Update(assignments),
        Delete,
    }
);
walk!(MergeInsert { values });
walk!(Abort { message, from, filter });

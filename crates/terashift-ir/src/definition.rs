//! Statements on objects other than tables: views, indexes, databases, comments and rights.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    Index, Name, PartitionLevel, PrimaryIndex, Query, RelationRef, RoutineHeader, Signature, Text,
};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "lowercase")]
pub enum ObjectKind {
    /// A schema on Redshift.
    Database,
    User,
    Role,
    Profile,
    Table,
    View,
    #[strum(to_string = "join index")]
    JoinIndex,
    #[strum(to_string = "hash index")]
    HashIndex,
    Macro,
    Procedure,
    Function,
    Trigger,
    Type,
    #[strum(to_string = "foreign server")]
    ForeignServer,
    Authorization,
    /// *Redshift only.*
    #[strum(to_string = "materialized view")]
    MaterializedView,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CreateView {
    /// *Bound:* its relation is the view as created.
    pub name: RelationRef,
    pub replace: bool,
    pub column_names: Vec<Name>,
    /// A RECURSIVE VIEW is lowered to a view over a recursive CTE of the same name.
    /// *Bound:* shared with the relation, until one of them changes.
    pub query: Arc<Query>,
    pub kind: ViewKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ViewKind {
    /// *Teradata only.* With `checked`, WITH CHECK OPTION.
    Teradata {
        checked: bool,
    },
    /// *Teradata only.*
    JoinIndex {
        primary_index: PrimaryIndex,
        partitioning: Vec<PartitionLevel>,
    },
    /// *Redshift only,* like the rest.
    LateBinding,
    Bound,
    Materialized {
        auto_refresh: bool,
        design: crate::TableDesign,
    },
}

/// *Teradata only.* CREATE INDEX, or with `hash_index` CREATE HASH INDEX.
#[derive(Clone, Debug, PartialEq)]
pub struct CreateIndex {
    pub table: RelationRef,
    pub indexes: Vec<Index>,
    pub hash_index: bool,
}

/// *Teradata only.* The index is known by its name or by its columns.
#[derive(Clone, Debug, PartialEq)]
pub struct DropIndex {
    pub table: RelationRef,
    pub index: Index,
}

/// A database, user, role or profile; its space, password and other options are not kept.
#[derive(Clone, Debug, PartialEq)]
pub struct CreatePrincipal {
    pub kind: ObjectKind,
    pub name: Name,
    /// A user with permanent space can hold objects, and so is a database too.
    pub has_space: bool,
    pub default_database: Option<Name>,
}

/// Only tables, views and join indexes have their `relation` bound; a database is a bare name.
#[derive(Clone, Debug, PartialEq)]
pub struct DropObject {
    pub kind: ObjectKind,
    pub name: RelationRef,
    pub if_exists: bool,
    /// DROP TEMPORARY TABLE: the session's rows go, and the definition stays.
    pub instance_only: bool,
    /// *Redshift only.*
    pub cascade: bool,
}

/// SHOW or HELP of a table, view or routine, which fails if there is none.
#[derive(Clone, Debug, PartialEq)]
pub struct Show {
    pub kind: ObjectKind,
    pub name: RelationRef,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rename {
    pub kind: ObjectKind,
    pub from: RelationRef,
    pub to: RelationRef,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CommentOn {
    /// Absent when the source leaves it out; the binder then fills it in if it can.
    pub kind: Option<ObjectKind>,
    pub object: RelationRef,
    pub column: Option<Name>,
    /// Absent when the statement only reads the comment.
    pub text: Option<Text>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Grant {
    pub revoke: bool,
    pub privileges: Vec<Privilege>,
    pub on: GrantTarget,
    pub grantees: Vec<Grantee>,
    /// WITH GRANT OPTION or WITH ADMIN OPTION; in a REVOKE, GRANT OPTION FOR.
    pub delegable: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Privilege {
    /// Upper case with single blanks, such as `CREATE TABLE`; a role's name as written.
    pub name: Name,
    pub columns: Vec<Name>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum GrantTarget {
    /// Roles or system privileges are granted.
    Nothing,
    Database(Name),
    Object {
        kind: Option<ObjectKind>,
        name: RelationRef,
    },
    /// *Bound.* A macro, procedure or function of the repository.
    Routine {
        name: RelationRef,
        signature: Arc<Signature>,
        /// *Redshift only.*
        header: Option<RoutineHeader>,
    },
    /// *Redshift only.* `ON ALL TABLES IN SCHEMA`, for the kind's objects that exist.
    AllInSchema {
        kind: ObjectKind,
        schema: Name,
    },
    /// *Redshift only.* `FOR TABLES IN SCHEMA`, for future objects too.
    Scoped {
        kind: ObjectKind,
        schema: Name,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Grantee {
    Public,
    /// The binder turns it into a `Role` or `Database` if the repository creates one of that name.
    User(Name),
    Role(Name),
    /// *Teradata only.*
    Database(Name),
    /// *Teradata only.* `ALL name`: the user and everything that it owns.
    Family(Name),
}

/// COLLECT STATISTICS, which is ANALYZE on Redshift; or (*Teradata only*) DROP STATISTICS.
#[derive(Clone, Debug, PartialEq)]
pub struct Statistics {
    pub table: RelationRef,
    /// Each group that is collected together. Empty for the whole table.
    pub column_groups: Vec<Vec<Name>>,
    pub drop: bool,
}

walk!(CreateView { query, name });
walk!(CreateIndex { table });
walk!(DropIndex { table });
walk!(DropObject { name });
walk!(Show { name });
walk!(Rename { from, to });
walk!(CommentOn { object });
walk!(Grant { on });
walk!(enum GrantTarget { Nothing, Database, Object { name }, Routine { name }, AllInSchema, Scoped });
walk!(Statistics { table });

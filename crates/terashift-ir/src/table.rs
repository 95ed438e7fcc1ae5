//! Teradata's table definitions. Everything here is *Teradata only*.

use std::sync::Arc;

use crate::{
    Expr, Name, Query, Relation, RelationRef, Span, Text, TimeDimension, Type, TypePhrases,
};

#[derive(Clone, Debug, PartialEq)]
pub struct CreateTable {
    /// *Bound:* its relation is the table as created, with the columns and indexes that it takes
    /// from `source`, and with the default kind filled in.
    pub name: RelationRef,
    /// As written.
    pub table: Table,
    pub source: Option<TableSource>,
    pub with_data: bool,
    pub if_not_exists: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TableSource {
    Table(RelationRef),
    Query(Box<Query>),
}

/// FALLBACK, journals, CHECKSUM, block options and MAP mean nothing to Redshift, and are not kept.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// SET or MULTISET, if written. Always present in a bound relation.
    pub is_set: Option<bool>,
    pub lifetime: Lifetime,
    /// ON COMMIT PRESERVE ROWS.
    pub preserves_rows: bool,
    pub is_queue: bool,
    pub columns: Vec<ColumnDefinition>,
    /// Those written on a column too.
    pub constraints: Vec<Constraint>,
    pub primary_index: PrimaryIndex,
    pub partitioning: Vec<PartitionLevel>,
    pub secondary_indexes: Vec<Index>,
    pub derived_periods: Vec<DerivedPeriod>,
    /// A foreign table's USING clauses.
    pub external: Vec<ExternalSetting>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lifetime {
    #[default]
    Permanent,
    Volatile,
    GlobalTemporary,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ColumnDefinition {
    pub name: Name,
    pub declared: TypePhrases,
    /// *Bound.*
    pub ty: Type,
    /// `Some(false)` for an explicit NULL.
    pub not_null: Option<bool>,
    pub default: Option<Box<ColumnDefault>>,
    pub identity: Option<Box<Identity>>,
    pub compression: Option<Compression>,
    /// AS VALIDTIME or AS TRANSACTIONTIME; also GENERATED ALWAYS AS ROW START or END.
    pub temporal: Option<TimeDimension>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ColumnDefault {
    Value(Expr),
    /// WITH DEFAULT: zero, blanks or now, by type.
    OfType,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Identity {
    pub always: bool,
    pub start: i128,
    pub increment: i128,
    pub min: Option<i128>,
    pub max: Option<i128>,
    pub cycle: bool,
}

/// Compression affects storage only, so the listed values are counted and not kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    /// Bare COMPRESS, or a list of NULL alone.
    Nulls,
    Values {
        count: u32,
    },
    Algorithm,
    /// NO COMPRESS, in an ALTER.
    Removed,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Constraint {
    pub name: Option<Name>,
    pub kind: ConstraintKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ConstraintKind {
    PrimaryKey(Vec<Name>),
    Unique(Vec<Name>),
    Check(Expr),
    ForeignKey(Box<ForeignKey>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct ForeignKey {
    pub columns: Vec<Name>,
    pub parent: RelationRef,
    pub parent_columns: Vec<Name>,
    /// False for WITH NO CHECK OPTION.
    pub enforced: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum PrimaryIndex {
    #[default]
    Unspecified,
    /// NO PRIMARY INDEX.
    None,
    /// Also a PRIMARY AMP or PRIMARY TIME index.
    Columns(Index),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Index {
    pub name: Option<Name>,
    pub unique: bool,
    pub columns: Vec<Name>,
    /// The column of ORDER BY VALUES or ORDER BY HASH.
    pub ordered_by: Option<Name>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PartitionLevel {
    Rows(Expr),
    Columns,
}

/// `PERIOD FOR name (begin, end)`.
#[derive(Clone, Debug, PartialEq)]
pub struct DerivedPeriod {
    pub name: Name,
    pub begin: Name,
    pub end: Name,
    pub temporal: Option<TimeDimension>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ExternalSetting {
    pub name: Name,
    pub value: Text,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AlterTable {
    /// *Bound:* the table as it was before.
    pub table: RelationRef,
    /// Empty when only storage options change.
    pub actions: Vec<AlterAction>,
    /// *Bound.*
    pub after: Option<Arc<Relation>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum AlterAction {
    /// On a column that exists, this changes the attributes that it names.
    AddColumn(ColumnDefinition),
    DropColumn(Name),
    DropIdentity(Name),
    RenameColumn {
        from: Name,
        to: Name,
    },
    AddConstraint(Constraint),
    /// With neither a name nor a kind, every unnamed CHECK.
    DropConstraint {
        name: Option<Name>,
        kind: Option<ConstraintKind>,
    },
    ModifyPrimaryIndex(PrimaryIndex),
    /// Empty for NOT PARTITIONED.
    Repartition(Vec<PartitionLevel>),
    /// ADD RANGE, DROP RANGE or TO CURRENT. With `removes_rows`, rows left outside are deleted or moved.
    ChangeRanges {
        removes_rows: bool,
    },
}

impl Table {
    pub fn column(&self, name: &Name) -> Option<&ColumnDefinition> {
        self.columns.iter().find(|column| column.name == *name)
    }

    /// Every set of columns that Teradata keeps unique, the primary index first.
    pub fn unique_keys(&self) -> impl Iterator<Item = &[Name]> {
        let primary = match &self.primary_index {
            PrimaryIndex::Columns(index) => Some(index),
            PrimaryIndex::Unspecified | PrimaryIndex::None => None,
        };
        let indexes =
            primary.into_iter().chain(&self.secondary_indexes).filter(|index| index.unique);
        let constraints = self.constraints.iter().filter_map(|constraint| match &constraint.kind {
            ConstraintKind::PrimaryKey(columns) | ConstraintKind::Unique(columns) => {
                Some(&columns[..])
            }
            ConstraintKind::Check(_) | ConstraintKind::ForeignKey(_) => None,
        });
        indexes.map(|index| &index.columns[..]).chain(constraints)
    }
}

walk!(CreateTable { source, table, name });
walk!(
    enum TableSource {
        Table(table),
        Query(query),
    }
);
walk!(Table { columns, constraints, partitioning });
walk!(ColumnDefinition { default });
walk!(
    enum ColumnDefault {
        Value(value),
        OfType,
    }
);
walk!(Constraint { kind });
walk!(
    enum ConstraintKind {
        PrimaryKey,
        Unique,
        Check(condition),
        ForeignKey(key),
    }
);
walk!(ForeignKey { parent });
walk!(
    enum PartitionLevel {
        Rows(expr),
        Columns,
    }
);
walk!(AlterTable { table, actions });
walk!(
    enum AlterAction {
        AddColumn(column),
        DropColumn,
        DropIdentity,
        RenameColumn,
        AddConstraint(constraint),
        DropConstraint,
        ModifyPrimaryIndex,
        Repartition(levels),
        ChangeRanges,
    }
);

//! Queries and the tables that they read.

use std::sync::Arc;

use crate::{Call, Column, ColumnDefinition, Expr, Name, ObjectName, RelationRef, Span};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    pub with: Vec<Cte>,
    pub body: QueryBody,
    pub order_by: Vec<OrderKey>,
    /// *Redshift only.*
    pub limit: Option<Expr>,
    pub span: Span,
    /// *Bound.* Absent when a star reads a table whose columns are unknown.
    pub columns: Option<Arc<[Column]>>,
}

/// The binder puts CTEs in dependency order, since Teradata lets one name a later one.
#[derive(Clone, Debug, PartialEq)]
pub struct Cte {
    pub name: Name,
    pub column_names: Vec<Name>,
    /// *Bound.* It reads itself.
    pub recursive: bool,
    pub query: Query,
}

#[derive(Clone, Debug, PartialEq)]
pub enum QueryBody {
    Select(Box<Select>),
    /// A run of one operator, flat so that 500 branches are not 500 levels.
    SetOperation {
        op: SetOperator,
        all: bool,
        branches: Vec<QueryBody>,
    },
    /// A parenthesised branch with a WITH or ORDER BY of its own.
    Nested(Box<Query>),
}

impl Default for QueryBody {
    fn default() -> QueryBody {
        QueryBody::Select(Box::default())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetOperator {
    Union,
    Intersect,
    Except,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Select {
    pub distinct: bool,
    pub top: Option<Box<Top>>,
    /// *Teradata only.*
    pub normalize: Option<Normalize>,
    pub items: Vec<SelectItem>,
    pub from: Vec<TableRef>,
    pub filter: Option<Expr>,
    pub group_by: Vec<Expr>,
    pub having: Option<Expr>,
    pub qualify: Option<Expr>,
    /// *Teradata only.*
    pub sample: Option<Box<Sample>>,
    /// *Teradata only.*
    pub expand: Option<Box<Expand>>,
    /// *Teradata only.* A qualifier before the SELECT.
    pub temporal: Vec<TemporalQualifier>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SelectItem {
    pub expr: Expr,
    /// Also set by `(NAMED x)`.
    pub alias: Option<Name>,
    /// *Bound.* The binder expands every star whose columns it knows, except under EXISTS.
    pub from_star: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Top {
    pub count: Expr,
    /// *Teradata only,* like `with_ties`.
    pub percent: bool,
    pub with_ties: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Normalize {
    MeetsOrOverlaps,
    Overlaps,
    Meets,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    pub with_replacement: bool,
    /// One stratum with no condition, unless the clause has WHENs.
    pub strata: Vec<Stratum>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stratum {
    pub condition: Option<Expr>,
    /// Row counts or fractions, one for each SAMPLEID.
    pub sizes: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expand {
    pub period: Expr,
    /// References to it are `Binding::Unresolved` columns of the period's type.
    pub alias: Name,
    pub step: ExpandStep,
    pub within: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExpandStep {
    Granule,
    Interval(Expr),
    Anchor { anchor: Name, whole_period: bool, at: Option<Expr> },
}

#[derive(Clone, Debug, PartialEq)]
pub struct TemporalQualifier {
    /// Absent where the qualifier covers both.
    pub dimension: Option<TimeDimension>,
    pub scope: TemporalScope,
    pub bounds: Vec<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeDimension {
    Valid,
    Transaction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TemporalScope {
    Current,
    AsOf,
    Sequenced,
    Nonsequenced,
    Nontemporal,
    Between,
    FromTo,
    ContainedIn,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OrderKey {
    pub expr: Expr,
    /// For Teradata's RANK(x), whose default is descending, the front end applies that default.
    pub descending: bool,
    pub nulls_first: Option<bool>,
}

/// Tells the tables of one statement apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SourceId(pub u32);

#[derive(Clone, Debug, PartialEq)]
pub struct TableRef {
    pub kind: TableKind,
    pub alias: Option<Name>,
    pub column_aliases: Vec<Name>,
    /// *Teradata only.*
    pub temporal: Vec<TemporalQualifier>,
    pub span: Span,
    /// *Bound.*
    pub id: SourceId,
    /// *Bound.* Under the column aliases. Absent for a join, and when unknown.
    pub columns: Option<Arc<[Column]>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TableKind {
    /// The binder also adds one for each table that a statement names outside its FROM.
    Named(RelationRef),
    /// *Bound.* A name that turned out to be a CTE's.
    Cte(Name),
    Derived(Box<Query>),
    Join(Box<Join>),
    Pivot(Box<Pivot>),
    Unpivot(Box<Unpivot>),
    /// *Teradata only.* `TABLE (f(…) RETURNS (…))`, or a table operator.
    Function(Box<TableFunction>),
}

/// A left-deep run of joins, flat so that many joins are not many levels.
#[derive(Clone, Debug, PartialEq)]
pub struct Join {
    pub first: TableRef,
    pub steps: Vec<JoinStep>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct JoinStep {
    pub kind: JoinKind,
    pub table: TableRef,
    pub on: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JoinKind {
    Inner,
    Left,
    Right,
    Full,
    Cross,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pivot {
    pub source: TableRef,
    pub aggregates: Vec<SelectItem>,
    pub keys: Vec<Expr>,
    /// Constants, or `Row`s of them for several keys.
    pub values: Vec<SelectItem>,
    /// *Teradata only.* `IN (SELECT …)`, which leaves `values` empty.
    pub values_query: Option<Query>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Unpivot {
    pub source: TableRef,
    pub include_nulls: bool,
    pub value_columns: Vec<Name>,
    pub label_column: Name,
    pub groups: Vec<UnpivotGroup>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct UnpivotGroup {
    pub columns: Vec<Name>,
    pub label: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TableFunction {
    pub call: Call,
    /// A table operator's ON clauses.
    pub inputs: Vec<TableInput>,
    /// Its USING clauses, each as a call of the clause's name.
    pub settings: Vec<Call>,
    pub returns: Vec<ColumnDefinition>,
    /// HASH BY and LOCAL ORDER BY after a table function.
    pub partition_by: Vec<Expr>,
    pub order_by: Vec<OrderKey>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TableInput {
    pub table: TableRef,
    pub partition_by: Vec<Expr>,
    pub order_by: Vec<OrderKey>,
}

impl QueryBody {
    /// Every SELECT of the body, in order, through set operations and parentheses.
    pub fn selects(&self) -> Vec<&Select> {
        match self {
            QueryBody::Select(select) => vec![select],
            QueryBody::SetOperation { branches, .. } => {
                branches.iter().flat_map(Self::selects).collect()
            }
            QueryBody::Nested(query) => query.body.selects(),
        }
    }

    pub fn selects_mut(&mut self) -> Vec<&mut Select> {
        match self {
            QueryBody::Select(select) => vec![select],
            QueryBody::SetOperation { branches, .. } => {
                branches.iter_mut().flat_map(Self::selects_mut).collect()
            }
            QueryBody::Nested(query) => query.body.selects_mut(),
        }
    }
}

impl SelectItem {
    /// The name by which an outer query knows the item.
    pub fn name(&self) -> Option<&Name> {
        self.alias.as_ref().or_else(|| self.expr.column_name())
    }
}

impl Pivot {
    /// Whether the source's column of this name is used up, and so is no column of the result.
    pub fn consumes(&self, name: &Name) -> bool {
        let is_column = |part: &Expr| part.as_column().is_some_and(|column| column.name == *name);
        self.aggregates
            .iter()
            .map(|item| &item.expr)
            .chain(&self.keys)
            .any(|expr| expr.any(is_column))
    }
}

impl Unpivot {
    /// Like [`Pivot::consumes`].
    pub fn consumes(&self, name: &Name) -> bool {
        self.groups.iter().any(|group| group.columns.contains(name))
    }
}

impl UnpivotGroup {
    pub fn label_or_names(&self) -> Expr {
        let names = || self.columns.iter().map(Name::as_str).collect::<Vec<_>>().join("_");
        self.label.clone().unwrap_or_else(|| Expr::string(names()))
    }
}

impl TableRef {
    /// The name that qualifies its columns.
    pub fn exposed_name(&self) -> Option<&Name> {
        match &self.kind {
            _ if self.alias.is_some() => self.alias.as_ref(),
            TableKind::Named(RelationRef { name: ObjectName { name, .. }, .. })
            | TableKind::Cte(name) => Some(name),
            _ => None,
        }
    }

    pub fn relation(&self) -> Option<&RelationRef> {
        match &self.kind {
            TableKind::Named(relation) => Some(relation),
            _ => None,
        }
    }

    /// The tables that a join is made of; anything else is its own only leaf.
    pub fn leaves(&self) -> Vec<&TableRef> {
        match &self.kind {
            TableKind::Join(join) => {
                let joined = join.steps.iter().map(|step| &step.table);
                std::iter::once(&join.first).chain(joined).flat_map(Self::leaves).collect()
            }
            _ => vec![self],
        }
    }
}

walk!(children of Query { with, body, order_by, limit });
walk!(Cte { query });
walk!(enum QueryBody { Select(select), SetOperation { branches }, Nested(query) });
walk!(children of Select { temporal, top, from, items, filter, group_by, having, qualify, sample, expand });
walk!(SelectItem { expr });
walk!(Top { count });
walk!(Sample { strata });
walk!(Stratum { condition, sizes });
walk!(Expand { period, step, within });
walk!(enum ExpandStep { Granule, Interval(step), Anchor { at } });
walk!(TemporalQualifier { bounds });
walk!(OrderKey { expr });
walk!(children of TableRef { kind, temporal });
walk!(
    enum TableKind {
        Named(relation),
        Cte,
        Derived(query),
        Join(join),
        Pivot(pivot),
        Unpivot(unpivot),
        Function(function),
    }
);
walk!(Join { first, steps });
walk!(JoinStep { table, on });
walk!(Pivot { source, aggregates, keys, values, values_query });
walk!(Unpivot { source, groups });
walk!(UnpivotGroup { label });
walk!(TableFunction { inputs, call, settings, partition_by, order_by });
walk!(TableInput { table, partition_by, order_by });

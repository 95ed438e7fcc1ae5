//! Expressions and predicates. Parentheses are not kept: the tree is the grouping.

use std::sync::Arc;

use crate::{
    ColumnOrigin, DateField, IntervalType, Name, ObjectName, OrderKey, Query, RedshiftType,
    Signature, SourceId, Span, Text, Type, TypePhrases,
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    /// *Bound.* The value's Teradata type; it stays so when the expression is converted.
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Literal(Literal),
    /// A value or expression such as `${RUN_DATE}`, exactly as written.
    Placeholder(Text),
    Column(Box<ColumnRef>),
    /// `:name`, or (*bound*) a bare name that is a routine's parameter or variable.
    Variable(Box<Variable>),
    /// `*` or `t.*`: in `COUNT(*)`, and in a select list until the binder expands it.
    Star(Option<Box<ObjectName>>),
    /// A select item's position, from 1, in GROUP BY or ORDER BY.
    Ordinal(u32),
    /// A bare word among a function's arguments, such as a date part.
    Keyword(Text),
    /// `DEFAULT` as a value of an INSERT or UPDATE.
    Default,
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Binary {
        op: BinaryOp,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    Compare {
        op: Comparison,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    /// Flat, like `Or` and `Concat`, so that a long chain is not a deep tree.
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Concat(Vec<Expr>),
    /// `(a, b)`; with no members, the empty grouping set.
    Row(Vec<Expr>),
    IsNull {
        operand: Box<Expr>,
        negated: bool,
    },
    Between {
        operand: Box<Expr>,
        low: Box<Expr>,
        high: Box<Expr>,
        negated: bool,
    },
    In {
        operand: Box<Expr>,
        values: ValueSet,
        negated: bool,
    },
    /// `a > ALL (…)`.
    Quantified {
        op: Comparison,
        quantifier: Quantifier,
        operand: Box<Expr>,
        values: Box<ValueSet>,
    },
    Like(Box<Like>),
    Exists(Box<Query>),
    Subquery(Box<Query>),
    Case(Box<Case>),
    Call(Box<Call>),
    Extract {
        field: DateField,
        operand: Box<Expr>,
    },
    Trim {
        side: TrimSide,
        characters: Option<Box<Expr>>,
        operand: Box<Expr>,
    },
    /// With no zone, `AT LOCAL`.
    AtTimeZone {
        operand: Box<Expr>,
        zone: Option<Box<Expr>>,
    },
    /// *Teradata only.*
    Cast(Box<Cast>),
    /// *Teradata only.* `(later - earlier) DAY(4) TO SECOND`.
    Difference {
        later: Box<Expr>,
        earlier: Box<Expr>,
        interval: IntervalType,
    },
    /// *Teradata only.* An infix operator on periods, or OVERLAPS on two `Row`s.
    Period {
        op: PeriodOp,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    /// *Teradata only.*
    CaseN(Box<CaseN>),
    /// *Teradata only.*
    RangeN(Box<RangeN>),
    /// *Teradata only.* Dot notation into JSON, or a method call. The front end takes the first
    /// three names of a dotted path for a column; the binder moves those that are not.
    Access {
        base: Box<Expr>,
        steps: Vec<AccessStep>,
    },
    /// *Redshift only.* `CAST`, or `TRY_CAST` when `or_null`.
    RedshiftCast {
        operand: Box<Expr>,
        to: RedshiftType,
        or_null: bool,
    },
}

impl Default for ExprKind {
    fn default() -> ExprKind {
        ExprKind::Literal(Literal::Null)
    }
}

/// Text is held as the value, without quotes or escapes. Placeholders inside it stay as written.
#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Null,
    Boolean(bool),
    /// Decimal digits with an optional point and exponent. A minus sign is a `Negate` around it.
    Number(Text),
    String(Text),
    Bytes(Vec<u8>),
    Date(Text),
    Time(Text),
    Timestamp(Text),
    /// A sign, wherever it was written, leads `value`.
    Interval {
        value: Text,
        interval: IntervalType,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct ColumnRef {
    pub table: Option<ObjectName>,
    pub name: Name,
    /// *Bound.*
    pub binding: Binding,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Binding {
    /// Not bound yet, or one of several tables whose columns are unknown may hold it.
    #[default]
    Unresolved,
    Source {
        source: SourceId,
        /// Its place among the source's columns, if they are known.
        position: Option<u32>,
        /// How many queries out the source is: above 0, the reference is correlated.
        depth: u8,
        origin: Option<ColumnOrigin>,
    },
    /// The select item at this index, named by its alias, `depth` queries out.
    Alias { item: u32, depth: u8 },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// The loop variable or block label before the dot.
    pub record: Option<Name>,
    pub name: Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Power,
    /// *Redshift only,* like the other bit operators.
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    Any,
    All,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ValueSet {
    List(Vec<Expr>),
    Query(Box<Query>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Like {
    pub operand: Expr,
    pub pattern: LikePattern,
    pub escape: Option<Expr>,
    pub negated: bool,
    /// *Redshift only.* ILIKE.
    pub ignore_case: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LikePattern {
    One(Expr),
    /// *Teradata only.* `LIKE ANY (…)`.
    Many {
        quantifier: Quantifier,
        patterns: ValueSet,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub operand: Option<Expr>,
    pub branches: Vec<CaseBranch>,
    pub otherwise: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CaseBranch {
    pub when: Expr,
    pub then: Expr,
}

/// A function call. Special syntax is lowered to plain arguments in source order:
/// `SUBSTRING(a FROM b FOR c)`, `POSITION(a IN b)`, `TRANSLATE(a USING b WITH ERROR)` (the words
/// as `Keyword`s), `BEGIN(p)`, `PERIOD(a, b)`, `ROLLUP(…)`, `GROUPING SETS(…)`, `NEW JSON(…)`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Call {
    /// The binder takes `TD_SYSFNLIB.` and its kin off built-in functions, and upper-cases them.
    pub name: ObjectName,
    pub args: Vec<Expr>,
    /// Written without parentheses, like CURRENT_DATE.
    pub bare: bool,
    /// *Redshift only.* Redshift's own function, whose arguments may still have Teradata's meaning.
    /// The binder keeps the type that it was given.
    pub native: bool,
    pub distinct: bool,
    pub ignore_nulls: bool,
    /// WITHIN GROUP, XMLAGG's ORDER BY, or the sort keys of CSUM, MSUM, MAVG, MDIFF, MLINREG,
    /// QUANTILE and Teradata's RANK, which are then not among `args`.
    pub order_by: Vec<OrderKey>,
    pub window: Option<Box<Window>>,
    /// *Bound.* The repository's function of that name.
    pub routine: Option<Arc<Signature>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Window {
    pub partition_by: Vec<Expr>,
    pub order_by: Vec<OrderKey>,
    /// *Teradata only.*
    pub reset_when: Option<Expr>,
    pub frame: Option<Frame>,
}

/// A ROWS frame; neither dialect has another kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub start: FrameBound,
    pub end: FrameBound,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameBound {
    UnboundedPreceding,
    Preceding(u32),
    CurrentRow,
    Following(u32),
    UnboundedFollowing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrimSide {
    Both,
    Leading,
    Trailing,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Cast {
    pub operand: Expr,
    pub to: TypePhrases,
    pub style: CastStyle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CastStyle {
    /// `CAST(x AS …)`.
    Ansi,
    /// `x (CHAR(4), FORMAT '9999')`.
    Postfix,
    /// `TRYCAST(x AS …)`.
    Try,
    /// Not written: a value stored in a column or variable, or fitted to a set operation's first branch.
    Assignment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PeriodOp {
    Overlaps,
    Contains,
    Meets,
    Precedes,
    Succeeds,
    ImmediatelyPrecedes,
    ImmediatelySucceeds,
    Equals,
    Intersect,
    LeftDifference,
    RightDifference,
    Normalize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CaseN {
    pub conditions: Vec<Expr>,
    pub leftovers: Leftovers,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RangeN {
    pub operand: Expr,
    pub ranges: Vec<PartitionRange>,
    pub leftovers: Leftovers,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PartitionRange {
    /// Absent for `*`.
    pub start: Option<Expr>,
    pub end: RangeEnd,
    pub each: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RangeEnd {
    /// Not written: the range stops short of the next one.
    NextStart,
    Unbounded,
    Inclusive(Expr),
}

/// The extra partitions of CASE_N and RANGE_N.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Leftovers {
    #[default]
    None,
    /// NO CASE or NO RANGE.
    NoMatch,
    Unknown,
    /// `NO CASE OR UNKNOWN`.
    Shared,
    /// `NO CASE, UNKNOWN`.
    Separate,
}

#[derive(Clone, Debug, PartialEq)]
pub enum AccessStep {
    Field(Name),
    Index(Expr),
    /// `..name`, `[*]` or `.*`, which can match many values.
    Wildcard(Option<Name>),
    Method {
        name: Name,
        args: Vec<Expr>,
    },
}

walk!(children of Expr { kind });
walk!(enum ExprKind {
    Literal, Placeholder, Column, Variable, Star, Ordinal, Keyword, Default,
    Negate(operand), Not(operand), Binary { left, right }, Compare { left, right },
    And(operands), Or(operands), Concat(operands), Row(members), IsNull { operand },
    Between { operand, low, high }, In { operand, values }, Quantified { operand, values },
    Like(like), Exists(query), Subquery(query), Case(case), Call(call), Extract { operand },
    Trim { characters, operand }, AtTimeZone { operand, zone }, Cast(cast),
    Difference { later, earlier }, Period { left, right }, CaseN(case), RangeN(range),
    Access { base, steps }, RedshiftCast { operand },
});
walk!(
    enum ValueSet {
        List(values),
        Query(query),
    }
);
walk!(Like { operand, pattern, escape });
walk!(enum LikePattern { One(pattern), Many { patterns } });
walk!(Case { operand, branches, otherwise });
walk!(CaseBranch { when, then });
walk!(Call { args, order_by, window });
walk!(Window { partition_by, order_by, reset_when });
walk!(Cast { operand });
walk!(CaseN { conditions });
walk!(RangeN { operand, ranges });
walk!(PartitionRange { start, end, each });
walk!(
    enum RangeEnd {
        NextStart,
        Unbounded,
        Inclusive(end),
    }
);
walk!(enum AccessStep { Field, Index(index), Wildcard, Method { args } });

//! Short ways to make and inspect nodes. What is made here has no span and an unknown type.

use crate::*;

impl From<ExprKind> for Expr {
    fn from(kind: ExprKind) -> Expr {
        Expr::new(kind, Span::NONE)
    }
}

impl From<Literal> for Expr {
    fn from(literal: Literal) -> Expr {
        ExprKind::Literal(literal).into()
    }
}

impl From<Call> for Expr {
    fn from(call: Call) -> Expr {
        ExprKind::Call(Box::new(call)).into()
    }
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Expr {
        Expr { kind, span, ty: Type::default() }
    }

    pub fn typed(self, ty: impl Into<Type>) -> Expr {
        Expr { ty: ty.into(), ..self }
    }

    /// Moves the expression out, leaving NULL.
    #[inline]
    pub fn take(&mut self) -> Expr {
        std::mem::take(self)
    }

    pub fn integer(value: i64) -> Expr {
        let digits = Expr::from(Literal::Number(format_text!("{}", value.unsigned_abs())));
        let data = if i32::try_from(value).is_ok() { DataType::Integer } else { DataType::BigInt };
        let ty = Type { not_null: true, ..data.into() };
        let digits = digits.typed(ty.clone());
        if value < 0 { Expr::from(ExprKind::Negate(Box::new(digits))).typed(ty) } else { digits }
    }

    pub fn string(value: impl Into<Text>) -> Expr {
        Literal::String(value.into()).into()
    }

    pub fn column(table: Option<Name>, name: Name) -> Expr {
        let column =
            ColumnRef { table: table.map(ObjectName::bare), name, binding: Binding::Unresolved };
        ExprKind::Column(Box::new(column)).into()
    }

    pub fn call(name: &str, args: Vec<Expr>) -> Expr {
        Call::new(name, args).into()
    }

    pub fn binary(self, op: BinaryOp, right: Expr) -> Expr {
        ExprKind::Binary { op, left: Box::new(self), right: Box::new(right) }.into()
    }

    pub fn compare(self, op: Comparison, right: Expr) -> Expr {
        Expr::predicate(ExprKind::Compare { op, left: Box::new(self), right: Box::new(right) })
    }

    pub fn null_test(self, negated: bool) -> Expr {
        Expr::predicate(ExprKind::IsNull { operand: Box::new(self), negated })
    }

    pub fn negation(self) -> Expr {
        Expr::predicate(ExprKind::Not(Box::new(self)))
    }

    /// The conjunction of `conditions`, if there are any.
    pub fn all_of(conditions: impl IntoIterator<Item = Expr>) -> Option<Expr> {
        Expr::chain(conditions.into_iter().flat_map(Expr::into_conjuncts).collect(), ExprKind::And)
    }

    pub fn any_of(conditions: impl IntoIterator<Item = Expr>) -> Option<Expr> {
        Expr::chain(conditions.into_iter().collect(), ExprKind::Or)
    }

    pub fn searched_case(
        branches: impl IntoIterator<Item = (Expr, Expr)>,
        otherwise: Option<Expr>,
    ) -> Expr {
        let branches = branches.into_iter().map(|(when, then)| CaseBranch { when, then }).collect();
        ExprKind::Case(Box::new(Case { operand: None, branches, otherwise })).into()
    }

    /// The value as Teradata would store it in a column or variable of type `ty`.
    pub fn assigned_to(self, ty: &Type) -> Expr {
        let (span, not_null) = (self.span, self.ty.not_null);
        let cast = Cast { operand: self, to: ty.into(), style: CastStyle::Assignment };
        Expr { kind: ExprKind::Cast(Box::new(cast)), span, ty: Type { not_null, ..ty.clone() } }
    }

    pub fn redshift_cast(self, to: RedshiftType) -> Expr {
        ExprKind::RedshiftCast { operand: Box::new(self), to, or_null: false }.into()
    }

    pub fn conjuncts(&self) -> &[Expr] {
        match &self.kind {
            ExprKind::And(operands) => operands,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn into_conjuncts(self) -> Vec<Expr> {
        match self.kind {
            ExprKind::And(operands) => operands,
            _ => vec![self],
        }
    }

    pub fn as_column(&self) -> Option<&ColumnRef> {
        match &self.kind {
            ExprKind::Column(column) => Some(column),
            _ => None,
        }
    }

    #[inline]
    pub fn as_call(&self) -> Option<&Call> {
        match &self.kind {
            ExprKind::Call(call) => Some(call),
            _ => None,
        }
    }

    pub fn as_string(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::Literal(Literal::String(text)) => Some(text),
            _ => None,
        }
    }

    pub fn as_integer(&self) -> Option<i64> {
        match &self.kind {
            ExprKind::Literal(Literal::Number(digits)) => digits.parse().ok(),
            ExprKind::Negate(operand) => operand.as_integer()?.checked_neg(),
            _ => None,
        }
    }

    pub fn is_null_literal(&self) -> bool {
        matches!(self.kind, ExprKind::Literal(Literal::Null))
    }

    /// The name that Teradata gives an unaliased column, which a cast does not take away.
    pub fn column_name(&self) -> Option<&Name> {
        match &self.kind {
            ExprKind::Column(column) => Some(&column.name),
            ExprKind::Cast(cast) => cast.operand.column_name(),
            _ => None,
        }
    }

    fn predicate(kind: ExprKind) -> Expr {
        Expr::from(kind).typed(DataType::Boolean)
    }

    fn chain(mut operands: Vec<Expr>, join: fn(Vec<Expr>) -> ExprKind) -> Option<Expr> {
        if operands.len() > 1 { Some(Expr::predicate(join(operands))) } else { operands.pop() }
    }
}

impl Call {
    pub fn new(name: &str, args: Vec<Expr>) -> Call {
        Call { name: ObjectName::bare(name), args, ..Call::default() }
    }

    /// Whether this calls the built-in function `name`.
    #[inline]
    pub fn is(&self, name: &str) -> bool {
        self.name.name.is(name) && self.name.database.is_none() && self.routine.is_none()
    }
}

impl SelectItem {
    pub fn new(expr: Expr, alias: Option<Name>) -> SelectItem {
        SelectItem { expr, alias, from_star: false }
    }
}

impl OrderKey {
    pub fn ascending(expr: Expr) -> OrderKey {
        OrderKey { expr, descending: false, nulls_first: None }
    }
}

impl From<Select> for Query {
    fn from(select: Select) -> Query {
        Query { span: select.span, ..QueryBody::Select(Box::new(select)).into() }
    }
}

impl From<QueryBody> for Query {
    fn from(body: QueryBody) -> Query {
        Query {
            with: Vec::new(),
            body,
            order_by: Vec::new(),
            limit: None,
            span: Span::NONE,
            columns: None,
        }
    }
}

impl TableRef {
    pub fn new(kind: TableKind, alias: Option<Name>, span: Span) -> TableRef {
        let (column_aliases, temporal) = (Vec::new(), Vec::new());
        TableRef {
            kind,
            alias,
            column_aliases,
            temporal,
            span,
            id: SourceId::default(),
            columns: None,
        }
    }

    pub fn derived(query: Query, alias: impl Into<Name>) -> TableRef {
        TableRef::new(TableKind::Derived(Box::new(query)), Some(alias.into()), Span::NONE)
    }
}

impl From<RelationRef> for TableRef {
    fn from(relation: RelationRef) -> TableRef {
        let span = relation.span;
        TableRef::new(TableKind::Named(relation), None, span)
    }
}

//! Expressions, by list: any form that is not here is refused.

use datafusion::logical_expr::{Expr, Operator};
use datafusion::sql::sqlparser::ast::{self, BinaryOperator, CaseWhen, CastKind, UnaryOperator};

use super::binder::{Binder, foreign, refuse_if};
use super::compare::{between, comparison, in_list, row_comparison};
use super::paths::steps_of;
use super::patterns::{self, Pattern};
use super::rows::node_count;
use crate::error::{EngineError, Result, reject};
use crate::functions::{self, Operator as Arithmetic};
use crate::types::{CastMode, SqlType, Typed, cast};

/// DataFusion names every node after all those below it, so its cost grows with the square of the depth.
const MAX_EXPRESSION_DEPTH: usize = 2000;
/// Some forms write an operand out more than once, and nesting multiplies that.
const MAX_EXPRESSION_NODES: usize = 500_000;

pub fn boolean(expr: Expr) -> Typed {
    Typed::new(expr, SqlType::Boolean)
}

pub fn negated_if(negated: bool, condition: Expr) -> Expr {
    if negated { Expr::Not(Box::new(condition)) } else { condition }
}

impl Binder<'_> {
    pub fn expr(&mut self, expr: &ast::Expr) -> Result<Typed> {
        if self.expression_depth >= MAX_EXPRESSION_DEPTH {
            return Err(EngineError::not_modelled(format!(
                "an expression over {MAX_EXPRESSION_DEPTH} operators deep"
            )));
        }
        self.expression_depth += 1;
        let value = stacker::maybe_grow(256 << 10, 8 << 20, || self.value(expr));
        self.expression_depth -= 1;
        let value = value?;
        let may_repeat = matches!(
            expr,
            ast::Expr::Case { .. } | ast::Expr::Function(_) | ast::Expr::Cast { .. }
        );
        if may_repeat && node_count(&value.expr) > MAX_EXPRESSION_NODES {
            return Err(EngineError::not_modelled(format!(
                "an expression that expands to over {MAX_EXPRESSION_NODES} operations"
            )));
        }
        Ok(value)
    }

    pub fn exprs<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e ast::Expr>,
    ) -> Result<Vec<Typed>> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    /// An expression that must be true or false. `place` names its clause or operator.
    pub fn condition(&mut self, expr: &ast::Expr, place: &str) -> Result<Expr> {
        let value = self.expr(expr)?;
        match value.ty {
            SqlType::Boolean => Ok(value.expr),
            ty if ty.is_untyped() || ty.is_integer() || ty == SqlType::Super => {
                Ok(cast(value, SqlType::Boolean, CastMode::Explicit)?.expr)
            }
            ty => {
                reject!(
                    DATATYPE_MISMATCH,
                    "argument of {place} must be type boolean, not type {ty}"
                )
            }
        }
    }

    fn value(&mut self, expr: &ast::Expr) -> Result<Typed> {
        match expr {
            ast::Expr::Nested(inner) => self.expr(inner),
            ast::Expr::Identifier(name) => self.reference(std::slice::from_ref(name)),
            ast::Expr::CompoundIdentifier(parts) => self.reference(parts),
            ast::Expr::CompoundFieldAccess { root, access_chain } => self.path(root, access_chain),
            ast::Expr::JsonAccess { value, path } => self.path(value, &steps_of(path)),
            ast::Expr::Value(literal) => self.literal(&literal.value),
            ast::Expr::TypedString(literal) => super::literals::typed_string(literal),
            ast::Expr::Interval(literal) => super::literals::interval(literal),
            ast::Expr::UnaryOp { op, expr } => self.unary(*op, expr),
            ast::Expr::BinaryOp { left, op, right } => self.binary(left, op, right),
            ast::Expr::Cast { kind, expr, data_type, format } => {
                refuse_if(format.is_some(), "FORMAT in a cast")?;
                let mode = match kind {
                    CastKind::SafeCast => return Err(foreign("SAFE_CAST")),
                    CastKind::TryCast => CastMode::Try,
                    _ if self.context.settings.enable_numeric_rounding => CastMode::Rounding,
                    _ => CastMode::Explicit,
                };
                cast(self.expr(expr)?, SqlType::from_cast_target(data_type)?, mode)
            }
            ast::Expr::Case { operand, conditions, else_result, .. } => {
                self.case(operand.as_deref(), conditions, else_result.as_deref())
            }
            ast::Expr::Function(function) => self.function(function),
            ast::Expr::Extract { field, expr, .. } => {
                let part = field.to_string().trim_matches(['\'', '"']).to_ascii_lowercase();
                let args = vec![Typed::quoted(part), self.expr(expr)?];
                self.scalar("extract", args)
            }
            ast::Expr::Position { expr, r#in } => self.scalar_of("position", &[expr, r#in]),
            ast::Expr::AtTimeZone { timestamp, time_zone } => {
                self.scalar_of("timezone", &[time_zone, timestamp])
            }
            ast::Expr::Collate { .. } => Err(EngineError::not_modelled("COLLATE as an operator")),
            ast::Expr::OuterJoin(column) => self.marked(column),
            ast::Expr::Prior(value) => self.prior(value),
            ast::Expr::Subquery(query) => self.scalar_subquery(query),
            _ => self.predicate(expr).map(boolean),
        }
    }

    fn predicate(&mut self, expr: &ast::Expr) -> Result<Expr> {
        Ok(match expr {
            ast::Expr::IsNull(value) => self.expr(value)?.expr.is_null(),
            ast::Expr::IsNotNull(value) => self.expr(value)?.expr.is_not_null(),
            ast::Expr::IsTrue(value) => self.condition(value, "IS TRUE")?.is_true(),
            ast::Expr::IsNotTrue(value) => self.condition(value, "IS NOT TRUE")?.is_not_true(),
            ast::Expr::IsFalse(value) => self.condition(value, "IS FALSE")?.is_false(),
            ast::Expr::IsNotFalse(value) => self.condition(value, "IS NOT FALSE")?.is_not_false(),
            ast::Expr::IsUnknown(value) => self.condition(value, "IS UNKNOWN")?.is_null(),
            ast::Expr::IsNotUnknown(value) => {
                self.condition(value, "IS NOT UNKNOWN")?.is_not_null()
            }
            ast::Expr::IsDistinctFrom(left, right) => {
                self.compared(left, Operator::IsDistinctFrom, right)?
            }
            ast::Expr::IsNotDistinctFrom(left, right) => {
                self.compared(left, Operator::IsNotDistinctFrom, right)?
            }
            ast::Expr::Between { expr, negated, low, high } => {
                negated_if(*negated, between(self.row(expr)?, self.row(low)?, self.row(high)?)?)
            }
            ast::Expr::InList { expr, list, negated } => {
                let value = self.row(expr)?;
                let list = list.iter().map(|item| self.row(item)).collect::<Result<_>>()?;
                negated_if(*negated, in_list(value, list)?)
            }
            ast::Expr::Like { negated, any: false, expr, pattern, escape_char } => negated_if(
                *negated,
                self.matched(Pattern::Like, expr, pattern, escape_char.as_deref())?,
            ),
            ast::Expr::ILike { negated, any: false, expr, pattern, escape_char } => negated_if(
                *negated,
                self.matched(Pattern::ILike, expr, pattern, escape_char.as_deref())?,
            ),
            ast::Expr::SimilarTo { negated, expr, pattern, escape_char } => negated_if(
                *negated,
                self.matched(Pattern::Similar, expr, pattern, escape_char.as_deref())?,
            ),
            ast::Expr::Exists { subquery, negated } => negated_if(*negated, self.exists(subquery)?),
            ast::Expr::InSubquery { expr, subquery, negated } => {
                negated_if(*negated, self.any(expr, Operator::Eq, subquery)?)
            }
            ast::Expr::AnyOp { left, compare_op, right, .. } => {
                self.quantified(left, compare_op, right, false)?
            }
            ast::Expr::AllOp { left, compare_op, right } => {
                self.quantified(left, compare_op, right, true)?
            }

            _ => return Err(foreign(format_args!("expression such as {expr}"))),
        })
    }

    /// The values of `(a, b)`, or the one value of anything else.
    pub fn row(&mut self, expr: &ast::Expr) -> Result<Vec<Typed>> {
        match expr {
            ast::Expr::Nested(inner) => self.row(inner),
            ast::Expr::Tuple(values) => self.exprs(values),
            value => self.exprs([value]),
        }
    }

    fn compared(&mut self, left: &ast::Expr, op: Operator, right: &ast::Expr) -> Result<Expr> {
        row_comparison(self.row(left)?, op, self.row(right)?)
    }

    fn matched(
        &mut self,
        kind: Pattern,
        text: &ast::Expr,
        pattern: &ast::Expr,
        escape: Option<&ast::Expr>,
    ) -> Result<Expr> {
        let escape = escape.map(|escape| self.expr(escape)).transpose()?;
        patterns::matches(kind, self.expr(text)?, self.expr(pattern)?, escape)
    }

    fn unary(&mut self, op: UnaryOperator, operand: &ast::Expr) -> Result<Typed> {
        match (op, operand) {
            (UnaryOperator::Not, _) => {
                Ok(boolean(negated_if(true, self.condition(operand, "NOT")?)))
            }
            // The sign belongs to the literal, so that the least integer of a type keeps that type.
            (
                UnaryOperator::Minus,
                ast::Expr::Value(ast::ValueWithSpan {
                    value: ast::Value::Number(digits, _), ..
                }),
            ) => functions::number(&format!("-{digits}")),
            (UnaryOperator::Minus, _) => functions::negate(self.expr(operand)?),
            (UnaryOperator::Plus, _) => {
                let value = self.expr(operand)?;
                functions::negate(value.clone()).map(|_| value)
            }
            (UnaryOperator::BitwiseNot, _) => functions::invert(self.expr(operand)?),
            (UnaryOperator::PGAbs, _) => self.scalar_of("abs", &[operand]),
            (UnaryOperator::PGSquareRoot, _) => self.scalar_of("sqrt", &[operand]),
            (UnaryOperator::PGCubeRoot, _) => self.scalar_of("cbrt", &[operand]),
            _ => Err(foreign(format_args!("operator {op}"))),
        }
    }

    fn binary(
        &mut self,
        left: &ast::Expr,
        op: &BinaryOperator,
        right: &ast::Expr,
    ) -> Result<Typed> {
        if let Some(op) = comparison(op) {
            return self.compared(left, op, right).map(boolean);
        }
        if let Some((kind, negated)) = Pattern::of_operator(op) {
            return Ok(boolean(negated_if(negated, self.matched(kind, left, right, None)?)));
        }
        let op = match op {
            BinaryOperator::And => {
                return Ok(boolean(
                    self.condition(left, "AND")?.and(self.condition(right, "AND")?),
                ));
            }
            BinaryOperator::Or => {
                return Ok(boolean(self.condition(left, "OR")?.or(self.condition(right, "OR")?)));
            }
            BinaryOperator::Overlaps => return Err(EngineError::not_modelled("OVERLAPS")),
            BinaryOperator::Plus => Arithmetic::Add,
            BinaryOperator::Minus => Arithmetic::Subtract,
            BinaryOperator::Multiply => Arithmetic::Multiply,
            BinaryOperator::Divide => Arithmetic::Divide,
            BinaryOperator::Modulo => Arithmetic::Modulo,
            BinaryOperator::BitwiseXor | BinaryOperator::PGExp => Arithmetic::Power,
            BinaryOperator::StringConcat => Arithmetic::Concat,
            BinaryOperator::BitwiseAnd => Arithmetic::BitAnd,
            BinaryOperator::BitwiseOr => Arithmetic::BitOr,
            BinaryOperator::PGBitwiseXor => Arithmetic::BitXor,
            BinaryOperator::PGBitwiseShiftLeft => Arithmetic::ShiftLeft,
            BinaryOperator::PGBitwiseShiftRight => Arithmetic::ShiftRight,
            _ => return Err(foreign(format_args!("operator {op}"))),
        };
        functions::binary(op, self.expr(left)?, self.expr(right)?)
    }

    fn case(
        &mut self,
        operand: Option<&ast::Expr>,
        branches: &[CaseWhen],
        otherwise: Option<&ast::Expr>,
    ) -> Result<Typed> {
        let operand = operand.map(|operand| self.row(operand)).transpose()?;
        let mut test = |branch: &CaseWhen| match &operand {
            Some(operand) => {
                row_comparison(operand.clone(), Operator::Eq, self.row(&branch.condition)?)
            }
            None => self.condition(&branch.condition, "CASE/WHEN"),
        };
        let tests = branches.iter().map(&mut test).collect::<Result<Vec<_>>>()?;
        let (results, ty) = Typed::unify(
            self.exprs(branches.iter().map(|branch| &branch.result).chain(otherwise))?,
        )?;
        let mut results = results.into_iter();
        let branches = tests.into_iter().zip(results.by_ref()).collect();
        Ok(Typed::new(functions::case(branches, results.next()), ty))
    }
}

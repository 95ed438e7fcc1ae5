//! Reads a WHERE or ON clause as joins, filters and tests of subqueries.

use terashift_ir::{Comparison, DataType, Expr, ExprKind, Query, ValueSet};

use super::constants::timestamp_of;
use super::restriction::{KEPT_BY_PATTERN, Restriction};
use super::tracer::Tracer;
use super::values::hash_alike;

// The shares of rows that pass, where statistics cannot tell.
const KEPT_BY_EXCLUSION: f64 = 0.9;
const KEPT_BY_ANYTHING_ELSE: f64 = 0.5;

impl<'a> Tracer<'a> {
    pub fn condition(&mut self, frame: usize, condition: &'a Expr) {
        if let Some((operand, restriction)) = Restriction::of(condition) {
            let (operand, restriction) = match timestamp_of(operand) {
                Some(timestamp) => (timestamp, restriction.on_timestamp()),
                None => (operand, restriction),
            };
            match self.term(frame, operand) {
                Some(term) => self.restrict(term, restriction),
                None => {
                    let kept = restriction.kept(operand.ty.data, None).unwrap_or(1.0);
                    self.other_condition(frame, operand, kept);
                }
            }
            return;
        }
        match &condition.kind {
            ExprKind::And(parts) => parts.iter().for_each(|part| self.condition(frame, part)),
            ExprKind::Compare { op: Comparison::Equal, left, right }
                if self.join(frame, left, right).is_some() => {}
            ExprKind::Or(branches) => {
                shared_equalities(branches).for_each(|shared| self.condition(frame, shared));
                self.other_condition(frame, condition, KEPT_BY_ANYTHING_ELSE);
            }
            ExprKind::Like(like) if !like.negated => {
                self.other_condition(frame, condition, KEPT_BY_PATTERN);
            }
            ExprKind::Compare { op: Comparison::NotEqual, .. }
            | ExprKind::IsNull { negated: true, .. }
            | ExprKind::In { values: ValueSet::List(_), negated: true, .. }
            | ExprKind::Like(_) => self.other_condition(frame, condition, KEPT_BY_EXCLUSION),
            ExprKind::In { values: ValueSet::Query(_), .. } | ExprKind::Exists(_) => {
                self.subqueries(frame, condition);
            }
            _ => self.other_condition(frame, condition, KEPT_BY_ANYTHING_ELSE),
        }
    }

    /// Traces the subqueries in the usual places of an expression. A visitor cannot lend them out.
    pub fn subqueries(&mut self, frame: usize, expr: &'a Expr) {
        let mut inside = |parts: &mut dyn Iterator<Item = &'a Expr>| {
            parts.for_each(|part| self.subqueries(frame, part));
        };
        match &expr.kind {
            ExprKind::Not(operand) => self.subqueries(frame, operand),
            ExprKind::Cast(cast) => self.subqueries(frame, &cast.operand),
            ExprKind::And(parts) | ExprKind::Or(parts) => inside(&mut parts.iter()),
            ExprKind::Call(call) => inside(&mut call.args.iter()),
            ExprKind::Compare { left, right, .. } | ExprKind::Binary { left, right, .. } => {
                inside(&mut [&**left, right].into_iter());
            }
            ExprKind::Case(case) => {
                let branches = case.branches.iter().flat_map(|branch| [&branch.when, &branch.then]);
                inside(&mut branches.chain(&case.otherwise));
            }
            ExprKind::Exists(query) => _ = self.subquery(frame, query),
            ExprKind::Subquery(query) => {
                if let Some(input) = self.subquery(frame, query) {
                    self.branches(input)
                        .to_vec()
                        .into_iter()
                        .for_each(|inner| self.carry_all(inner));
                }
            }
            ExprKind::In { operand, values: ValueSet::Query(query), .. } => {
                self.membership(frame, operand, query);
            }
            _ => {}
        }
    }

    fn membership(&mut self, frame: usize, operand: &Expr, query: &'a Query) {
        let Some(input) = self.subquery(frame, query) else { return };
        let operands = match &operand.kind {
            ExprKind::Row(members) => members,
            _ => std::slice::from_ref(operand),
        };
        for (position, operand) in (0..).zip(operands) {
            let column = query.columns.as_deref().and_then(|all| all.get(position as usize));
            let listed =
                self.column(input, position, column.map_or(operand.ty.data, |c| c.ty.data));
            if let Some(sought) = self.term_or_computed(frame, operand) {
                self.equate_values(sought, listed);
            }
        }
    }

    fn join(&mut self, frame: usize, left: &'a Expr, right: &'a Expr) -> Option<()> {
        if self.first_input(frame, left)? == self.first_input(frame, right)? {
            return None;
        }
        let (left, right) =
            (self.term_or_computed(frame, left)?, self.term_or_computed(frame, right)?);
        self.equate_values(left, right);
        Some(())
    }

    /// Across types that hash differently, it is the converted values that are joined.
    fn equate_values(&mut self, mut a: usize, mut b: usize) {
        let (ours, theirs) = (self.terms[a].ty, self.terms[b].ty);
        if !hash_alike(ours, theirs) && ours != DataType::Unknown && theirs != DataType::Unknown {
            [a, b] =
                [a, b].map(|term| self.add_term(self.terms[term].input, None, ours, Vec::new()));
        }
        self.equate(a, b);
    }

    fn restrict(&mut self, term: usize, restriction: Restriction) {
        let inner = self.terms[term].inner.clone();
        if inner.is_empty() {
            self.terms[term].restriction = self.terms[term].restriction.and(restriction);
        }
        inner.into_iter().for_each(|inner| self.restrict(inner, restriction));
    }

    /// A condition on one input is applied at its scan. Any other waits for the joins.
    fn other_condition(&mut self, frame: usize, condition: &'a Expr, kept: f64) {
        let first = self.first_input(frame, condition);
        let spans_inputs = condition.any(|part| match part.kind {
            ExprKind::Column(_) => self.first_input(frame, part) != first,
            ExprKind::Subquery(_) | ExprKind::Exists(_) => true,
            ExprKind::In { values: ValueSet::Query(_), .. } => true,
            _ => false,
        });
        match first.filter(|_| !spans_inputs) {
            Some(input) => self.inputs[input].kept *= kept,
            None => self.carry(frame, condition),
        }
    }
}

/// The equalities of columns that every branch of an OR repeats.
fn shared_equalities(branches: &[Expr]) -> impl Iterator<Item = &Expr> {
    let is_join = |condition: &&Expr| {
        matches!(&condition.kind, ExprKind::Compare { op: Comparison::Equal, left, right }
            if left.as_column().and(right.as_column()).is_some())
    };
    let candidates = branches.first().into_iter().flat_map(Expr::conjuncts).filter(is_join);
    candidates.filter(|join| branches.iter().all(|branch| branch.conjuncts().contains(join)))
}

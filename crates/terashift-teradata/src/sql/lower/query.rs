//! Queries: their CTEs and set operations, and the modifiers before them.

use terashift_ir::{
    Cte, Finding, OrderKey, Query, QueryBody, SetOperator, TemporalQualifier, TemporalScope,
    TimeDimension,
};

use super::call::order_keys;
use super::name::{listed_names, name};
use super::operator::expr;
use super::select::{mark_ordinal, select};
use super::{Node, Result, Rule};

pub(crate) fn query(node: Node) -> Result<Query> {
    node.measured(|| {
        let mut terms = Terms { node, order_by: None };
        let temporal = modifiers(&mut terms.node)?;
        let with = terms.node.take(Rule::with).map(|with| with.each(Rule::cte, cte)).transpose()?;
        let mut query = match terms.run(false)? {
            QueryBody::Nested(inner) if with.is_none() && terms.node.is_finished() => *inner,
            body => Query { with: with.unwrap_or_default(), span: node.span(), ..body.into() },
        };
        if let Some(order_by) = terms.order_by.or(terms.node.find(Rule::order_by)) {
            query.order_by = order_keys(order_by)?;
            query.order_by.iter_mut().for_each(|OrderKey { expr, .. }| mark_ordinal(expr));
        }
        qualify_time(&mut query, temporal);
        Ok(query)
    })
}

/// The query among a node's children.
pub(super) fn inner_query(parent: Node) -> Result<Query> {
    query(parent.get(Rule::query)?)
}

/// Gives each SELECT the qualifiers that stood before the whole query.
pub(super) fn qualify_time(query: &mut Query, temporal: Vec<TemporalQualifier>) {
    if !temporal.is_empty() {
        for select in query.body.selects_mut() {
            select.temporal.extend_from_slice(&temporal);
        }
    }
}

fn cte(node: Node) -> Result<Cte> {
    let (name, column_names) = (name(node.get(Rule::name)?)?, listed_names(node)?);
    Ok(Cte { name, column_names, recursive: false, query: inner_query(node)? })
}

struct Terms<'a> {
    node: Node<'a>,
    /// That of the SELECT read last, which orders the whole query.
    order_by: Option<Node<'a>>,
}

impl Terms<'_> {
    /// A run of INTERSECTs, or of the operators that bind less tightly.
    fn run(&mut self, intersects: bool) -> Result<QueryBody> {
        let operand = |terms: &mut Self| if intersects { terms.term() } else { terms.run(true) };
        let (mut left, mut is_own) = (operand(self)?, false);
        loop {
            let next = match (self.node.peek(), intersects) {
                ("INTERSECT", true) => SetOperator::Intersect,
                ("UNION", false) => SetOperator::Union,
                ("EXCEPT", false) => SetOperator::Except,
                _ => return Ok(left),
            };
            self.node.skip();
            let keeps_all = self.node.eat("ALL");
            self.node.eat("DISTINCT");
            let right = operand(self)?;
            match &mut left {
                QueryBody::SetOperation { op, all, branches }
                    if is_own && (*op, *all) == (next, keeps_all) =>
                {
                    branches.push(right);
                }
                _ => {
                    left = QueryBody::SetOperation {
                        op: next,
                        all: keeps_all,
                        branches: vec![left, right],
                    };
                    self.node.grow()?;
                }
            }
            is_own = true;
        }
    }

    fn term(&mut self) -> Result<QueryBody> {
        if let Some(order_by) = self.order_by {
            return Err(
                order_by.error("ORDER BY can follow only the last SELECT of a set operation.")
            );
        }
        let term = self.node.child()?;
        if term.rule() == Rule::select {
            self.order_by = term.find(Rule::order_by);
            return Ok(QueryBody::Select(select(term)?.into()));
        }
        self.node.eat(")");
        let inner = query(term)?;
        let is_plain = inner.with.is_empty() && inner.order_by.is_empty();
        Ok(if is_plain { inner.body } else { QueryBody::Nested(inner.into()) })
    }
}

/// Moves past the locks and temporal qualifiers at the cursor.
pub(super) fn modifiers(node: &mut Node) -> Result<Vec<TemporalQualifier>> {
    let mut qualifiers = Vec::new();
    loop {
        if let Some(lock) = node.take(Rule::locking) {
            if excludes_writers(lock) {
                let consequence = "The lock is left out: on Redshift a statement reads a snapshot, and \
                    a write locks its own table.";
                node.report(Finding::note("locking-modifier", lock.span(), consequence));
            }
        } else if let Some(qualifier) = node.take(Rule::temporal) {
            qualifiers.push(temporal(qualifier)?);
            node.eat("AND");
        } else {
            return Ok(qualifiers);
        }
    }
}

pub(super) fn excludes_writers(lock: Node) -> bool {
    lock.words().any(|word| matches!(word, "write" | "exclusive" | "excl"))
}

pub(super) fn temporal(node: Node) -> Result<TemporalQualifier> {
    let scope = node.words().find_map(|word| match word {
        "current" => Some(TemporalScope::Current),
        "nonsequenced" => Some(TemporalScope::Nonsequenced),
        "nontemporal" => Some(TemporalScope::Nontemporal),
        "of" => Some(TemporalScope::AsOf),
        "BETWEEN" => Some(TemporalScope::Between),
        "FROM" => Some(TemporalScope::FromTo),
        "contained" => Some(TemporalScope::ContainedIn),
        _ => None,
    });
    let (scope, bounds) =
        (scope.unwrap_or(TemporalScope::Sequenced), node.each(Rule::value, expr)?);
    Ok(TemporalQualifier { dimension: time_dimension(node), scope, bounds })
}

pub(super) fn time_dimension(node: Node) -> Option<TimeDimension> {
    node.words().find_map(|word| match word {
        "validtime" => Some(TimeDimension::Valid),
        "transactiontime" | "system_time" | "generated" => Some(TimeDimension::Transaction),
        _ => None,
    })
}

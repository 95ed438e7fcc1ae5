//! Queries: set operations, SELECTs and their clauses.

use terashift_ir::{
    Cte, Expand, ExpandStep, Expr, ExprKind, Finding, Name, Normalize, OrderKey, Query, QueryBody,
    Sample, Select, SelectItem, SetOperator, Stratum, TemporalQualifier, TemporalScope,
    TimeDimension, Top,
};

use super::call::order_keys;
use super::from::tables;
use super::name::{listed_names, name};
use super::operand::{constant, conversion, primary};
use super::operator::{expr, exprs, inner_expr};
use super::{Node, Result, Rule, no_counterpart};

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

fn select(mut node: Node) -> Result<Select> {
    let mut select =
        Select { span: node.span(), temporal: modifiers(&mut node)?, ..Select::default() };
    node.skip();
    while node.peek() != "*" && node.peek_child().is_none_or(|child| child.rule() != Rule::expr) {
        match (node.peek(), node.peek_child()) {
            (_, Some(option)) if option.rule() == Rule::top => {
                select.top = Some(top(option)?.into())
            }
            (_, Some(option)) => select.normalize = Some(adjacency(option)),
            ("DISTINCT" | "UNIQUE", _) => select.distinct = true,
            ("consume", _) => no_counterpart(
                node,
                "SELECT AND CONSUME waits for a row of a queue table, and Redshift has no queues.",
                "Use a message queue, or select the oldest row and delete it in one transaction.",
            ),
            _ => {}
        }
        node.skip();
    }
    select.items = items(&mut node)?;
    for clause in node.children() {
        let is_repeated = match clause.rule() {
            Rule::from => !std::mem::replace(&mut select.from, tables(clause)?).is_empty(),
            Rule::filter => select.filter.replace(inner_expr(clause)?).is_some(),
            Rule::group_by => {
                !std::mem::replace(&mut select.group_by, group_by(clause)?).is_empty()
            }
            Rule::having => select.having.replace(inner_expr(clause)?).is_some(),
            Rule::qualify => select.qualify.replace(inner_expr(clause)?).is_some(),
            Rule::sample => select.sample.replace(sample(clause)?.into()).is_some(),
            Rule::expand => select.expand.replace(expand(clause)?.into()).is_some(),
            Rule::order_by => node.all(Rule::order_by).nth(1).is_some(),
            Rule::into if !clause.is_claimed() => {
                return Err(clause.error("INTO can stand only in a procedure's own SELECT."));
            }
            Rule::summary => {
                no_counterpart(
                    clause,
                    "WITH … BY adds summary lines to a report, and Redshift returns plain rows.",
                    "Use GROUP BY ROLLUP, or a second query for the totals.",
                );
                false
            }
            _ => false,
        };
        if is_repeated {
            return Err(clause.error("This SELECT has two clauses of this kind."));
        }
    }
    Ok(select)
}

fn top(mut node: Node) -> Result<Top> {
    node.skip();
    Ok(Top {
        count: primary(&mut node)?,
        percent: node.has("percent"),
        with_ties: node.has("ties"),
    })
}

fn adjacency(node: Node) -> Normalize {
    match (node.has("meets"), node.has("overlaps")) {
        (true, false) => Normalize::Meets,
        (false, true) => Normalize::Overlaps,
        _ => Normalize::MeetsOrOverlaps,
    }
}

/// Moves past the select list at the cursor.
pub(super) fn items(node: &mut Node) -> Result<Vec<SelectItem>> {
    let mut items = Vec::new();
    loop {
        let mark = node.mark();
        items.push(if node.eat("*") {
            SelectItem::new(Expr::new(ExprKind::Star(None), node.span_since(mark)), None)
        } else {
            item(node)?
        });
        if !node.eat(",") {
            return Ok(items);
        }
    }
}

fn item(node: &mut Node) -> Result<SelectItem> {
    let written = node.child()?;
    let mut value = expr(written)?;
    node.eat("AS");
    let alias = match node.take(Rule::any_name).or_else(|| node.take(Rule::name)) {
        Some(alias) => Some(name(alias)?),
        None => named(written)?,
    };
    while let Some(phrases) = node.take(Rule::conversion) {
        value = Expr { span: written.span().to(phrases.span()), ..conversion(value, phrases)? };
    }
    Ok(SelectItem::new(value, alias))
}

/// The alias that `(NAMED x)` gives an expression.
fn named(mut written: Node) -> Result<Option<Name>> {
    for mut phrases in written.all(Rule::conversion) {
        while !phrases.is_finished() {
            if phrases.eat("named") {
                return name(phrases.child()?).map(Some);
            }
            phrases.skip();
        }
    }
    match written.take(Rule::group) {
        Some(mut group) if written.words().next().is_none() => {
            group.next_child().map_or(Ok(None), named)
        }
        _ => Ok(None),
    }
}

fn group_by(node: Node) -> Result<Vec<Expr>> {
    let mut keys = Vec::new();
    for child in node.children() {
        let mut key = match child.rule() {
            Rule::grouping_sets => {
                Expr { span: child.span(), ..Expr::call("GROUPING SETS", exprs(child)?) }
            }
            _ => expr(child)?,
        };
        mark_ordinal(&mut key);
        match key.kind {
            ExprKind::Row(members) if !members.is_empty() => keys.extend(members),
            _ => keys.push(key),
        }
    }
    Ok(keys)
}

fn mark_ordinal(key: &mut Expr) {
    let position = key.as_integer().and_then(|position| u32::try_from(position).ok());
    match (&mut key.kind, position) {
        (kind, Some(position)) => *kind = ExprKind::Ordinal(position),
        (ExprKind::Row(members), _) => members.iter_mut().for_each(mark_ordinal),
        (ExprKind::Call(call), _)
            if ["ROLLUP", "CUBE", "GROUPING SETS"].iter().any(|name| call.is(name)) =>
        {
            call.args.iter_mut().for_each(mark_ordinal);
        }
        _ => {}
    }
}

fn sample(node: Node) -> Result<Sample> {
    let stratum = |stratum: Node| {
        let sizes = stratum.each(Rule::sample_size, |mut size| primary(&mut size))?;
        Ok(Stratum { condition: stratum.optional(Rule::expr, expr)?, sizes })
    };
    Ok(Sample {
        with_replacement: node.has("replacement"),
        strata: node.each(Rule::stratum, stratum)?,
    })
}

fn expand(mut node: Node) -> Result<Expand> {
    let (period, alias) = (expr(node.child()?)?, name(node.child()?)?);
    let step = match node.find(Rule::anchor) {
        Some(anchor) => ExpandStep::Anchor {
            anchor: name(anchor.get(Rule::name)?)?,
            whole_period: anchor.has("period"),
            at: anchor.optional(Rule::constant, constant)?,
        },
        None => node.optional(Rule::value, expr)?.map_or(ExpandStep::Granule, ExpandStep::Interval),
    };
    Ok(Expand { period, alias, step, within: node.optional(Rule::expr, expr)? })
}

//! Takes what could be personal data out of a logged request, so that an inventory can be committed.
//!
//! Every literal token is replaced unless the tree shows that it is part of the query's form. So
//! one that the tree does not show is masked too.

use rustc_hash::FxHashSet;
use terashift_ir::{
    Call, Children, Comparison, Expr, ExprKind, Literal, Select, Span, Statement, StatementKind,
    Visitor, Walk,
};
use terashift_teradata::{
    ParseOptions, WrittenValue, parse_script, redact_secrets, written_values,
};

use super::Definition;
use super::stand_ins::StandIns;

/// Their second argument and later ones are pictures or settings.
const TAKE_SETTINGS: [&str; 8] = [
    "TO_CHAR",
    "TO_DATE",
    "TO_NUMBER",
    "TO_TIMESTAMP",
    "TO_TIMESTAMP_TZ",
    "TRUNC",
    "ROUND",
    "NEXT_DAY",
];
/// The string after one of these words is no data.
const BEFORE_SETTINGS: [&str; 4] = ["FORMAT", "INTERVAL", "ESCAPE", "ZONE"];

/// What a literal does in its statement.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// It is sought or stored.
    Value,
    /// It bounds a range. The bounds on one operand have the same number.
    Bound(usize),
    /// It is calculated with.
    Operand,
    Setting,
    /// A regular expression.
    Pattern,
}

pub(super) struct Masking {
    /// The strings of the definitions, in lower case. Those are committed too, and a query on a
    /// view finds no rows without them.
    public: FxHashSet<String>,
}

impl Masking {
    pub fn new(definitions: &[Definition]) -> Masking {
        let strings = definitions.iter().flat_map(|Definition { sql, .. }| {
            written_values(sql).into_iter().filter_map(|value| match value {
                WrittenValue::String { inside, .. } => Some(sql[inside].to_lowercase()),
                _ => None,
            })
        });
        Masking { public: strings.collect() }
    }

    fn mask(&self, sql: &str, statement: &Statement) -> String {
        let mut roles = Roles { current: Role::Value, operands: Vec::new(), found: Vec::new() };
        statement.walk(&mut roles);
        roles.found.sort_by_key(|(span, _)| span.start);
        roles.found.dedup_by_key(|(span, _)| span.start);
        let role_at = |offset: usize| {
            let offset = offset + statement.span.start as usize;
            let before = roles.found.partition_point(|(span, _)| span.start as usize <= offset);
            roles.found[..before]
                .last()
                .filter(|(span, _)| span.range().contains(&offset))
                .map(|(_, role)| *role)
        };
        let values = written_values(sql);
        let bounds =
            values.iter().filter_map(|value| match (value, role_at(value.range().start)?) {
                (WrittenValue::String { .. } | WrittenValue::Number(_), Role::Bound(on)) => {
                    Some((on, &sql[value.range()]))
                }
                _ => None,
            });
        let mut stand_ins = StandIns::new(sql, bounds);

        let (mut masked, mut copied) = (String::new(), 0);
        for value in &values {
            let (range, role) = (value.range(), role_at(value.range().start));
            let text = &sql[range.clone()];
            let replacement = match value {
                WrittenValue::Comment(_) => Some(" ".to_owned()),
                WrittenValue::Hex(_) => Some("0".repeat(text.len())),
                // A size, an ordinal or a count of rows.
                WrittenValue::Number(_) if role.is_none() && text.len() <= 5 => None,
                WrittenValue::Number(_) => stand_ins.number(text, role.unwrap_or(Role::Value)),
                WrittenValue::String { after, .. } => {
                    let is_setting = BEFORE_SETTINGS
                        .iter()
                        .any(|word| sql[after.clone()].eq_ignore_ascii_case(word));
                    let is_bound = matches!(role, Some(Role::Bound(_)));
                    let is_kept =
                        is_setting || !is_bound && self.public.contains(&text.to_lowercase());
                    if is_kept { None } else { stand_ins.string(text, role.unwrap_or(Role::Value)) }
                }
            };
            if let Some(replacement) = replacement {
                masked.extend([&sql[copied..range.start], &replacement]);
                copied = range.end;
            }
        }
        masked + &sql[copied..]
    }
}

/// The statements of a request that read or write rows. `None` if it has none, or if a part of it
/// does not parse, since nothing then tells its values from its form.
pub(super) fn cleaned(request: &str, masking: Option<&Masking>) -> Option<String> {
    let request = redact_secrets(request);
    let mut kept = Vec::new();
    for statement in parse_script(&request, &ParseOptions::default()) {
        match &statement.kind {
            StatementKind::Unparsed => return None,
            StatementKind::CreateTable(create) if create.source.is_none() => continue,
            StatementKind::Query(_)
            | StatementKind::Insert(_)
            | StatementKind::Update(_)
            | StatementKind::Delete(_)
            | StatementKind::Merge(_)
            | StatementKind::Call(_)
            | StatementKind::CreateTable(_) => {}
            _ => continue,
        }
        let sql = &request[statement.span.range()];
        let sql = masking.map_or_else(|| sql.to_owned(), |masking| masking.mask(sql, &statement));
        kept.push(format!("{};", sql.trim().trim_end_matches(';').trim_end_matches(' ')));
    }
    (!kept.is_empty()).then(|| kept.join("\n"))
}

struct Roles {
    current: Role,
    operands: Vec<Expr>,
    found: Vec<(Span, Role)>,
}

impl Roles {
    fn with(&mut self, role: Role, visit: impl FnOnce(&mut Roles)) {
        let outer = std::mem::replace(&mut self.current, role);
        visit(self);
        self.current = outer;
    }

    fn bound_on(&mut self, operand: &Expr) -> Role {
        Role::Bound(self.operands.iter().position(|known| known == operand).unwrap_or_else(|| {
            self.operands.push(operand.clone());
            self.operands.len() - 1
        }))
    }

    fn call(&mut self, call: &Call) {
        let is_regexp = call.name.name.as_str().to_ascii_uppercase().starts_with("REGEXP_");
        for (position, argument) in call.args.iter().enumerate() {
            let is_literal = matches!(argument.kind, ExprKind::Literal(_));
            let role = match position {
                0 => self.current,
                1 if is_regexp => Role::Pattern,
                _ if is_literal && TAKE_SETTINGS.iter().any(|name| call.is(name)) => Role::Setting,
                _ => Role::Operand,
            };
            self.with(role, |roles| roles.expr(argument));
        }
        self.with(Role::Value, |roles| {
            call.order_by.walk(roles);
            call.window.walk(roles);
        });
    }
}

impl Visitor for Roles {
    fn select(&mut self, select: &Select) {
        // Noted first, so that it is this role that is kept.
        self.with(Role::Setting, |roles| {
            select.top.walk(roles);
            select
                .sample
                .iter()
                .flat_map(|sample| &sample.strata)
                .for_each(|stratum| stratum.sizes.walk(roles));
        });
        select.walk_children(self);
    }

    fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Literal(Literal::Interval { .. }) => {
                self.found.push((expr.span, Role::Setting))
            }
            ExprKind::Literal(_) if !expr.span.is_empty() => {
                self.found.push((expr.span, self.current))
            }
            ExprKind::Compare { op, left, right }
                if !matches!(op, Comparison::Equal | Comparison::NotEqual) =>
            {
                for (side, other) in [(left, right), (right, left)] {
                    let role = self.bound_on(other);
                    self.with(role, |roles| roles.expr(side));
                }
            }
            ExprKind::Between { operand, low, high, .. } => {
                self.with(Role::Value, |roles| roles.expr(operand));
                let role = self.bound_on(operand);
                self.with(role, |roles| {
                    [low, high].into_iter().for_each(|bound| roles.expr(bound))
                });
            }
            ExprKind::Binary { left, right, .. } => {
                self.expr(left);
                self.with(Role::Operand, |roles| roles.expr(right));
            }
            ExprKind::Call(call) => self.call(call),
            ExprKind::Cast(_) | ExprKind::Negate(_) => expr.walk_children(self),
            _ => self.with(Role::Value, |roles| expr.walk_children(roles)),
        }
    }
}

//! Repeats each row a computed number of times. Redshift's tables cannot be joined to a series, so
//! the count is spelt in digits of a large base, each from a join to `terashift.numbers`.

use terashift_ir::{
    BinaryOp, Comparison, DataType, Expr, Join, JoinKind, JoinStep, ObjectName, RedshiftType,
    Select, Span, TableKind, TableRef,
};

use super::Shaper;
use super::system::system_table;
use crate::SUPPORT_SCHEMA;

/// The rows of `terashift.numbers`.
const BASE: i64 = 2_000;
/// Three digits count to eight billion, which is more rows than one row can usefully become.
const MOST_DIGITS: u32 = 3;

pub(super) struct Counter {
    joins: Vec<JoinStep>,
    value: Expr,
}

impl Counter {
    /// Counts from 0 to just short of `limit`, which is at most `most`.
    pub fn below(limit: Expr, most: i64, shaper: &mut Shaper) -> Counter {
        let digits =
            (1..MOST_DIGITS).find(|&digits| most <= BASE.pow(digits)).unwrap_or(MOST_DIGITS);
        let mut counter = Counter { joins: Vec::new(), value: Expr::default() };
        for place in (0..digits).rev() {
            let alias = shaper.fresh_name("counter");
            let mut digit = Expr::column(Some(alias.clone()), "n".into());
            if place == MOST_DIGITS - 1 {
                digit = digit.redshift_cast(RedshiftType::BigInt).typed(DataType::BigInt);
            }
            if place > 0 {
                digit = digit.binary(BinaryOp::Multiply, Expr::integer(BASE.pow(place)));
            }
            counter.value = if counter.joins.is_empty() {
                digit
            } else {
                counter.value.binary(BinaryOp::Add, digit)
            };
            let name = ObjectName::qualified(SUPPORT_SCHEMA, "numbers");
            let numbers = system_table(name, [("n", DataType::Integer.into())]);
            counter.joins.push(JoinStep {
                kind: JoinKind::Inner,
                table: TableRef { alias: Some(alias), ..numbers.into() },
                on: Some(counter.value().compare(Comparison::Less, limit.clone())),
            });
        }
        counter
    }

    pub fn value(&self) -> Expr {
        self.value.clone()
    }

    /// `select` has one table, from which the limit comes.
    pub fn join_to(self, select: &mut Select) {
        if let Some(first) = select.from.pop() {
            let join = Box::new(Join { first, steps: self.joins });
            select.from.push(TableRef::new(TableKind::Join(join), None, Span::NONE));
        }
    }
}

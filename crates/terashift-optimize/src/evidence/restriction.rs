//! Comparisons of a value with constants, and the share of rows that pass them.

use terashift_ir::{Comparison, DataType, Expr, ExprKind, LikePattern, ValueSet};

use super::constants::{Point, is_constant, point};

// The shares of rows that pass, where statistics cannot tell.
const KEPT_BY_EQUALITY: f64 = 0.05;
const KEPT_BY_RANGE: f64 = 0.15;
const KEPT_BY_BOUND: f64 = 0.5;
pub(crate) const KEPT_BY_PATTERN: f64 = 0.1;
/// How much history a date column is taken to hold, failing statistics.
pub(crate) const ASSUMED_DAYS: f64 = 1826.0;

/// What a statement's conditions allow a column to be.
#[derive(Clone, Copy, Default)]
pub(crate) struct Restriction {
    /// It is one of this many constants.
    values: Option<usize>,
    /// Each bound, with its place if that is known.
    low: Option<Option<Point>>,
    high: Option<Option<Point>>,
    has_prefix: bool,
    /// It was written on the date of a timestamp.
    pub is_cast: bool,
}

impl Restriction {
    /// Reads a comparison of one value with constants.
    pub fn of(condition: &Expr) -> Option<(&Expr, Restriction)> {
        let none = Restriction::default();
        let one_of = |values| Restriction { values: Some(values), ..none };
        match &condition.kind {
            ExprKind::Compare { op, left, right } => {
                let is_reversed = is_constant(left);
                let (operand, value) = if is_reversed { (right, left) } else { (left, right) };
                if !is_constant(value) {
                    return None;
                }
                let bound = Some(point(value, operand.ty.data));
                let is_below =
                    matches!(op, Comparison::Less | Comparison::LessOrEqual) != is_reversed;
                let restriction = match op {
                    Comparison::NotEqual => return None,
                    Comparison::Equal => one_of(1),
                    _ if is_below => Restriction { high: bound, ..none },
                    _ => Restriction { low: bound, ..none },
                };
                Some((operand, restriction))
            }
            ExprKind::Between { operand, low, high, negated: false }
                if is_constant(low) && is_constant(high) =>
            {
                let [low, high] = [low, high].map(|bound| Some(point(bound, operand.ty.data)));
                Some((operand, Restriction { low, high, ..none }))
            }
            ExprKind::In { operand, values: ValueSet::List(values), negated: false } => {
                values.iter().all(is_constant).then(|| (&**operand, one_of(values.len())))
            }
            ExprKind::Like(like) if !like.negated => {
                let LikePattern::One(pattern) = &like.pattern else { return None };
                let has_prefix = !pattern.as_string()?.starts_with(['%', '_']);
                has_prefix.then_some((&like.operand, Restriction { has_prefix, ..none }))
            }
            ExprKind::Or(branches) => {
                let mut all = branches.iter().map(Restriction::of);
                let (operand, first) = all.next()??;
                let others =
                    all.map(|branch| branch.filter(|(other, _)| *other == operand)?.1.values);
                Some((operand, one_of(first.values? + others.sum::<Option<usize>>()?)))
            }
            _ => None,
        }
    }

    /// What a restriction of its date means for a timestamp, of which each day is a range.
    pub fn on_timestamp(self) -> Restriction {
        let day = |number: usize| Some(Some(Point { value: number as f64, is_from_today: false }));
        let (low, high) = self.values.map_or((self.low, self.high), |days| (day(1), day(days)));
        Restriction { low, high, is_cast: true, ..Restriction::default() }
    }

    /// Whether it restricts anything.
    pub fn is_any(&self) -> bool {
        self.values.is_some() || self.low.is_some() || self.high.is_some() || self.has_prefix
    }

    pub fn is_range(&self) -> bool {
        self.values.is_none()
    }

    /// The share of rows that pass, if there is any condition.
    pub fn kept(&self, ty: DataType, distinct: Option<f64>) -> Option<f64> {
        // Dates and integers are taken to have no gaps.
        let extent = match ty {
            DataType::Date => distinct.or(Some(ASSUMED_DAYS)),
            DataType::Timestamp { .. } => Some(ASSUMED_DAYS),
            _ => distinct.filter(|_| ty.is_integer()),
        };
        if let Some(values) = self.values {
            let each = distinct.or(extent).map_or(KEPT_BY_EQUALITY, f64::recip);
            return Some((values as f64 * each).min(1.0));
        }
        let share = |length: f64| Some(((length + 1.0) / extent?).clamp(1e-6, 1.0));
        let measured = match (self.low, self.high) {
            (None, None) => return self.has_prefix.then_some(KEPT_BY_PATTERN),
            (Some(Some(low)), Some(Some(high))) if low.is_from_today == high.is_from_today => {
                share(high.value - low.value)
            }
            (Some(Some(low)), None) if low.is_from_today => share(-low.value),
            _ => None,
        };
        measured.or(Some(if self.low.and(self.high).is_some() {
            KEPT_BY_RANGE
        } else {
            KEPT_BY_BOUND
        }))
    }

    pub fn and(self, other: Restriction) -> Restriction {
        Restriction {
            values: self.values.into_iter().chain(other.values).min(),
            low: self.low.or(other.low),
            high: self.high.or(other.high),
            has_prefix: self.has_prefix || other.has_prefix,
            is_cast: self.is_cast || other.is_cast,
        }
    }
}

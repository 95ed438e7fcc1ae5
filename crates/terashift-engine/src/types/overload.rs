//! Choosing among functions or procedures of one name.

use super::SqlType;

impl SqlType {
    /// The overload that needs the least conversion, and of equals the first.
    pub fn best_overload<'a, T>(
        overloads: &'a [T],
        arguments: &[Self],
        parameters: impl Fn(&T) -> Vec<Self>,
    ) -> Option<&'a T> {
        let cost = |overload: &'a T| {
            let parameters = Some(parameters(overload))
                .filter(|parameters| parameters.len() == arguments.len())?;
            let costs = arguments
                .iter()
                .zip(parameters)
                .map(|(argument, parameter)| argument.conversion_cost(parameter));
            Some((costs.sum::<Option<u32>>()?, overload))
        };
        overloads
            .iter()
            .filter_map(cost)
            .min_by_key(|(cost, _)| *cost)
            .map(|(_, overload)| overload)
    }

    /// How far an implicit conversion goes, if there is one.
    pub fn conversion_cost(self, to: Self) -> Option<u32> {
        let from = self;
        let rank = |ty: SqlType| match ty {
            SqlType::SmallInt | SqlType::Char { .. } | SqlType::Date | SqlType::Time => 0,
            SqlType::Integer | SqlType::Varchar { .. } | SqlType::Timestamp | SqlType::TimeTz => 1,
            SqlType::BigInt | SqlType::TimestampTz => 2,
            SqlType::Decimal { .. } => 3,
            SqlType::Real => 4,
            _ => 5_u32,
        };
        match (from, to) {
            (SqlType::Unknown | SqlType::Null, _) => Some(u32::from(!to.is_string())),
            (SqlType::Super, _) | (_, SqlType::Super) if from != to => Some(20),
            _ if from.is_string() && to.is_string() => Some(rank(to).abs_diff(rank(from))),
            _ if from.common(to).is_ok() => rank(to).checked_sub(rank(from)),
            _ if to.is_string() && (from.is_numeric() || from.is_datetime() || from.is_time()) => {
                Some(10)
            }
            _ => None,
        }
    }
}

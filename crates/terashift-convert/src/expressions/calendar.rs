//! ADD_MONTHS, ROUND and TRUNC.

use terashift_ir::{DataType, Expr, RedshiftType, Type};

use super::forms::{call, constant_text};
use super::intervals::add_months;
use super::{Converter, Rewritten};

impl Converter<'_, '_> {
    pub(super) fn add_months(&mut self, [mut moment, months]: [Expr; 2], ty: &mut Type) -> Expr {
        self.assume(
            &moment,
            "it is taken to be a DATE, and a timestamp would lose its time of day",
        );
        if moment.ty.data == DataType::Unknown {
            moment.ty.data = DataType::Date;
        }
        ty.data = moment.ty.data;
        add_months(moment, months)
    }

    /// ROUND or TRUNC, of a number or a date.
    pub(super) fn rounded(&mut self, name: &str, args: Vec<Expr>, ty: &Type) -> Rewritten {
        let mut args = args.into_iter();
        let (value, detail) = (args.next().unwrap_or_default(), args.next());
        if ty.data != DataType::Date {
            let places = detail.map(|places| self.integer(places)).transpose()?;
            return Ok(Expr::call(
                name,
                std::iter::once(self.number(value)?).chain(places).collect(),
            ));
        }
        let unit = detail.as_ref().map_or(Some("DD"), constant_text).map(str::to_ascii_uppercase);
        let moment = self.moment(value)?;
        let is_date = moment.ty.data == DataType::Date;
        let unit = unit.as_deref().unwrap_or_default();
        let d = match (name, unit) {
            ("TRUNC", _) => moment,
            (_, "DD" | "DDD" | "J") if is_date => moment,
            (_, "DD" | "DDD" | "J") => redshift!(":moment + INTERVAL '12' HOUR", moment),
            (_, "MM" | "MON" | "MONTH" | "RM") => {
                redshift!("DATEADD(month, 1, :moment - 15)", moment)
            }
            (_, "Q") => redshift!("DATEADD(month, 2, :moment - 15)", moment),
            (_, "Y" | "YY" | "YYY" | "YYYY" | "SYYYY" | "YEAR" | "SYEAR") => {
                redshift!("DATEADD(month, 6, :moment)", moment)
            }
            (_, "D" | "DY" | "DAY" | "IW") => redshift!(":moment + INTERVAL '84' HOUR", moment),
            _ => return Err(self.unknown_unit(name)),
        };
        let start = |part: &str, d| {
            call("DATE_TRUNC", [Expr::string(part), d]).redshift_cast(RedshiftType::Date)
        };
        Ok(match unit {
            "DD" | "DDD" | "J" if is_date => d,
            // The result is a DATE, whatever the unit.
            "DD" | "DDD" | "J" | "HH" | "HH12" | "HH24" | "MI" => {
                d.redshift_cast(RedshiftType::Date)
            }
            "MM" | "MON" | "MONTH" | "RM" => start("month", d),
            "Q" => start("quarter", d),
            "Y" | "YY" | "YYY" | "YYYY" | "SYYYY" | "YEAR" | "SYEAR" => start("year", d),
            "IW" => start("week", d),
            "D" | "DY" | "DAY" => redshift!("NEXT_DAY(:d, 'Sunday') - 7", d),
            "W" => redshift!(
                "CAST(:d AS DATE) - (EXTRACT(DAY FROM :e) - 1) MOD 7",
                e = self.copy(&d)?,
                d
            ),
            "WW" => redshift!(
                "CAST(:d AS DATE) - (CAST(DATE_PART(doy, :e) AS INTEGER) - 1) MOD 7",
                e = self.copy(&d)?,
                d
            ),
            "I" | "IY" | "IYY" | "IYYY" => redshift!(
                "CAST(DATE_TRUNC('week', DATE_TRUNC('year', DATE_TRUNC('week', :d) + 3) + 3) AS DATE)",
                d
            ),
            "CC" | "SCC" => start("century", d),
            _ => return Err(self.unknown_unit(name)),
        })
    }

    fn unknown_unit(&self, name: &str) -> terashift_ir::Finding {
        self.manual(
            "unsupported-format",
            format!("{name} of a date by this unit has no Redshift form"),
        )
    }
}

//! Date and time functions.

use chrono::{Datelike, NaiveDate, NaiveDateTime};

use super::signature::{
    A_DATE, A_FLOAT, A_TIMESTAMP, AN_INT, ANY, BIGINT, INTERVAL, MOMENT, Returns, TEXT, TIME,
    TIMESTAMP, TIMESTAMPTZ,
};
use super::table::{Call, Function, built, invalid_argument, mapped, no_such_function};
use crate::error::{EngineError, Result};
use crate::types::datetime::{self, DAY, DAY_NAMES, DatePart, HOUR, MINUTE, SECOND};
use crate::types::kernel::{self, Row};
use crate::types::{Interval, SqlType, Typed, Value, Zone};

pub(super) const FUNCTIONS: &[Function] = &[
    built("dateadd date_add", &[TEXT, BIGINT, TIMESTAMP], |call| {
        by_part(call, |types| types[1], date_add)
    }),
    built("dateadd date_add", &[TEXT, BIGINT, TIME], |call| {
        by_part(call, |types| types[1], date_add)
    }),
    built("datediff date_diff", &[TEXT, TIMESTAMP, TIMESTAMP], |call| {
        by_part(call, |_| SqlType::BigInt, date_diff)
    }),
    built("datediff date_diff", &[TEXT, TIME, TIME], |call| {
        by_part(call, |_| SqlType::BigInt, date_diff)
    }),
    built("date_trunc", &[TEXT, TIMESTAMP], |call| by_part(call, |types| types[0], date_trunc)),
    built("date_trunc", &[TEXT, TIMESTAMPTZ], |call| by_part(call, |types| types[0], date_trunc)),
    built("extract", &[TEXT, TIMESTAMP], extract),
    built("extract", &[TEXT, MOMENT], |call| extract(call)?.coerce(SqlType::Double)),
    built("extract", &[TEXT, TIME], extract),
    built("extract", &[TEXT, INTERVAL], extract),
    built("date_part pgdate_part datepart", &[TEXT, MOMENT], date_part),
    built("date_part pgdate_part datepart", &[TEXT, TIME], date_part),
    built("date_part pgdate_part datepart", &[TEXT, INTERVAL], date_part),
    mapped("date_part_year", &[MOMENT], AN_INT, |row| {
        field(DatePart::Year, row).map(Value::Integer)
    }),
    mapped("trunc date", &[MOMENT], A_DATE, |row| Ok(row.int(0).div_euclid(DAY).into())),
    mapped("last_day", &[MOMENT], A_DATE, |row| {
        Ok((row.int(0).div_euclid(DAY) + days_left(row.int(0))?).into())
    }),
    mapped("next_day", &[MOMENT, TEXT], A_DATE, next_day),
    mapped("add_months", &[TIMESTAMP, BIGINT], A_TIMESTAMP, |row| {
        let moved = datetime::add_months(row.int(0), row.int(1))?;
        Ok(if days_left(row.int(0))? == 0 { moved + days_left(moved)? * DAY } else { moved }.into())
    }),
    mapped("months_between", &[TIMESTAMP, TIMESTAMP], A_FLOAT, months_between),
    mapped(
        "date_cmp date_cmp_timestamp date_cmp_timestamptz timestamp_cmp timestamp_cmp_date timestamp_cmp_timestamptz \
         timestamptz_cmp timestamptz_cmp_date timestamptz_cmp_timestamp",
        &[MOMENT, MOMENT],
        AN_INT,
        |row| Ok((row.int(0).cmp(&row.int(1)) as i64).into()),
    ),
    mapped("interval_cmp", &[INTERVAL, INTERVAL], AN_INT, |row| {
        Ok((row.interval(0).span().cmp(&row.interval(1).span()) as i64).into())
    }),
    mapped("convert_timezone", &[TEXT, MOMENT], A_TIMESTAMP, to_local),
    mapped("convert_timezone", &[TEXT, TEXT, TIMESTAMP], A_TIMESTAMP, |row| {
        Ok(Zone::named(row.text(1))?
            .to_local(Zone::named(row.text(0))?.to_utc(row.int(2))?)?
            .into())
    }),
    built("timezone", &[TEXT, ANY], at_time_zone).unconverted(),
    mapped("age", &[MOMENT, MOMENT], Returns::Type(SqlType::Interval), |row| {
        age(row.int(0), row.int(1)).map(Value::Interval)
    }),
    mapped("isfinite", &[MOMENT], Returns::Type(SqlType::Boolean), |_| Ok(true.into())),
];

type PartBody = fn(DatePart, &Row) -> Result<Value<'static>>;

/// Binds a function whose first argument names a date part. The body sees only the other arguments.
fn by_part(
    mut call: Call,
    result: impl Fn(&[SqlType]) -> SqlType,
    body: PartBody,
) -> Result<Typed> {
    let part = named_part(&call)?;
    call.args.remove(0);
    let types: Vec<_> = call.args.iter().map(|arg| arg.ty).collect();
    let is_within_a_day = matches!(part, DatePart::Epoch | DatePart::Timezone)
        || part.length().is_some_and(|unit| unit.months == 0 && unit.micros < DAY);
    if types.iter().any(|ty| ty.is_time()) && !is_within_a_day {
        return Err(unfit(part));
    }
    Ok(kernel::values(format!("{} {part:?}", call.name), call.args, result(&types), move |row| {
        body(part, row)
    }))
}

fn named_part(call: &Call) -> Result<DatePart> {
    call.args[0]
        .as_text()
        .ok_or_else(|| EngineError::not_modelled("a date part that is not a constant"))?
        .parse()
}

fn unfit(part: DatePart) -> EngineError {
    invalid_argument(format!("the date part {part:?} does not apply here"))
}

/// To DATEADD and DATEDIFF, the day of the week or of the year is a day.
fn unit(part: DatePart) -> Result<Interval> {
    match part {
        DatePart::DayOfWeek | DatePart::DayOfYear => Ok(Interval::of_micros(DAY)),
        _ => part.length().ok_or_else(|| unfit(part)),
    }
}

fn date_add(part: DatePart, row: &Row) -> Result<Value<'static>> {
    let (count, start, unit) = (row.int(0), row.int(1), unit(part)?);
    if unit.months == 0 {
        let end = datetime::advance(start, count, unit.micros)?;
        return Ok(if row.result.is_time() { end.rem_euclid(DAY) } else { end }.into());
    }
    let end = datetime::add_months(start, count.saturating_mul(unit.months.into()))?;
    // Adding years to 29 February gives 1 March, where adding months gives 28 February.
    let spills =
        unit.months >= 12 && datetime::timestamp(start)?.day() != datetime::timestamp(end)?.day();
    Ok(if spills { end + DAY } else { end }.into())
}

fn month_index(moment: NaiveDateTime) -> i64 {
    i64::from(moment.year()) * 12 + i64::from(moment.month0())
}

/// Counts the boundaries crossed. For this function weeks begin on Sunday.
fn date_diff(part: DatePart, row: &Row) -> Result<Value<'static>> {
    const SUNDAY_BEFORE_1970: i64 = -4 * DAY;
    let unit = unit(part)?;
    let period = |micros: i64| match unit.months {
        0 => Ok::<_, EngineError>((micros - SUNDAY_BEFORE_1970).div_euclid(unit.micros)),
        months => Ok(month_index(datetime::timestamp(micros)?).div_euclid(months.into())),
    };
    datetime::advance(period(row.int(1))?, period(row.int(0))?, -1).map(Value::Integer)
}

fn date_trunc(part: DatePart, row: &Row) -> Result<Value<'static>> {
    const MONDAY_BEFORE_1970: i64 = -3 * DAY;
    let (micros, unit) = (row.int(0), part.length().ok_or_else(|| unfit(part))?);
    if unit.months == 0 {
        return Ok((micros - (micros - MONDAY_BEFORE_1970).rem_euclid(unit.micros)).into());
    }
    let first_month = if matches!(part, DatePart::Century | DatePart::Millennium) { 12 } else { 0 };
    let month = month_index(datetime::timestamp(micros)?);
    let month = month - (month - first_month).rem_euclid(unit.months.into());
    let start =
        NaiveDate::from_ymd_opt(month.div_euclid(12) as i32, month.rem_euclid(12) as u32 + 1, 1);
    Ok(datetime::midnight(start.ok_or_else(datetime::out_of_range)?).into())
}

fn extract(call: Call) -> Result<Typed> {
    let result =
        if named_part(&call)? == DatePart::Epoch { SqlType::BigInt } else { SqlType::Integer };
    by_part(call, |_| result, |part, row| field(part, row).map(Value::Integer))
}

/// Unlike EXTRACT, this keeps the whole of the seconds in each of their three parts.
fn date_part(call: Call) -> Result<Typed> {
    by_part(
        call,
        |_| SqlType::Double,
        |part, row| {
            let micros = if row.ty(0).is_interval() {
                row.interval(0).micros % MINUTE
            } else {
                row.int(0).rem_euclid(MINUTE)
            };
            Ok(Value::Float(match part {
                DatePart::Second => micros as f64 / 1e6,
                DatePart::Millisecond => micros as f64 / 1e3,
                DatePart::Microsecond => micros as f64,
                DatePart::Epoch if row.ty(0).is_interval() => row.interval(0).span() as f64 / 1e6,
                DatePart::Epoch => row.int(0) as f64 / 1e6,
                _ => field(part, row)? as f64,
            }))
        },
    )
}

fn field(part: DatePart, row: &Row) -> Result<i64> {
    if row.ty(0).is_interval() {
        return interval_field(part, row.interval(0));
    }
    let micros = row.int(0);
    if let Some(field) = clock_field(part, micros.rem_euclid(DAY)) {
        return Ok(field);
    }
    let date = datetime::date(micros.div_euclid(DAY))?;
    let year = i64::from(date.year());
    Ok(match part {
        DatePart::Millennium => (year + 999).div_euclid(1000),
        DatePart::Century => (year + 99).div_euclid(100),
        DatePart::Decade => year.div_euclid(10) + 1,
        DatePart::Year => year - i64::from(year < 1),
        DatePart::Quarter => date.quarter().into(),
        DatePart::Month => date.month().into(),
        DatePart::Week => date.iso_week().week().into(),
        DatePart::Day => date.day().into(),
        DatePart::DayOfWeek => date.weekday().num_days_from_sunday().into(),
        DatePart::DayOfYear => date.ordinal().into(),
        DatePart::Epoch => micros.div_euclid(SECOND),
        _ => 0,
    })
}

fn clock_field(part: DatePart, micros: i64) -> Option<i64> {
    match part {
        DatePart::Hour => Some(micros % DAY / HOUR),
        DatePart::Minute => Some(micros % HOUR / MINUTE),
        DatePart::Second => Some(micros % MINUTE / SECOND),
        DatePart::Millisecond => Some(micros % SECOND / 1000),
        DatePart::Microsecond => Some(micros % 1000),
        _ => None,
    }
}

fn interval_field(part: DatePart, interval: Interval) -> Result<i64> {
    match part {
        DatePart::Year => Ok((interval.months / 12).into()),
        DatePart::Month => Ok((interval.months % 12).into()),
        DatePart::Day => Ok(interval.micros / DAY),
        DatePart::Epoch => i64::try_from(interval.span() / i128::from(SECOND))
            .map_err(|_| datetime::out_of_range()),
        _ => clock_field(part, interval.micros).ok_or_else(|| unfit(part)),
    }
}

/// The days of the month that follow this one.
fn days_left(micros: i64) -> Result<i64> {
    let date = datetime::timestamp(micros)?.date();
    Ok(i64::from(date.num_days_in_month()) - i64::from(date.day()))
}

fn next_day(row: &Row) -> Result<Value<'static>> {
    let written = row.text(1).trim().to_ascii_lowercase();
    let mut named =
        (0..).zip(DAY_NAMES).filter(|(_, name)| name.to_ascii_lowercase().starts_with(&written));
    let (Some((weekday, _)), None) = (named.next(), named.next()) else {
        return Err(invalid_argument(format!("\"{written}\" is not a day of the week")));
    };
    let ahead = (weekday - field(DatePart::DayOfWeek, row)? - 1_i64).rem_euclid(7) + 1;
    Ok((row.int(0).div_euclid(DAY) + ahead).into())
}

fn months_between(row: &Row) -> Result<Value<'static>> {
    let (first, second) = (datetime::timestamp(row.int(0))?, datetime::timestamp(row.int(1))?);
    let months = (month_index(first) - month_index(second)) as f64;
    if first.day() == second.day() || (days_left(row.int(0))? == 0 && days_left(row.int(1))? == 0) {
        return Ok(months.into());
    }
    let into_month =
        |moment: NaiveDateTime, micros: i64| i64::from(moment.day()) * DAY + micros.rem_euclid(DAY);
    Ok((months
        + (into_month(first, row.int(0)) - into_month(second, row.int(1))) as f64
            / (31 * DAY) as f64)
        .into())
}

fn age(end: i64, start: i64) -> Result<Interval> {
    if end < start {
        return age(start, end).map(Interval::negated);
    }
    let months = month_index(datetime::timestamp(end)?) - month_index(datetime::timestamp(start)?);
    let months = months - i64::from(datetime::add_months(start, months)? > end);
    Ok(Interval { months: months as i32, micros: end - datetime::add_months(start, months)? })
}

fn to_local<'a>(row: &Row<'a>) -> Result<Value<'a>> {
    Zone::named(row.text(0))?.to_local(row.int(1)).map(Value::Integer)
}

/// A TIMESTAMP is placed in the zone; a TIMESTAMPTZ is read there.
fn at_time_zone(call: Call) -> Result<Typed> {
    let [zone, moment] = call.into_args()?;
    match moment.ty {
        _ if zone.ty.is_interval() || moment.ty.is_time() => {
            Err(EngineError::not_modelled("this form of AT TIME ZONE"))
        }
        SqlType::Timestamp => Ok(kernel::values(
            "timezone",
            vec![TEXT.convert(zone)?, moment],
            SqlType::TimestampTz,
            |row| Zone::named(row.text(0))?.to_utc(row.int(1)).map(Value::Integer),
        )),
        ty if MOMENT.accepts(ty) => {
            let args = vec![TEXT.convert(zone)?, moment.coerce(SqlType::TimestampTz)?];
            Ok(kernel::values("timezone", args, SqlType::Timestamp, to_local))
        }
        _ => Err(no_such_function("timezone", &[zone, moment])),
    }
}

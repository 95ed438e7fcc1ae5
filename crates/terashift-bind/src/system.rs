//! Teradata's own tables and views, which no repository defines.

use std::sync::Arc;

use terashift_ir::{Column, DataType, Name, ObjectName, Relation, RelationKind, Type};

const SYSTEM_DATABASES: [&str; 6] =
    ["DBC", "SYS_CALENDAR", "PDCRINFO", "PDCRDATA", "SYSLIB", "TD_SYSFNLIB"];

const CALENDAR_NUMBERS: [&str; 14] = [
    "day_of_week",
    "day_of_month",
    "day_of_year",
    "day_of_calendar",
    "weekday_of_month",
    "week_of_month",
    "week_of_year",
    "week_of_calendar",
    "month_of_quarter",
    "month_of_year",
    "month_of_calendar",
    "quarter_of_year",
    "quarter_of_calendar",
    "year_of_calendar",
];

const BUSINESS_BOUNDS: [&str; 8] = [
    "WeekBegin",
    "WeekEnd",
    "MonthBegin",
    "MonthEnd",
    "QuarterBegin",
    "QuarterEnd",
    "YearBegin",
    "YearEnd",
];

pub(crate) fn is_system(name: &ObjectName) -> bool {
    SYSTEM_DATABASES.iter().any(|database| name.is_in(database))
}

/// The dictionary views have many more columns than Redshift's catalog can answer for, so theirs
/// are left unknown.
pub(crate) fn relation(name: &ObjectName) -> Option<Arc<Relation>> {
    let is_business = name.name.is("BusinessCalendar");
    let is_calendar = name.is_in("SYS_CALENDAR") && (is_business || name.name.is("calendar"));
    let columns = is_calendar.then(|| calendar_columns(is_business));
    is_system(name)
        .then(|| Arc::new(Relation { name: name.clone(), columns, kind: RelationKind::System }))
}

fn calendar_columns(is_business: bool) -> Arc<[Column]> {
    let column = |name: &str, data: DataType| Column {
        name: Name::new(name),
        ty: Type { not_null: true, ..data.into() },
        origin: None,
    };
    let numbers = CALENDAR_NUMBERS.iter().map(|name| column(name, DataType::Integer));
    let mut columns: Vec<_> =
        std::iter::once(column("calendar_date", DataType::Date)).chain(numbers).collect();
    if is_business {
        columns.extend(
            ["week_of_quarter", "IsBusinessDay"].map(|name| column(name, DataType::Integer)),
        );
        for prefix in ["", "Business"] {
            let bound = |name| column(&format!("{prefix}{name}"), DataType::Date);
            columns.extend(BUSINESS_BOUNDS.map(bound));
        }
    }
    columns.into()
}

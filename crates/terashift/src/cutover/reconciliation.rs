//! Paired queries that measure each table on both systems, and the comparison of their outputs.
//!
//! Each query prints one line, `MEASURED|table|name=value|…|END`, which survives any client's layout.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use terashift_ir::DataType;
use terashift_review::ColumnModel;
use terashift_review::sql_text::column_name;

use super::{Table, teradata_column};
use crate::exports::{is_close, plain_number};
use crate::{Error, Result, text};

/// Keeps a line within what BTEQ prints.
const MEASURES_A_QUERY: usize = 200;
const APPROXIMATE: &str = "~";

struct Measure {
    name: String,
    teradata: String,
    redshift: String,
}

fn measures(table: &Table) -> Vec<Measure> {
    let rows = Measure {
        name: "rows".into(),
        teradata: "TO_CHAR(CAST(COUNT(*) AS BIGINT))".into(),
        redshift: "CAST(COUNT(*) AS VARCHAR)".into(),
    };
    [rows].into_iter().chain(table.model.columns.iter().flat_map(column_measures)).collect()
}

fn column_measures(column: &ColumnModel) -> Vec<Measure> {
    let (source, target) = (teradata_column(column), column_name(&column.name));
    let label = column.name.replace(|c: char| !c.is_alphanumeric(), "_");
    // `#` stands for the column.
    let number = |name: &str, teradata: &str, redshift: &str| Measure {
        name: format!("{label}.{name}"),
        teradata: format!("TO_CHAR({})", teradata.replace('#', &source)),
        redshift: format!("CAST({} AS VARCHAR)", redshift.replace('#', &target)),
    };
    let same = |name: &str, aggregate: &str| number(name, aggregate, aggregate);
    let moment = |name: &str, picture: &str| {
        let of = |column| format!("TO_CHAR({}({column}), '{picture}')", name.to_uppercase());
        Measure { name: format!("{label}.{name}"), teradata: of(&source), redshift: of(&target) }
    };
    let mut measures =
        vec![same("nulls", "SUM(CAST(CASE WHEN # IS NULL THEN 1 ELSE 0 END AS BIGINT))")];
    match column.source_type {
        DataType::Float | DataType::Number { scale: None, .. } => {
            measures.extend(["min", "max", "sum"].map(|name| {
                same(
                    &format!("{name}{APPROXIMATE}"),
                    &format!("{}(CAST(# AS FLOAT))", name.to_uppercase()),
                )
            }));
        }
        DataType::Date => measures.extend(["min", "max"].map(|name| moment(name, "YYYY-MM-DD"))),
        DataType::Timestamp { zoned: false, .. } => {
            measures.extend(["min", "max"].map(|name| moment(name, "YYYY-MM-DD HH24:MI:SS")))
        }
        // The two systems order text differently, so its lengths stand in for its extremes.
        data if data.is_text() => {
            measures.extend([("longest", "MAX"), ("length", "SUM")].map(|(name, aggregate)| {
                number(
                    name,
                    &format!(
                        "{aggregate}(CAST(CHARACTER_LENGTH(TRIM(TRAILING FROM #)) AS BIGINT))"
                    ),
                    &format!("{aggregate}(LEN(RTRIM(#)))"),
                )
            }))
        }
        data => {
            if let Some((precision, scale)) = data.digits() {
                measures.extend([same("min", "MIN(#)"), same("max", "MAX(#)")]);
                // A wider column's sum could overflow.
                measures.extend(
                    (precision <= 26)
                        .then(|| same("sum", &format!("SUM(CAST(# AS DECIMAL(38,{scale})))"))),
                );
            }
        }
    }
    measures
}

fn queries(table: &Table, from: &str, value: fn(&Measure) -> &String) -> String {
    let query = |measures: &[Measure]| {
        let parts = measures.iter().map(|measure| {
            format!("\n    || '|{}=' || COALESCE({}, '')", measure.name, value(measure))
        });
        format!(
            "\nSELECT 'MEASURED|{}'{}\n    || '|END' AS measured\nFROM {from};\n",
            table.stem,
            parts.format("")
        )
    };
    measures(table).chunks(MEASURES_A_QUERY).map(query).collect()
}

pub(super) fn teradata_script(tables: &[Table]) -> String {
    let queries = tables
        .iter()
        .map(|table| queries(table, &table.teradata_name(), |measure| &measure.teradata));
    format!(".RUN FILE = logon.bteq\n.SET WIDTH 65531\n{}\n.QUIT\n", queries.format(""))
}

pub(super) fn redshift_script(tables: &[Table]) -> String {
    let queries = tables
        .iter()
        .map(|table| queries(table, &table.object.target, |measure| &measure.redshift));
    format!(
        "-- Its output is compared with that of teradata.bteq by `terashift reconcile`.\n{}",
        queries.format("")
    )
}

/// The comparison of the two systems' measures.
#[derive(Debug)]
pub struct Reconciled {
    pub tables: usize,
    pub measures: usize,
    pub differences: Vec<String>,
}

/// Compares what the kit's reconciliation scripts printed.
pub fn reconcile(teradata: &Path, redshift: &Path) -> Result<Reconciled> {
    let (source, target) = (read_measures(teradata)?, read_measures(redshift)?);
    let keys = source.keys().merge(target.keys()).dedup().collect_vec();
    let difference =
        |key @ (table, name): &(String, String)| match (source.get(key), target.get(key)) {
            (Some(a), Some(b)) if agree(a, b, name.ends_with(APPROXIMATE)) => None,
            (Some(a), Some(b)) => {
                Some(format!("{table}: {name} is {a:?} on Teradata and {b:?} on Redshift"))
            }
            (Some(_), None) => {
                Some(format!("{table}: the Redshift output lacks some or all of it"))
            }
            (None, _) => Some(format!("{table}: the Teradata output lacks some or all of it")),
        };
    let differences = keys.iter().copied().filter_map(difference).unique().collect();
    Ok(Reconciled {
        tables: keys.iter().dedup_by(|a, b| a.0 == b.0).count(),
        measures: keys.len(),
        differences,
    })
}

fn agree(a: &str, b: &str, is_approximate: bool) -> bool {
    match (a.parse::<f64>(), b.parse::<f64>()) {
        (Ok(a), Ok(b)) if is_approximate => is_close(a, b),
        (Ok(_), Ok(_)) => plain_number(a) == plain_number(b),
        _ => a == b,
    }
}

fn read_measures(path: &Path) -> Result<BTreeMap<(String, String), String>> {
    let mut measures = BTreeMap::new();
    // A line with a quote is the query, which a client may echo.
    for (number, line) in
        text::read_text(path)?.lines().enumerate().filter(|(_, line)| !line.contains('\''))
    {
        let Some((_, rest)) = line.split_once("MEASURED|") else { continue };
        let cut_short = || Error::Malformed {
            path: path.to_owned(),
            line: number + 1,
            message: "this line is cut short; let the client print wider lines".into(),
        };
        let mut fields = rest.rsplit_once("|END").ok_or_else(cut_short)?.0.split('|');
        let table = fields.next().unwrap_or_default();
        measures.extend(
            fields.filter_map(|field| field.split_once('=')).map(|(name, value)| {
                ((table.to_owned(), name.to_owned()), value.trim().to_owned())
            }),
        );
    }
    if measures.is_empty() {
        return Err(Error::Refused(format!(
            "{} holds no output of a reconciliation script",
            path.display()
        )));
    }
    Ok(measures)
}

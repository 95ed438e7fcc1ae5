//! The settings of the table operator MovingAverage.

use terashift_ir::{ExprKind, Literal, Name, TableFunction};

const DEFAULT_WINDOW: u32 = 10;

/// A cumulative or simple moving average. Each of the other kinds builds on earlier results, or
/// weighs its rows.
#[derive(Debug)]
pub struct MovingAverage {
    /// Each column that is averaged, with the name of its average.
    pub targets: Vec<(Name, Name)>,
    /// How many rows one average covers; all so far, if absent.
    pub window: Option<u32>,
    /// Whether rows before the first full window are returned, with NULL averages.
    pub includes_first: bool,
}

impl MovingAverage {
    pub fn of(function: &TableFunction) -> Option<MovingAverage> {
        if !function.call.name.name.is("MOVINGAVERAGE") || function.inputs.len() != 1 {
            return None;
        }
        let setting = |name: &str| -> Option<Vec<&str>> {
            let clauses = function.settings.iter().filter(|setting| setting.is(name));
            let values = clauses.flat_map(|clause| &clause.args).map(|value| match &value.kind {
                ExprKind::Literal(Literal::String(text) | Literal::Number(text)) => {
                    Some(text.trim())
                }
                _ => None,
            });
            values.collect()
        };
        let (suffix, window) = match setting("MAVGTYPE")?[..] {
            [] | ["C" | "c"] => ("_cmavg", None),
            ["S" | "s"] => {
                let size = setting("WINDOWSIZE")?.pop();
                let size = size.map_or(Some(DEFAULT_WINDOW), |size| size.parse().ok());
                ("_smavg", Some(size.filter(|&rows| rows > 0)?))
            }
            _ => return None,
        };
        // A colon makes a range of columns.
        let target = |column: &str| {
            let name = Name::new(column.trim_matches('"'));
            (!column.contains(':')).then(|| (name.clone(), name.with_suffix(suffix)))
        };
        let is_yes = |answer: &&str| answer.starts_with(['t', 'T', 'y', 'Y', '1']);
        Some(MovingAverage {
            targets: setting("TARGETCOLUMNS")?.into_iter().map(target).collect::<Option<_>>()?,
            window,
            includes_first: setting("INCLUDEFIRST")?.iter().any(is_yes),
        })
    }
}

//! The work that is left, as a range of hours.

use std::fmt;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use terashift_ir::Severity;

use crate::{Excuse, Manifest, StatementRecord, Validation};

/// The least and the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "[f64; 2]")]
pub struct Hours(pub f64, pub f64);

/// The hours that one item takes. The defaults are guesses, for a team to replace with its own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EffortRates {
    pub review: Hours,
    pub manual: Hours,
    pub unparsed: Hours,
    pub rejected: Hours,
    pub missing_object: Hours,
}

#[derive(Debug, Serialize)]
pub struct Effort {
    pub hours: Hours,
    pub items: Vec<EffortItem>,
}

#[derive(Debug, Serialize)]
pub struct EffortItem {
    pub work: &'static str,
    pub count: usize,
    pub rate: Hours,
}

impl Default for EffortRates {
    fn default() -> EffortRates {
        EffortRates {
            review: Hours(0.25, 1.0),
            manual: Hours(2.0, 8.0),
            unparsed: Hours(1.0, 4.0),
            rejected: Hours(1.0, 4.0),
            missing_object: Hours(0.25, 1.0),
        }
    }
}

impl TryFrom<[f64; 2]> for Hours {
    type Error = &'static str;

    fn try_from([least, most]: [f64; 2]) -> Result<Hours, &'static str> {
        let is_range = (0.0..=most).contains(&least) && most.is_finite();
        is_range.then_some(Hours(least, most)).ok_or("hours are a range such as [0.5, 2]")
    }
}

impl fmt::Display for Hours {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [least, most] = [self.0, self.1].map(|hours| (hours * 100.0).round() / 100.0);
        write!(f, "{least} to {most} hours")
    }
}

impl Effort {
    pub(super) fn of(manifest: &Manifest, validation: Option<&Validation>) -> Effort {
        let statements = || manifest.statements().map(|(_, statement)| statement);
        let open = statements().filter_map(worst_not_waived).counts();
        let with = |severity| open.get(&severity).copied().unwrap_or_default();
        let unparsed: FxHashSet<_> =
            manifest.unparsed_objects.iter().map(|object| object.name.to_lowercase()).collect();
        let named = statements().flat_map(|statement| &statement.missing);
        let named = named.map(|name| name.to_lowercase()).unique();
        let missing = named.filter(|name| !unparsed.contains(name)).count();
        let rejected = validation.map_or(0, |validation| validation.statement_counts().rejected);
        let rates = manifest.effort_rates;
        let items = [
            ("Statements to review", with(Severity::Review), rates.review),
            ("Statements to rewrite", with(Severity::Manual), rates.manual),
            ("Statements not understood", with(Severity::Error), rates.unparsed),
            ("Statements that validation rejected", rejected, rates.rejected),
            ("Missing objects to find", missing, rates.missing_object),
        ]
        .map(|(work, count, rate)| EffortItem { work, count, rate });
        let hours = items.iter().fold(Hours::default(), |Hours(least, most), item| {
            Hours(least + item.rate.0 * item.count as f64, most + item.rate.1 * item.count as f64)
        });
        Effort { hours, items: items.into() }
    }
}

/// A waiver settles a finding, where the baseline only puts it off.
fn worst_not_waived(statement: &StatementRecord) -> Option<Severity> {
    let open =
        statement.findings.iter().filter(|own| !matches!(own.excuse, Some(Excuse::Waived(_))));
    open.map(|finding| finding.severity).max()
}

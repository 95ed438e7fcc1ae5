//! The measurement of the two designs, as `validate` prints it.

use terashift_optimize::words::{bytes, number};
use terashift_review::{Agreement, Measurement};

pub(super) fn text(measurement: &Measurement) -> String {
    if let Some(failure) = &measurement.failure {
        return format!("\nThe designs could not be measured: {failure}\n");
    }
    let (moved, read) = (measurement.bytes_moved, measurement.blocks_read);
    let mut text = format!(
        "\nThe workload, measured on {} rows scaled down from the inventory:\n\n{:>24}{:>15}\n",
        number(measurement.rows as f64),
        "mechanical",
        "optimized"
    );
    for (label, both, spell) in
        [("bytes moved", moved, bytes as fn(f64) -> String), ("blocks read", read, number)]
    {
        let [before, after] = [both.mechanical, both.optimized].map(|figure| spell(figure as f64));
        text += &format!("{label}{before:>13}{after:>15}\n");
    }
    let equal = measurement.count(|results| *results == Agreement::Equal);
    text += &format!(
        "\nEqual results under both designs: {equal} of {} queries.\n",
        measurement.queries.len()
    );
    let empty = measurement.queries.iter().filter(|query| query.rows == 0).count();
    if empty > 0 {
        text += &format!("Of them all, {empty} gave no rows at this scale.\n");
    }
    for query in &measurement.queries {
        let outcome = match &query.results {
            Agreement::Equal => continue,
            Agreement::Different => "gives different results".to_owned(),
            Agreement::Unrepeatable => {
                "depends on the order of its rows, under any design".to_owned()
            }
            Agreement::NotRun(error) => format!("did not run: {error}"),
        };
        text += &format!("  {} {outcome}\n", query.source);
    }
    text
}

//! Chooses Redshift distribution, sort keys and encodings from workload evidence.
//!
//! 1. `evidence` traces every statement of the repository and the query log to base columns, and
//!    reduces it to a `model` block whose data movement can be estimated under any design.
//! 2. `candidates` lists the distributions that each table may have, and `solver` picks among them
//!    for the whole schema at once.
//! 3. `sorting` and `columns` decide the rest of each table, and `report` and `advice` say why.
//!
//! It changes where rows live and how they are stored, never what a query returns. It reads and
//! writes no files.

mod advice;
mod candidates;
mod columns;
mod decision;
mod demand;
pub mod discovery;
mod distribution;
mod evidence;
mod inventory;
mod load;
mod model;
mod pins;
mod report;
mod schema;
mod settings;
mod skew;
mod solver;
mod sorting;
pub mod trial;
mod usage;
pub mod words;

use terashift_bind::{Catalog, Script, Site};
use terashift_ir::tuning::Tuning;
use terashift_teradata::ParseOptions;

pub use crate::decision::{Decision, Decisions};
use crate::demand::Demand;
use crate::distribution::Placement;
use crate::evidence::Evidence;
pub use crate::inventory::*;
use crate::schema::Schema;
pub use crate::settings::{Cluster, Columns, Pin, PinError, Pins, Settings, SortType, patterns};
use crate::trial::Trial;
use crate::usage::Uses;

pub struct Input<'a> {
    pub catalog: &'a Catalog,
    /// Bound, in the order that the catalog was built from.
    pub scripts: &'a [Script],
    /// Says where a statement is, such as `jobs/load.bteq:12`.
    pub locate: &'a (dyn Fn(Site) -> String + Sync),
    pub inventory: &'a Inventory,
    /// For the logged queries, like `options`.
    pub parse_options: &'a ParseOptions,
    pub options: &'a terashift_convert::Options,
    pub cluster: Cluster,
    pub settings: &'a Settings,
    pub pins: &'a Pins,
    /// The designs of tables that are already loaded, by their full names. Pins override them.
    pub frozen: &'a Pins,
}

pub struct Optimized {
    pub decisions: Decisions,
    pub tuning: Tuning,
    /// Absent without a query whose tables all have known sizes.
    pub trial: Option<Trial>,
}

/// What every choice is made from.
struct Facts<'a> {
    schema: &'a Schema<'a>,
    uses: &'a Uses,
    demands: &'a [Demand<'a>],
    /// By object id, indexes into `demands`.
    demands_by_table: Vec<Vec<usize>>,
    cluster: Cluster,
    settings: &'a Settings,
    has_log: bool,
}

pub fn optimize(input: &Input) -> Result<Optimized, PinError> {
    let schema = Schema::new(input.catalog, input.inventory);
    let configured = pins::configured(input.pins, &schema)?;
    let evidence = Evidence::gather(input, &schema);
    let (uses, demands) =
        rayon::join(|| Uses::of(&evidence, &schema), || evidence.demands(input.cluster));
    let facts = Facts::new(input, &schema, &uses, &demands);

    let mut pins = pins::frozen(input.frozen, &schema);
    for (id, pin) in &configured {
        let frozen = pins.remove(id).unwrap_or_default();
        pins.insert(*id, pin.clone().over(&frozen));
    }
    // The search is serial within a group, so what does not depend on the design goes beside it.
    let (placement, (before, on_workload, trial)) = rayon::join(
        || Placement::solve(&facts, &pins),
        || {
            let advice = advice::on_workload(&evidence, input, &facts);
            (report::mechanical_traffic(&facts), advice, Trial::new(&evidence, input, &facts))
        },
    );
    let decisions = Decisions::new(&placement, &configured, &pins, &facts);

    let mut advice = Vec::new();
    if !input.frozen.is_empty() {
        let thawed = Placement::solve(&facts, &configured);
        let better = Decisions::new(&thawed, &configured, &configured, &facts);
        advice.extend(advice::better_designs(&decisions, &better, &pins, input, &schema));
    }
    let (on_tables, estimates) = rayon::join(
        || advice::on_tables(&decisions, input, &facts),
        || report::tuning(&before, &placement, &decisions, &facts),
    );
    advice.extend(on_workload.into_iter().chain(on_tables));
    let tuning = Tuning {
        logged_queries: input.inventory.queries().len(),
        unused_queries: evidence.unused_queries,
        advice,
        load: load::bands(&evidence),
        query_groups: evidence.query_groups(),
        unmatched: schema.unmatched(input.inventory),
        ..estimates
    };
    Ok(Optimized { decisions, tuning, trial })
}

impl<'a> Facts<'a> {
    fn new(
        input: &Input<'a>,
        schema: &'a Schema,
        uses: &'a Uses,
        demands: &'a [Demand],
    ) -> Facts<'a> {
        let mut demands_by_table = vec![Vec::new(); schema.object_count()];
        for (index, demand) in demands.iter().enumerate() {
            demand.tables.iter().for_each(|table| demands_by_table[table.0 as usize].push(index));
        }
        Facts {
            schema,
            uses,
            demands,
            demands_by_table,
            cluster: input.cluster,
            settings: input.settings,
            has_log: !input.inventory.queries().is_empty(),
        }
    }
}

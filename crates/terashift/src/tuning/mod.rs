//! What can be done with the optimizer's choices once they are made.

mod explanation;
mod frozen;

pub use self::explanation::explain_table;
pub(crate) use self::frozen::Frozen;
pub use self::frozen::{FROZEN_FILE, freeze};

/// The scale model of the workload, under the output folder.
pub(crate) const TRIAL: &str = "report/workload.json";

//! Reports and object-level diffs of terashift conversions, all made from their manifests.

mod diff;
pub mod escape;
mod manifest;
mod measurement;
mod objects;
mod plan;
mod report;
pub mod sql_text;
mod summary;
mod table_model;
mod unparsed;
mod validation;
mod wave;

pub use crate::diff::{Action, Change, Diff, SCRIPT_HEADER, migration_script};
pub use crate::manifest::*;
pub use crate::measurement::*;
pub use crate::plan::{Plan, PlanScript, PlanSettings, Sampled};
pub use crate::report::*;
pub use crate::summary::{StatusCounts, Summary};
pub use crate::table_model::*;
pub use crate::unparsed::{UnparsedObject, defined_by};
pub use crate::validation::*;
pub use crate::wave::Wave;

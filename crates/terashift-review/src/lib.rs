//! Reports and object-level diffs of terashift conversions, all made from their manifests.

mod diff;
mod escape;
mod manifest;
mod markdown;
mod measurement;
mod objects;
pub mod sql_text;
mod summary;
mod validation;
mod wave;

pub use crate::diff::{Action, Change, Diff, SCRIPT_HEADER, migration_script};
pub use crate::manifest::*;
pub use crate::markdown::migration_report;
pub use crate::measurement::*;
pub use crate::summary::{StatusCounts, Summary};
pub use crate::validation::*;
pub use crate::wave::Wave;

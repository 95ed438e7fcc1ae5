//! Reports and object-level diffs of terashift conversions, all made from their manifests.

mod manifest;
mod markdown;
mod measurement;
mod summary;
mod validation;

pub use crate::manifest::*;
pub use crate::markdown::migration_report;
pub use crate::measurement::*;
pub use crate::summary::{StatusCounts, Summary};
pub use crate::validation::*;

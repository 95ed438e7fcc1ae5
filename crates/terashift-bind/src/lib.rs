//! Resolves names and Teradata types against a whole repository's catalog.

mod options;
pub mod types;

pub use crate::options::Options;

//! Runs Redshift SQL on a vectorized, massively parallel core built on DataFusion.

pub mod error;
pub mod functions;
pub mod types;

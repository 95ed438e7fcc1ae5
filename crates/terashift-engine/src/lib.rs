//! Runs Redshift SQL on a vectorized, massively parallel core built on DataFusion.

pub mod catalog;
pub mod error;
pub mod functions;
mod options;
mod outcome;
pub mod query;
mod session;
pub mod syntax;
pub mod types;

pub use error::{EngineError, ErrorKind};
pub use options::{Cluster, Options};
pub use outcome::{Outcome, QueryMetrics, ResultColumn, ResultSet, ScriptEvent, TableDescription};
pub use session::{Engine, Session};
pub use types::SqlType;

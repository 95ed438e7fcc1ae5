//! The mechanical pass from Teradata's meaning to Redshift's.

//! A Teradata-to-Redshift migration compiler.

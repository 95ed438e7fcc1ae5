//! Splits and parses Teradata SQL and scripts, and lowers them to the terashift IR.

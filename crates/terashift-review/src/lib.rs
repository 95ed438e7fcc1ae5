//! Reports and object-level diffs of terashift conversions.

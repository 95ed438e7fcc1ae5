//! Resolves names and Teradata types against a whole repository's catalog.

//! The optimizer from Teradata text to decisions, and discovery from dumps to an inventory.

mod advice;
mod discovery;
mod distribution;
mod evidence;
mod inventory;
mod masking;
mod pins;
mod sorting_and_columns;
mod support;

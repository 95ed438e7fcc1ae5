//! Prints the terashift IR as Redshift SQL, PL/pgSQL and RSQL, or as a dbt project.
//!
//! The printer lays out and never rewrites: a node that only Teradata has becomes a finding.

mod call;
pub mod dbt;
mod definition;
mod dml;
mod expr;
mod file;
mod literal;
mod printer;
mod query;
mod routine;
mod script;
mod shell;
mod statement;
mod table;
mod text;

use terashift_ir::{Expr, Finding, Name, ObjectName, Query, Statement};

pub use crate::file::{PrintedScript, print_converted, print_script};
use crate::printer::Printer;
pub use crate::text::{commented, string_literal};

/// With its semicolon, and without a final line break.
pub fn print_statement(statement: &Statement) -> Result<String, Finding> {
    Printer::render(&statement.comments, |printer| printer.statement(statement))
}

pub fn print_query(query: &Query) -> Result<String, Finding> {
    Printer::render(&[], |printer| printer.query(query))
}

pub fn print_expr(expr: &Expr) -> Result<String, Finding> {
    Printer::render(&[], |printer| printer.expr(expr))
}

/// Quoted if Redshift needs it to be.
pub fn print_name(name: &Name) -> String {
    let mut out = String::new();
    text::write_name(&mut out, name);
    out
}

pub fn print_object_name(name: &ObjectName) -> String {
    let mut out = String::new();
    text::write_object_name(&mut out, name);
    out
}

//! The commands of BTEQ and the load utilities, and of RSQL.

use crate::{Expr, Statement};

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// With no `then`, it opens a block.
    If { condition: Expr, then: Option<Box<Statement>> },
}

walk!(enum Command { If { condition, then } });

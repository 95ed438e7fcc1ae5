//! Reshapes queries into forms that Redshift has.

use terashift_ir::Statement;

use crate::Context;

pub(crate) fn rewrite(_statement: &mut Statement, _cx: &mut Context) {}

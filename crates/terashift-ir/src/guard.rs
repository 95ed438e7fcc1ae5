//! Guards: checks that fail where Teradata would have refused a statement. *Redshift only.*

use crate::Query;

/// Fails, and so undoes its transaction, if `offenders` returns a row.
///
/// In a script it is `CALL terashift.refuse_if('offenders', 'message')`; in a routine,
/// `IF EXISTS (offenders) THEN RAISE EXCEPTION 'message'; END IF`. Either way the SQLSTATE is
/// [`Guard::SQLSTATE`], and the message starts with [`Violation::message_prefix`].
///
/// A guarded write is `BEGIN; LOCK; guards; write; guards; COMMIT`, without the BEGIN and COMMIT when
/// a transaction is already open. All but the write are [`supporting`](crate::Statement::supporting).
#[derive(Clone, Debug, PartialEq)]
pub struct Guard {
    pub violation: Violation,
    /// What was refused, such as `duplicate key (id) in dw.sales`.
    pub detail: String,
    pub offenders: Query,
}

/// The failures that guards reproduce, each with Teradata's error code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(u16)]
pub enum Violation {
    /// FastLoad's target already has rows.
    TableNotEmpty = 2636,
    /// A record of an imported file does not fit its table.
    BadRecord = 2679,
    Overflow = 2616,
    DuplicatePrimaryKey = 2801,
    DuplicateRow = 2802,
    DuplicateSecondaryKey = 2803,
    /// ABORT or ROLLBACK with a message.
    AbortWithMessage = 3513,
    Abort = 3514,
    /// A view's WITH CHECK OPTION.
    OutsideView = 3564,
    Truncation = 3996,
    Check = 5317,
    SeveralSourceRows = 7547,
}

impl Guard {
    /// That of every RAISE EXCEPTION.
    pub const SQLSTATE: &str = "P0001";
    /// The support procedure that runs a guard outside routines.
    pub const PROCEDURE: &str = "refuse_if";

    pub fn message(&self) -> String {
        format!("{} {}", self.violation.message_prefix(), self.detail)
    }
}

impl Violation {
    pub fn code(self) -> u16 {
        self as u16
    }

    pub fn of_code(code: u16) -> Option<Violation> {
        Violation::from_repr(code)
    }

    pub fn message_prefix(self) -> String {
        format!("Teradata error {}:", self.code())
    }
}

walk!(Guard { offenders });

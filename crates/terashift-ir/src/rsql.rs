//! RSQL's commands. Everything here is *Redshift only*.

use crate::{Condition, Name, Operand, Query, ReportSetting, Text, Transaction};

/// What steers a script. None of it belongs to an object's definition.
#[derive(Clone, Debug, PartialEq)]
pub enum Rsql {
    If(Condition),
    ElseIf(Condition),
    Else,
    EndIf,
    Goto(Name),
    Label(Name),
    Exit(Operand),
    Set(&'static str, Operand),
    /// Sets the variable to the sum of the operands.
    Sum(&'static str, Vec<Operand>),
    /// Sets a variable from each column of the query's one row, which is not shown.
    Capture(Box<Query>),
    /// A transaction statement that stands for a request's bounds, and for no source statement.
    Transaction(Transaction),
    Run {
        file: Text,
        skip: u32,
    },
    Os(Text),
    Remark(Text),
    Report(ReportSetting),
    ExportTo(Text),
    ExportReset,
    /// A placeholder that stands for whole statements.
    Supplied(Text),
}

walk!(
    enum Rsql {
        If,
        ElseIf,
        Else,
        EndIf,
        Goto,
        Label,
        Exit,
        Set,
        Sum,
        Capture(query),
        Transaction,
        Run,
        Os,
        Remark,
        Report,
        ExportTo,
        ExportReset,
        Supplied,
    }
);

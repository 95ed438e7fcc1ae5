//! PL/pgSQL as it is read.

use datafusion::sql::sqlparser::ast::{Expr, Query};
use datafusion::sql::sqlparser::tokenizer::TokenWithSpan;

use crate::types::SqlType;

pub struct Block {
    pub label: Option<String>,
    pub declarations: Vec<Declaration>,
    pub body: Vec<Statement>,
    pub handler: Option<Handler>,
}

pub struct Handler {
    /// CONTINUE_HANDLER.
    pub continues: bool,
    pub body: Vec<Statement>,
}

pub struct Declaration {
    pub line: usize,
    pub name: String,
    pub kind: Declared,
}

pub enum Declared {
    Scalar { ty: SqlType, is_constant: bool, not_null: bool, default: Option<Expression> },
    Record,
    RefCursor { name: Option<Expression> },
    Cursor(BoundCursor),
    Alias(String),
}

pub struct BoundCursor {
    pub parameters: Vec<(String, SqlType)>,
    pub query: Box<Query>,
}

pub enum Expression {
    /// Reads no table.
    Simple(Box<Expr>),
    Query(Box<Query>),
}

/// `variable`, `label.variable` or `record.field`.
pub type Name = Vec<String>;

pub enum Rows {
    Query(Box<Query>),
    /// EXECUTE.
    Dynamic(Expression),
}

pub struct Statement {
    /// Counted from the start of the body.
    pub line: usize,
    pub action: Action,
}

pub enum Action {
    Nothing,
    Block(Block),
    Assign(Name, Expression),
    /// IF and CASE. A CASE without ELSE has no `otherwise`.
    Choose {
        branches: Vec<(Expression, Vec<Statement>)>,
        otherwise: Option<Vec<Statement>>,
    },
    Loop {
        label: Option<String>,
        over: Iteration,
        body: Vec<Statement>,
    },
    Jump {
        jump: Jump,
        when: Option<Expression>,
    },
    Raise {
        level: String,
        format: String,
        arguments: Vec<Name>,
    },
    Reraise,
    /// Without targets, PERFORM.
    SelectInto {
        rows: Rows,
        targets: Vec<Name>,
        is_strict: bool,
    },
    Execute(Expression),
    Open {
        cursor: Name,
        rows: Option<Rows>,
        arguments: Vec<Expression>,
    },
    Fetch {
        cursor: Name,
        targets: Vec<Name>,
    },
    Close(Name),
    RowCount(Name),
    Call {
        name: Name,
        arguments: Vec<Expr>,
    },
    StartTransaction,
    Commit,
    Rollback,
    Sql(Vec<TokenWithSpan>),
}

pub enum Iteration {
    Forever,
    While(Expression),
    Range { counter: String, reverse: bool, from: Expression, to: Expression },
    Rows { targets: Vec<Name>, rows: Rows },
}

#[derive(Clone, Debug)]
pub enum Jump {
    Exit(Option<String>),
    Continue(Option<String>),
    Return,
}

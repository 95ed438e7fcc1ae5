//! Reads the body of a procedure.

use datafusion::sql::sqlparser::tokenizer::{Token, TokenWithSpan};

use super::ast::{Action, Block, Expression, Handler, Iteration, Jump, Rows, Statement};
use super::embedded::{bounds, call, expression, rows, selected, sql};
use crate::error::{EngineError, Result};
use crate::syntax::{self, Tokens};

const MAX_NESTING: usize = 100;

pub fn parse(body: &str, is_nonatomic: bool) -> Result<Block> {
    let tokens = syntax::tokens(body)?;
    let mut parser = Parser {
        tokens: Tokens(&tokens),
        is_nonatomic,
        depth: 0,
        variables: 0,
        enclosing: Vec::new(),
    };
    let label = parser.label()?;
    let block = parser.block(label)?;
    parser.tokens.expect_end().map(|()| block)
}

pub struct Parser<'a> {
    pub tokens: Tokens<'a>,
    is_nonatomic: bool,
    depth: usize,
    pub variables: usize,
    /// The label of each open block and loop, and whether it is a loop.
    enclosing: Vec<(Option<String>, bool)>,
}

impl Parser<'_> {
    fn label(&mut self) -> Result<Option<String>> {
        if !self.tokens.eat("<<") {
            return Ok(None);
        }
        let label = self.tokens.word()?;
        self.tokens.expect(">>").map(|()| Some(label))
    }

    fn end(&mut self, phrase: &str, label: Option<&str>) -> Result<()> {
        self.tokens.expect(phrase)?;
        if self.tokens.is_empty()
            || self.tokens.at(";")
            || Some(self.tokens.word()?.as_str()) == label
        {
            Ok(())
        } else {
            Err(EngineError::syntax(format!(
                "the label after END on line {} differs from the block's",
                self.tokens.line()
            )))
        }
    }

    fn block(&mut self, label: Option<String>) -> Result<Block> {
        let mut declarations = Vec::new();
        if self.tokens.at("declare") {
            while !self.tokens.at("begin") {
                if !self.tokens.eat("declare") {
                    declarations.push(self.declaration()?);
                }
            }
        }
        self.tokens.expect("begin")?;
        self.enclosing.push((label.clone(), false));
        let body = self.statements()?;
        let handler = if self.tokens.eat("exception") { Some(self.handler()?) } else { None };
        self.enclosing.pop();
        self.end("end", label.as_deref())?;
        Ok(Block { label, declarations, body, handler })
    }

    fn handler(&mut self) -> Result<Handler> {
        let kind = self.tokens.eat_any(&["continue_handler", "exit_handler"]);
        if let Some(kind) = kind {
            self.require_nonatomic(kind)?;
        }
        self.tokens.expect("when")?;
        if !self.tokens.eat("others then") {
            return Err(EngineError::not_in_redshift(
                "only WHEN OTHERS is supported in an exception block",
            ));
        }
        Ok(Handler { continues: kind == Some("continue_handler"), body: self.statements()? })
    }

    fn require_nonatomic(&self, what: &str) -> Result<()> {
        let refusal = || {
            EngineError::not_in_redshift(format!(
                "{} is valid only in a NONATOMIC procedure",
                what.to_uppercase()
            ))
        };
        if self.is_nonatomic { Ok(()) } else { Err(refusal()) }
    }

    pub fn expression(&mut self, stops: &[&str]) -> Result<Expression> {
        expression(self.tokens.until(stops))
    }

    fn statements(&mut self) -> Result<Vec<Statement>> {
        if self.depth == MAX_NESTING {
            return Err(EngineError::not_modelled("statements nested more than 100 deep"));
        }
        self.depth += 1;
        let mut statements = Vec::new();
        while !["end", "else", "elsif", "elseif", "when", "exception"]
            .iter()
            .any(|closer| self.tokens.at(closer))
        {
            statements.push(Statement { line: self.tokens.line(), action: self.action()? });
            self.tokens.expect(";")?;
        }
        self.depth -= 1;
        Ok(statements)
    }

    fn action(&mut self) -> Result<Action> {
        let label = self.label()?;
        let mut ahead = self.tokens;
        if let (Ok(target), Some(_)) = (ahead.name(), ahead.eat_any(&[":=", "="])) {
            self.tokens = ahead;
            return Ok(Action::Assign(target, self.expression(&[])?));
        }
        if self.tokens.at("declare") || self.tokens.at("begin") {
            return self.block(label).map(Action::Block);
        }
        if ["loop", "while", "for"].iter().any(|start| self.tokens.at(start)) {
            self.enclosing.push((label.clone(), true));
            let (over, body) = (self.iteration()?, self.statements()?);
            self.enclosing.pop();
            self.end("end loop", label.as_deref())?;
            return Ok(Action::Loop { label, over, body });
        }
        if label.is_some() || self.tokens.is_empty() || self.tokens.at(";") {
            return Err(self.tokens.unexpected());
        }
        self.unlabelled_action()
    }

    fn unlabelled_action(&mut self) -> Result<Action> {
        const STARTS: [&str; 17] = [
            "null",
            "if",
            "case",
            "exit",
            "continue",
            "return",
            "raise",
            "perform",
            "execute",
            "open",
            "fetch",
            "close",
            "get diagnostics",
            "call",
            "start transaction",
            "commit",
            "rollback",
        ];
        let Some(start) = self.tokens.eat_any(&STARTS) else { return sql(self.tokens.until(&[])) };
        Ok(match start {
            "null" => Action::Nothing,
            "if" => self.conditional()?,
            "case" => self.case()?,
            "exit" => self.jump(Jump::Exit)?,
            "continue" => self.jump(Jump::Continue)?,
            "return" => Action::Jump { jump: Jump::Return, when: None },
            "raise" => self.raise()?,
            "perform" => Action::SelectInto {
                rows: Rows::Query(selected(self.tokens.until(&[]))?),
                targets: Vec::new(),
                is_strict: false,
            },
            "execute" => match (self.expression(&["into", "using"])?, self.tokens.eat("into")) {
                (text, true) => Action::SelectInto {
                    rows: Rows::Dynamic(text),
                    targets: self.tokens.list(",", Tokens::name)?,
                    is_strict: false,
                },
                (text, false) => Action::Execute(text),
            },
            "open" => self.open()?,
            "fetch" => {
                let cursor = self.tokens.name()?;
                self.tokens.expect("into")?;
                Action::Fetch { cursor, targets: self.tokens.list(",", Tokens::name)? }
            }
            "close" => Action::Close(self.tokens.name()?),
            "get diagnostics" => {
                let target = self.tokens.name()?;
                self.tokens
                    .eat_any(&[":= row_count", "= row_count"])
                    .ok_or_else(|| self.tokens.unexpected())?;
                Action::RowCount(target)
            }
            "call" => {
                let (name, arguments) = call(&mut self.tokens)?;
                Action::Call { name, arguments }
            }
            "start transaction" => {
                self.require_nonatomic(start).map(|()| Action::StartTransaction)?
            }
            _ => {
                self.tokens.eat_any(&["work", "transaction"]);
                if start == "commit" { Action::Commit } else { Action::Rollback }
            }
        })
    }

    fn conditional(&mut self) -> Result<Action> {
        let mut branches = Vec::new();
        while branches.is_empty() || self.tokens.eat_any(&["elsif", "elseif"]).is_some() {
            let condition = self.expression(&["then"])?;
            self.tokens.expect("then")?;
            branches.push((condition, self.statements()?));
        }
        let otherwise = Some(if self.tokens.eat("else") { self.statements()? } else { Vec::new() });
        self.tokens.expect("end if").map(|()| Action::Choose { branches, otherwise })
    }

    /// With a subject, each WHEN tests `(subject) IN (values)`.
    fn case(&mut self) -> Result<Action> {
        let subject = self.tokens.until(&["when"]).0;
        let mut branches = Vec::new();
        while self.tokens.eat("when") {
            let values = self.tokens.until(&["then"]).0;
            let [open, close, within] = [Token::LParen, Token::RParen, Token::make_keyword("in")]
                .map(|token| [TokenWithSpan::wrap(token)]);
            let test = if subject.is_empty() {
                values.to_vec()
            } else {
                [&open, subject, &close, &within, &open, values, &close].concat()
            };
            self.tokens.expect("then")?;
            branches.push((expression(Tokens(&test))?, self.statements()?));
        }
        let otherwise = if self.tokens.eat("else") { Some(self.statements()?) } else { None };
        self.tokens.expect("end case").map(|()| Action::Choose { branches, otherwise })
    }

    fn iteration(&mut self) -> Result<Iteration> {
        let over = match self.tokens.eat_any(&["while", "for"]) {
            Some("while") => Iteration::While(self.expression(&["loop"])?),
            Some(_) => {
                let targets = self.tokens.list(",", Tokens::name)?;
                self.tokens.expect("in")?;
                let reverse = self.tokens.eat("reverse");
                let source = self.tokens.until(&["loop"]);
                match (bounds(source.0), targets.concat().as_slice()) {
                    (Some([from, to]), [counter]) => {
                        let (from, to) = (expression(Tokens(&from))?, expression(Tokens(&to))?);
                        Iteration::Range { counter: counter.clone(), reverse, from, to }
                    }
                    _ => Iteration::Rows { targets, rows: rows(source)? },
                }
            }
            None => Iteration::Forever,
        };
        self.tokens.expect("loop").map(|()| over)
    }

    fn jump(&mut self, jump: fn(Option<String>) -> Jump) -> Result<Action> {
        let label = if self.tokens.at(";") || self.tokens.at("when") {
            None
        } else {
            Some(self.tokens.word()?)
        };
        let when = if self.tokens.eat("when") { Some(self.expression(&[])?) } else { None };
        let jump = jump(label.clone());
        let is_target = |(own, is_loop): &(Option<String>, bool)| match label {
            Some(_) => *own == label && (*is_loop || matches!(jump, Jump::Exit(_))),
            None => *is_loop,
        };
        if !self.enclosing.iter().any(is_target) {
            return Err(EngineError::syntax(format!(
                "no loop or block matches the EXIT or CONTINUE on line {}",
                self.tokens.line()
            )));
        }
        Ok(Action::Jump { jump, when })
    }

    fn raise(&mut self) -> Result<Action> {
        if self.tokens.at(";") {
            return self.require_nonatomic("raise without a level").map(|()| Action::Reraise);
        }
        let level =
            self.tokens.eat_any(&["debug", "log", "info", "notice", "warning", "exception"]);
        let level = level.ok_or_else(|| self.tokens.unexpected())?.to_uppercase();
        let format = self.tokens.string()?;
        let arguments =
            if self.tokens.eat(",") { self.tokens.list(",", Tokens::name)? } else { Vec::new() };
        Ok(Action::Raise { level, format, arguments })
    }

    fn open(&mut self) -> Result<Action> {
        let cursor = self.tokens.name()?;
        let argument = |tokens: &mut Tokens| expression(tokens.until(&[",", ")"]));
        let arguments =
            if self.tokens.at("(") { self.tokens.arguments(argument)? } else { Vec::new() };
        let rows = if self.tokens.eat("for") { Some(rows(self.tokens.until(&[]))?) } else { None };
        Ok(Action::Open { cursor, rows, arguments })
    }
}

//! Blocks, branches, loops and exception handlers.

use super::Interpreter;
use super::ast::{Action, Block, Expression, Handler, Iteration, Jump, Name, Rows, Statement};
use super::variables::Variable;
use crate::error::{EngineError, ErrorKind, Result, sqlstate};
use crate::types::{SqlType, Typed};

/// What a FOR loop calls its cursor. No text can spell it, since names are folded.
const LOOP_CURSOR: &str = "<Loop>";

/// Why the statements of a list stop early.
enum Interrupt<'a> {
    Jump(&'a Jump),
    /// Only so many of the outermost handlers may still catch it.
    Error(EngineError, usize),
}

impl From<EngineError> for Interrupt<'_> {
    /// No handler may hide what the engine cannot tell.
    fn from(error: EngineError) -> Self {
        let handlers = if error.kind == ErrorKind::Rejected { usize::MAX } else { 0 };
        Self::Error(error, handlers)
    }
}

type Flow<'a, T = ()> = Result<T, Interrupt<'a>>;

impl<'a> Interpreter<'a> {
    pub(super) fn run(&mut self, body: &'a Block) -> Result<()> {
        match self.block(body) {
            Err(Interrupt::Error(error, _)) => Err(error),
            _ => Ok(()),
        }
    }

    fn scoped<T>(&mut self, label: Option<&'a str>, work: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.enter(label);
        let done = work(self);
        self.scopes.0.pop();
        done
    }

    fn block(&mut self, block: &'a Block) -> Flow<'a> {
        let flow = self.scoped(block.label.as_deref(), |this| {
            block.declarations.iter().try_for_each(|declaration| this.declare(declaration))?;
            let Some(handler) = &block.handler else { return this.statements(&block.body) };
            let outer = this.handlers.len();
            this.handlers.push((handler, this.scopes.0.len()));
            let flow = this.statements(&block.body);
            this.handlers.pop();
            match flow {
                Err(Interrupt::Error(error, catchers)) if catchers > outer => {
                    this.handle(handler, error)
                }
                flow => flow,
            }
        });
        match flow {
            Err(Interrupt::Jump(Jump::Exit(label @ Some(_)))) if *label == block.label => Ok(()),
            flow => flow,
        }
    }

    fn statements(&mut self, statements: &'a [Statement]) -> Flow<'a> {
        for statement in statements {
            match (self.statement(&statement.action), self.handlers.last().copied()) {
                (Err(Interrupt::Error(error, catchers)), Some((handler, scopes)))
                    if handler.continues && catchers >= self.handlers.len() =>
                {
                    self.handlers.pop();
                    let inner = self.scopes.0.split_off(scopes);
                    let flow = self.handle(handler, error);
                    self.scopes.0.extend(inner);
                    let outer = self.handlers.len();
                    self.handlers.push((handler, scopes));
                    match flow {
                        Err(Interrupt::Error(error, catchers)) => {
                            return Err(Interrupt::Error(error, catchers.min(outer)));
                        }
                        flow => flow?,
                    }
                }
                (flow, _) => flow?,
            }
        }
        Ok(())
    }

    /// Redshift has no subtransactions: the whole transaction is rolled back, and the handler gets a new one.
    fn handle(&mut self, handler: &'a Handler, error: EngineError) -> Flow<'a> {
        self.session.rollback();
        self.enter_handler(error.clone())?;
        let flow = self.statements(&handler.body);
        self.leave_handler();
        if self.procedure.nonatomic {
            return flow;
        }
        match flow {
            Err(Interrupt::Error(..)) => self.session.rollback(),
            _ => self.session.commit()?,
        }
        self.resume_block();
        match flow {
            Err(Interrupt::Error(..)) => flow,
            _ => Err(error.into()),
        }
    }

    pub(super) fn enter_handler(&mut self, error: EngineError) -> Result<()> {
        let text = |text: &str| Variable::constant(Typed::quoted(text).resolved());
        self.scopes.enter(None);
        self.scopes.declare("sqlstate", text(error.sqlstate))?;
        self.scopes.declare("sqlerrm", text(&error.message))?;
        self.caught.push(error);
        Ok(())
    }

    pub(super) fn leave_handler(&mut self) {
        self.caught.pop();
        self.scopes.0.pop();
    }

    fn statement(&mut self, action: &'a Action) -> Flow<'a> {
        match action {
            Action::Block(block) => self.block(block),
            Action::Choose { branches, otherwise } => {
                for (condition, body) in branches {
                    if self.holds(condition)? {
                        return self.statements(body);
                    }
                }
                let unmatched =
                    || EngineError::rejected(sqlstate::CASE_NOT_FOUND, "case not found");
                self.statements(otherwise.as_ref().ok_or_else(unmatched)?)
            }
            Action::Loop { label, over, body } => {
                let pass = |this: &mut Self| this.pass(label, body);
                match over {
                    Iteration::Forever => while pass(self)? {},
                    Iteration::While(condition) => while self.holds(condition)? && pass(self)? {},
                    Iteration::Range { counter, reverse, from, to } => {
                        self.count(label.as_deref(), counter, *reverse, [from, to], pass)?;
                    }
                    Iteration::Rows { targets, rows } => self.for_each_row(targets, rows, pass)?,
                }
                Ok(())
            }
            Action::Jump { when: Some(condition), .. } if !self.holds(condition)? => Ok(()),
            Action::Jump { jump, .. } => Err(Interrupt::Jump(jump)),
            _ => Ok(self.act(action)?),
        }
    }

    /// Runs a loop's body once, and says whether the loop goes on.
    fn pass(&mut self, label: &Option<String>, body: &'a [Statement]) -> Flow<'a, bool> {
        self.session.procedures.calls.count_iteration()?;
        match self.statements(body) {
            Err(Interrupt::Jump(Jump::Exit(target))) if target.is_none() || target == label => {
                Ok(false)
            }
            Err(Interrupt::Jump(Jump::Continue(target))) if target.is_none() || target == label => {
                Ok(true)
            }
            flow => flow.map(|()| true),
        }
    }

    fn count(
        &mut self,
        label: Option<&'a str>,
        counter: &str,
        reverse: bool,
        [from, to]: [&Expression; 2],
        pass: impl Fn(&mut Self) -> Flow<'a, bool>,
    ) -> Flow<'a> {
        let (from, to) = (self.bound(from)?, self.bound(to)?);
        let mut values = if reverse { to..=from } else { from..=to };
        let found = !values.is_empty();
        while let Some(value) = if reverse { values.next_back() } else { values.next() } {
            let goes_on = self.scoped(label, |this| {
                this.scopes.declare(counter, Variable::scalar(Typed::integer(value)))?;
                pass(this)
            });
            if !goes_on? {
                break;
            }
        }
        self.scopes.set_found(found);
        Ok(())
    }

    fn bound(&mut self, expression: &Expression) -> Result<i32> {
        match self.value_as(expression, SqlType::Integer)?.as_literal() {
            Some(datafusion::common::ScalarValue::Int32(Some(bound))) => Ok(*bound),
            _ => Err(EngineError::rejected(
                sqlstate::NULL_VALUE_NOT_ALLOWED,
                "a bound of a FOR loop cannot be NULL",
            )),
        }
    }

    /// The loop's cursor closes with its transaction, except under a CONTINUE handler, as in the guide's example.
    fn for_each_row(
        &mut self,
        targets: &[Name],
        rows: &Rows,
        pass: impl Fn(&mut Self) -> Flow<'a, bool>,
    ) -> Flow<'a> {
        let Some(result) = self.rows(rows)? else { return Ok(()) };
        let outlasts = self.handlers.last().is_some_and(|(handler, _)| handler.continues);
        self.session.open_cursor(LOOP_CURSOR, result.clone())?;
        let mut each = || {
            for index in 0..result.count() {
                self.assign_row(targets, Some(result.row(index)?))?;
                if !pass(self)? {
                    break;
                }
                if !outlasts && self.session.cursor(LOOP_CURSOR).is_err() {
                    let message =
                        "the cursor of a FOR loop was closed by the end of its transaction";
                    return Err(
                        EngineError::rejected(sqlstate::INVALID_CURSOR_NAME, message).into()
                    );
                }
            }
            Ok(())
        };
        let flow = each();
        _ = self.session.close_cursor(LOOP_CURSOR);
        self.scopes.set_found(result.count() > 0);
        flow
    }
}

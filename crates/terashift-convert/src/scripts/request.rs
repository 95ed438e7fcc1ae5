//! Makes the Redshift statements of one Teradata request succeed or fail as one, and leaves its
//! status where later commands read it.

use terashift_ir::{
    Comparison, Condition, Converted, Operand, Rsql, Statement, StatementKind, Transaction,
};

use super::error_codes::{self, NO_TRANSACTION, UNKNOWN};
use super::needs::Needs;
use super::rsql::{self, ACTIVITY_COUNT, ERROR_CODE, LAST_COUNT, LAST_SQLSTATE, SQLSTATE, UNDONE};
use super::severity::{RequestKind, Severities};

pub(super) struct Request<'a> {
    pub kind: RequestKind,
    pub needs: Needs,
    pub severities: &'a Severities,
    /// Whether a transaction is open before it, and after it.
    pub was_open: bool,
    pub is_open: bool,
}

impl Request<'_> {
    /// Adds RSQL's commands to the output of the request's statements.
    pub fn steer(&self, members: &mut [Converted]) {
        let Needs { failure, code, count, level } = self.needs;
        let (reaction, reads_code) = self.severities.reaction(self.kind, level);
        let is_watched = failure || count || self.was_open || self.is_open;
        if !is_watched && (reaction.is_empty() || !level && self.severities.limit.is_none()) {
            return;
        }
        let steps = || members.iter().flat_map(|member| &member.output).filter(|s| is_step(s));
        let (step_count, has_bounds) = (steps().count(), steps().any(|s| boundary(s).is_some()));
        // After a failure has undone BT's transaction, each request commits by itself.
        let needs_own_transaction = self.was_open && self.is_open && step_count > 1 && !has_bounds;
        let begins = |step: &Statement| {
            matches!(
                step.kind,
                StatementKind::Transaction(Transaction::Begin) | StatementKind::Lock(_)
            )
        };
        // Someone will write SQL in place of its comment, and that has a status too.
        let is_gap = members.last().is_some_and(|last| !last.status().is_converted());
        let only_begins = !is_gap && steps().all(begins);
        let mut chain = Chain {
            keeps_first_error: code || reads_code,
            in_transaction: self.was_open,
            may_have_failed: false,
            counted: None,
        };
        let Some((last, earlier)) = members.split_last_mut() else { return };
        earlier.iter_mut().for_each(|member| chain.link(&mut member.output));
        chain.counted = count.then_some(false);
        chain.link(&mut last.output);
        if needs_own_transaction {
            let commit = vec![rsql::transaction(Transaction::Commit)];
            let is_due = Condition::And(vec![is_undone(), rsql::succeeded()]);
            last.output.extend(rsql::when(is_due, commit));
        }
        let rows = if is_gap { LAST_COUNT } else { Operand::Number(0) };
        last.output.extend(
            (chain.counted == Some(false)).then(|| rsql::command(Rsql::Set(ACTIVITY_COUNT, rows))),
        );
        last.output.extend(failure.then(|| rsql::set(ERROR_CODE, 0)));
        if !only_begins {
            let rolls_back = self.is_open || (has_bounds || self.was_open) && step_count > 1;
            let mut handler = self.handler(rolls_back, chain.keeps_first_error);
            handler.extend(reaction);
            last.output.extend(self.after_transaction(last));
            last.output.extend(rsql::when(rsql::failed(), handler));
            last.support.extend(chain.keeps_first_error.then_some(error_codes::FUNCTION));
        }
        let opening = if needs_own_transaction {
            rsql::when(is_undone(), vec![rsql::transaction(Transaction::Begin)])
        } else {
            Vec::from_iter((self.is_open && !self.was_open).then(|| rsql::set(UNDONE, 0)))
        };
        members[0].output.splice(..0, opening);
    }

    /// Teradata undoes the whole transaction at once, where Redshift waits for a ROLLBACK.
    fn handler(&self, rolls_back: bool, decodes: bool) -> Vec<Statement> {
        let mut handler = Vec::new();
        handler.extend((self.needs.failure || decodes).then(|| rsql::set(ERROR_CODE, UNKNOWN)));
        handler.extend(self.needs.count.then(|| rsql::set(ACTIVITY_COUNT, 0)));
        if rolls_back {
            let keep = || rsql::command(Rsql::Set(SQLSTATE, Operand::Variable(LAST_SQLSTATE)));
            handler.extend(decodes.then(keep));
            handler.push(rsql::transaction(Transaction::Rollback));
            handler.extend(self.is_open.then(|| rsql::set(UNDONE, 1)));
        }
        let sqlstate = if rolls_back { SQLSTATE } else { LAST_SQLSTATE };
        handler.extend(decodes.then(|| rsql::command(Rsql::ErrorCode(ERROR_CODE, sqlstate))));
        handler
    }

    /// A ROLLBACK undoes BT's transaction as a failure does, and an ET after either fails.
    fn after_transaction(&self, last: &Converted) -> Vec<Statement> {
        match last.output.iter().rev().find_map(boundary) {
            Some(Transaction::Rollback) if self.is_open => vec![rsql::set(UNDONE, 1)],
            Some(Transaction::Commit) if self.was_open && !self.is_open => {
                let code = self.needs.failure.then(|| rsql::set(ERROR_CODE, NO_TRANSACTION));
                let Severities { by_code, otherwise, .. } = self.severities;
                let severity = *by_code.get(&NO_TRANSACTION).unwrap_or(otherwise);
                let consequence = self.severities.consequence(severity, self.needs.level);
                rsql::when(is_undone(), code.into_iter().chain(consequence).collect())
            }
            _ => Vec::new(),
        }
    }
}

fn is_undone() -> Condition {
    rsql::compare(UNDONE, Comparison::Equal, 1)
}

/// Runs each step only if those before it succeeded, so that the last one to run has the status.
struct Chain {
    /// In a failed transaction every step fails, which is enough unless the error's code is read.
    keeps_first_error: bool,
    in_transaction: bool,
    may_have_failed: bool,
    /// Whether a step has set the row count yet, if that is read.
    counted: Option<bool>,
}

impl Chain {
    fn link(&mut self, output: &mut Vec<Statement>) {
        for step in std::mem::take(output) {
            let counts = !step.supporting && boundary(&step).is_none() && is_step(&step);
            let counted = self.counted.filter(|_| counts);
            let mut steps = vec![step];
            if counted == Some(false) {
                steps.push(rsql::command(Rsql::Set(ACTIVITY_COUNT, LAST_COUNT)));
            }
            self.append(steps, output);
            if counted == Some(true) {
                let terms = vec![Operand::Variable(ACTIVITY_COUNT), LAST_COUNT];
                self.append(vec![rsql::command(Rsql::Sum(ACTIVITY_COUNT, terms))], output);
            }
            self.counted = self.counted.map(|earlier| earlier || counts);
        }
    }

    /// `steps` is one statement, and the commands that go with it.
    fn append(&mut self, steps: Vec<Statement>, output: &mut Vec<Statement>) {
        if !is_step(&steps[0]) {
            return output.extend(steps);
        }
        let boundary = boundary(&steps[0]);
        let would_hide_failure =
            self.keeps_first_error || !self.in_transaction || boundary.is_some();
        if self.may_have_failed && would_hide_failure {
            output.extend(rsql::when(rsql::succeeded(), steps));
        } else {
            output.extend(steps);
        }
        self.may_have_failed |= boundary != Some(Transaction::Begin);
        self.in_transaction = boundary.map_or(self.in_transaction, |own| own == Transaction::Begin);
    }
}

/// Whether the statement goes to Redshift, and so sets RSQL's status.
fn is_step(statement: &Statement) -> bool {
    match &statement.kind {
        StatementKind::Rsql(command) => match **command {
            Rsql::Run { .. } | Rsql::Supplied(_) => !statement.supporting,
            Rsql::Sum(..) | Rsql::Transaction(_) => true,
            _ => false,
        },
        StatementKind::Empty | StatementKind::Remark(_) => false,
        _ => true,
    }
}

fn boundary(statement: &Statement) -> Option<Transaction> {
    match statement.kind {
        StatementKind::Transaction(boundary) => Some(boundary),
        _ => None,
    }
}

/// Takes out the commands that set [`UNDONE`], if nothing in the script reads it.
pub(super) fn forget_undone(script: &mut [Converted]) {
    let is = |statement: &Statement, test: fn(&Rsql) -> bool| matches!(&statement.kind, StatementKind::Rsql(command) if test(command));
    let reads = |command: &Rsql| {
        matches!(command, Rsql::If(Condition::Compare(Operand::Variable(UNDONE), ..)))
    };
    if !script.iter().flat_map(|own| &own.output).any(|statement| is(statement, reads)) {
        let sets = |command: &Rsql| matches!(command, Rsql::Set(UNDONE, _));
        script.iter_mut().for_each(|own| own.output.retain(|statement| !is(statement, sets)));
    }
}

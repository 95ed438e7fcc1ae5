//! BEGIN, COMMIT, ROLLBACK and LOCK.

use super::Statement;
use crate::Outcome;
use crate::error::Result;
use crate::session::{Block, LockMode};
use crate::syntax::Tokens;

impl Statement<'_> {
    /// Redshift runs every isolation level as its own.
    pub fn begin(&mut self) -> Result<Outcome> {
        self.tokens.eat_any(&["work", "transaction"]);
        self.transaction_modes()?;
        let mut outcome = Outcome::done("BEGIN");
        outcome.notices.extend(
            self.session
                .in_block()
                .then(|| "there is already a transaction in progress".to_owned()),
        );
        self.session.begin_block();
        Ok(outcome)
    }

    pub fn transaction_modes(&mut self) -> Result<()> {
        while !self.tokens.is_empty() {
            match self.tokens.expect_any(&["isolation level", "read write", "read only", ","])? {
                "isolation level" => {
                    self.tokens.expect_any(&[
                        "serializable",
                        "repeatable read",
                        "read committed",
                        "read uncommitted",
                    ])?;
                }
                "read only" => self.session.transaction.read_only = true,
                _ => {}
            }
        }
        Ok(())
    }

    pub fn end_block(&mut self, commit: bool) -> Result<Outcome> {
        self.tokens.eat_any(&["work", "transaction"]);
        self.tokens.expect_end()?;
        let block = self.session.block();
        let notices = Vec::from_iter(
            (block == Block::None).then(|| "there is no transaction in progress".to_owned()),
        );
        let tag = if commit && block != Block::Failed {
            self.session.commit()?;
            "COMMIT"
        } else {
            self.session.rollback();
            "ROLLBACK"
        };
        Ok(Outcome { notices, ..Outcome::done(tag) })
    }

    pub fn lock(&mut self) -> Result<Outcome> {
        for name in self.tokens.list(",", Tokens::object_name)? {
            self.session.locked(&name, LockMode::Exclusive)?;
        }
        Ok(Outcome::done("LOCK TABLE"))
    }
}

//! Branches and jumps: which parts of one script run.

use rustc_hash::FxHashMap;

use super::condition;
use super::scanner::Item;
use super::variables::Variables;
use crate::error::{EngineError, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Branch {
    Running,
    /// No condition has held yet.
    Waiting,
    /// An earlier branch ran, or the whole `\if` is skipped.
    Done,
}

struct Conditional {
    branch: Branch,
    has_else: bool,
}

pub struct Flow {
    open: Vec<Conditional>,
    /// The label that a `\goto` is skipping to.
    target: Option<String>,
    /// The last position of each label.
    labels: FxHashMap<String, usize>,
    takes_every_branch: bool,
}

fn label(arguments: &str) -> String {
    arguments.trim_end_matches([';', ' ']).to_lowercase()
}

impl Flow {
    pub fn new(takes_every_branch: bool, items: &[(usize, Item)]) -> Self {
        let labels = items.iter().enumerate().filter_map(|(position, (_, item))| match item {
            Item::Command { name, arguments, .. } if name.eq_ignore_ascii_case("label") => {
                Some((label(arguments), position))
            }
            _ => None,
        });
        Self { open: Vec::new(), target: None, labels: labels.collect(), takes_every_branch }
    }

    pub fn is_active(&self) -> bool {
        let is_running = self.open.last().is_none_or(|last| last.branch == Branch::Running);
        self.takes_every_branch || (self.target.is_none() && is_running)
    }

    /// Follows the command at `position`. None if it is not one that steers.
    pub fn steer(
        &mut self,
        position: usize,
        name: &str,
        arguments: &str,
        variables: &Variables,
    ) -> Option<Result<()>> {
        let test = || condition::holds(&variables.interpolate(arguments));
        Some(match name {
            "if" => {
                let branch = if self.is_active() { Branch::Waiting } else { Branch::Done };
                self.open.push(Conditional { branch, has_else: false });
                self.next_branch(name, test)
            }
            "elif" | "elseif" => self.next_branch(name, test),
            "else" => self.next_branch(name, || Ok(true)),
            "endif" => self.open.pop().map(drop).ok_or_else(|| unmatched(name)),
            "goto" if self.is_active() => self.jump(position, label(arguments)),
            "label" => {
                if self.target.take_if(|target| *target == label(arguments)).is_some() {
                    self.open.iter_mut().for_each(|entered| entered.branch = Branch::Running);
                }
                Ok(())
            }
            _ => return None,
        })
    }

    /// As in psql, a condition that cannot be read is an error and counts as false.
    fn next_branch(&mut self, name: &str, test: impl FnOnce() -> Result<bool>) -> Result<()> {
        let last =
            self.open.last_mut().filter(|last| !last.has_else).ok_or_else(|| unmatched(name))?;
        last.has_else = name == "else";
        if self.takes_every_branch {
            return test().map(drop);
        }
        last.branch = match last.branch {
            Branch::Waiting if self.target.is_none() => {
                if test()? {
                    Branch::Running
                } else {
                    Branch::Waiting
                }
            }
            _ => Branch::Done,
        };
        Ok(())
    }

    /// A jump to a label that does not follow skips the rest of the script.
    fn jump(&mut self, position: usize, target: String) -> Result<()> {
        let found = match self.labels.get(&target) {
            Some(last) if *last > position => Ok(()),
            _ => Err(EngineError::syntax(format!("no \\label {target} follows this \\goto"))),
        };
        self.target = Some(target).filter(|_| !self.takes_every_branch);
        found
    }

    pub fn finish(self) -> Result<()> {
        match self.open.is_empty() {
            true => Ok(()),
            false => {
                Err(EngineError::syntax("reached the end of the script without a closing \\endif"))
            }
        }
    }
}

fn unmatched(name: &str) -> EngineError {
    EngineError::syntax(format!("\\{name}: no matching \\if"))
}

//! What a script's branches leave in doubt. Statements are bound in the order written, which is not
//! always the order in which they run.

use rustc_hash::FxHashMap;
use terashift_ir::{Branch, Command, Name, StatementKind};

#[derive(Default)]
pub(crate) struct Flow {
    /// Every statement so far has run, and none of them can have dropped a table unseen.
    pub is_straight: bool,
    /// The default database depends on which branches were taken.
    pub doubts_database: bool,
    /// Counts the DATABASE statements, so that two points can tell whether one lies between them.
    switches: u32,
    at_jumps: FxHashMap<Name, u32>,
    at_open_blocks: Vec<u32>,
    /// An IF governs the next statement.
    is_governed: bool,
}

impl Flow {
    pub fn new(is_straight: bool) -> Flow {
        Flow { is_straight, ..Flow::default() }
    }

    /// Takes in one of the script's own statements.
    pub fn pass(&mut self, statement: &StatementKind) {
        let is_governed = std::mem::take(&mut self.is_governed);
        match statement {
            StatementKind::UseDatabase(_) => {
                self.switches += 1;
                self.doubts_database = is_governed;
            }
            StatementKind::Command(command) => self.command(command),
            StatementKind::Call(_) | StatementKind::Administration(_) => self.is_straight = false,
            _ => {}
        }
    }

    fn command(&mut self, command: &Command) {
        match command {
            Command::If { then: Branch::Command(governed), .. } => self.command(governed),
            Command::If { then: Branch::NextRequest, .. } => {
                (self.is_straight, self.is_governed) = (false, true);
            }
            Command::If { then: Branch::Block, .. } => self.at_open_blocks.push(self.switches),
            Command::ElseIf(_) | Command::Else => self.join(self.at_open_blocks.last().copied()),
            Command::EndIf => {
                let at_start = self.at_open_blocks.pop();
                self.join(at_start);
            }
            Command::Goto(label) => {
                self.at_jumps.entry(label.clone()).or_insert(self.switches);
            }
            Command::Label(label) => {
                let at_jump = self.at_jumps.remove(label);
                self.join(at_jump);
            }
            Command::Run { .. } | Command::Supplied(_) | Command::Os(_) => self.is_straight = false,
            _ => {}
        }
    }

    /// The script can also get here from a point with that many DATABASE statements before it.
    fn join(&mut self, switches: Option<u32>) {
        if let Some(switches) = switches {
            self.is_straight = false;
            self.doubts_database |= switches != self.switches;
        }
    }
}

//! A source folder as it was at a git revision.

use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::{Error, Result};

/// Copies `folder` at `revision` into `tree` under a scratch folder. The repository, its index and
/// its working files stay as they are.
pub fn checked_out(folder: &Path, revision: &str) -> Result<TempDir> {
    let scratch =
        tempfile::tempdir().map_err(Error::io("create", Path::new("a scratch folder")))?;
    let tree = scratch.path().join("tree");
    std::fs::create_dir(&tree).map_err(Error::io("create", &tree))?;
    let git = |place: &Path, arguments: &[&str]| {
        let mut command = Command::new("git");
        let output = command
            .current_dir(place)
            .env("GIT_INDEX_FILE", scratch.path().join("index"))
            .args(arguments)
            .output();
        let output = output.map_err(Error::io("run git in", place))?;
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_end().to_owned();
        if output.status.success() {
            Ok(text(&output.stdout))
        } else {
            Err(Error::Refused(format!(
                "cannot read {} at {revision}: {}",
                folder.display(),
                text(&output.stderr)
            )))
        }
    };
    let top = git(folder, &["rev-parse", "--show-toplevel"])?;
    let commit = git(
        folder,
        &["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{tree}}")],
    )?;
    let prefix = git(folder, &["rev-parse", "--show-prefix"])?;
    // A folder that did not exist yet is an empty one.
    if let Ok(id) = git(folder, &["rev-parse", "--verify", &format!("{commit}:{prefix}")]) {
        git(top.as_ref(), &["read-tree", &id])?;
        git(
            top.as_ref(),
            &[
                "checkout-index",
                "--all",
                "--ignore-skip-worktree-bits",
                &format!("--prefix={}/", tree.display()),
            ],
        )?;
    }
    Ok(scratch)
}

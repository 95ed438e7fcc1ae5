//! Decides what becomes of each file in a generated folder, and refuses to lose anybody's work.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use ignore::WalkBuilder;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Draft, Hashes, current_hash};
use crate::{Error, Result, sources};

/// What the top-level files and folders that change will hold.
pub(super) struct Plan<'a> {
    changed: Vec<Draft<'a>>,
    /// Unchanged files, and other people's.
    kept: Vec<PathBuf>,
    folders: BTreeSet<PathBuf>,
}

impl<'a> Plan<'a> {
    pub fn new(out: &Path, files: &[Draft<'a>], index: &str, written: &Hashes) -> Result<Plan<'a>> {
        let paths = files.iter().map(|file| file.path()).chain(written.keys().map(String::as_str));
        let present = present_files(out, &paths.map(top_of).dedup().collect())?;
        let is_present = |file: &&Draft| present.contains_key(file.path());
        let wanted: FxHashMap<_, _> =
            files.iter().filter(is_present).map(|file| (file.path(), *file)).collect();

        let judge = |(path, relative): (&'_ String, &PathBuf)| {
            let (was, wanted) = (written.get(path), wanted.get(path.as_str()));
            if was.is_none() && wanted.is_none() {
                return Fate::Stays;
            }
            match current_hash(&out.join(relative)).ok() {
                now if now.is_some()
                    && now.as_deref() == wanted.map(|file| file.hash()).as_deref() =>
                {
                    Fate::Stays
                }
                now if path == index || now.is_some() && now.as_ref() == was => Fate::Goes,
                _ if was.is_none() => Fate::Foreign,
                _ => Fate::Edited,
            }
        };
        let fates: BTreeMap<&str, Fate> =
            present.par_iter().map(|file| (file.0.as_str(), judge(file))).collect();
        refuse_to_lose(out, &fates)?;

        let stays = |path: &str| fates.get(path) == Some(&Fate::Stays);
        let changed: Vec<_> = files.iter().copied().filter(|file| !stays(file.path())).collect();
        let changing = changed.iter().map(|file| file.path());
        let changing: BTreeSet<_> = changing
            .chain(fates.keys().copied().filter(|path| !stays(path)))
            .map(top_of)
            .dedup()
            .collect();
        let kept =
            present.iter().filter(|(path, _)| stays(path) && changing.contains(top_of(path)));
        let kept: Vec<_> = kept.map(|(_, relative)| relative.clone()).collect();
        let parents = changed.iter().filter_map(|file| Some(file.path().rsplit_once('/')?.0));
        let parents =
            parents.dedup().map(Path::new).chain(kept.iter().filter_map(|path| path.parent()));
        let emptied = changing.iter().map(Path::new).filter(|top| out.join(top).is_dir());
        let folders = parents.dedup().chain(emptied).chain([Path::new("")]);
        Ok(Plan { folders: folders.map(Path::to_owned).collect(), changed, kept })
    }

    pub fn stage(&self, out: &Path, new: &Path) -> Result<()> {
        self.folders.par_iter().try_for_each(|folder| {
            fs::create_dir_all(new.join(folder)).map_err(Error::io("create", &out.join(folder)))
        })?;
        self.kept.par_iter().try_for_each(|path| {
            let (from, to) = (out.join(path), new.join(path));
            // Some file systems have no links.
            fs::hard_link(&from, &to)
                .or_else(|_| fs::copy(&from, &to).map(drop))
                .map_err(Error::io("keep", &from))
        })?;
        self.changed.par_iter().try_for_each(|file| {
            file.create(&new.join(file.path()))
                .map_err(|cause| Error::io("write", &out.join(file.path()))(cause))
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Stays,
    /// It is as terashift wrote it, and so can be replaced or removed.
    Goes,
    Edited,
    Foreign,
}

fn top_of(path: &str) -> &str {
    path.split_once('/').map_or(path, |(top, _)| top)
}

/// Each file under `tops`, by its path as the manifest spells it and as the system does.
fn present_files(out: &Path, tops: &BTreeSet<&str>) -> Result<BTreeMap<String, PathBuf>> {
    let mut present = BTreeMap::new();
    for top in tops.iter().map(|top| out.join(top)).filter(|top| top.exists()) {
        if top.is_symlink() {
            return Err(Error::Refused(format!(
                "{} is a link that terashift did not write; remove it",
                top.display()
            )));
        }
        for entry in WalkBuilder::new(&top).standard_filters(false).build() {
            let entry = entry.map_err(io::Error::other).map_err(Error::io("read", &top))?;
            if let (false, Ok(relative)) = (
                entry.file_type().is_some_and(|kind| kind.is_dir()),
                entry.path().strip_prefix(out),
            ) {
                present.insert(sources::slashed(relative), relative.to_owned());
            }
        }
    }
    Ok(present)
}

fn refuse_to_lose(out: &Path, fates: &BTreeMap<&str, Fate>) -> Result<()> {
    const LISTED: usize = 20;
    let reasons = fates.iter().filter_map(|(path, fate)| match fate {
        Fate::Edited => Some((path, "was edited after terashift wrote it")),
        Fate::Foreign => Some((path, "was not written by terashift")),
        Fate::Stays | Fate::Goes => None,
    });
    let mut lines: Vec<_> =
        reasons.map(|(path, reason)| format!("  {} {reason}", out.join(path).display())).collect();
    if lines.is_empty() {
        return Ok(());
    }
    if lines.len() > LISTED {
        let more = lines.split_off(LISTED).len();
        lines.push(format!("  and {more} more"));
    }
    Err(Error::Refused(format!(
        "nothing was written, because these files would be lost:\n{}\n`terashift adopt SRC -o OUT` keeps an edit as an override. Otherwise move or delete them.",
        lines.join("\n")
    )))
}

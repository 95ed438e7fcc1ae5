//! Writes an output folder, so that it is always one whole conversion and loses nobody's work.
//!
//! Everything is first built in a staging folder, with links to the files that stay as they are. A
//! marker then commits it, and a few renames swap it in. The next run finishes a swap that was cut
//! off after the marker, and discards a staging folder that has none.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use itertools::Itertools;
use rayon::prelude::*;
use terashift_review::{FORMAT_VERSION, Manifest};

use crate::project::resolved;
use crate::{Error, Result, sources, text};

pub(crate) const MANIFEST: &str = "manifest.json";
pub(crate) const DEPLOY: &str = "deploy.sql";
pub(crate) const SUPPORT: &str = "support.sql";
pub(crate) const SQL: &str = "sql";
pub(crate) const DBT: &str = "dbt";
const KIT_INDEX: &str = ".terashift-files.json";
const STAGING: &str = ".terashift-staging";
const COMMITTED: &str = "committed";

/// By path.
type Hashes = BTreeMap<String, String>;

/// A file of a conversion.
#[derive(Debug)]
pub struct OutputFile {
    /// With forward slashes, relative to the output folder.
    pub path: String,
    pub text: String,
    pub(crate) hash: String,
    pub(crate) is_executable: bool,
}

impl OutputFile {
    pub(crate) fn new(path: impl Into<String>, text: String) -> OutputFile {
        OutputFile {
            path: path.into(),
            hash: text::hash(text.as_bytes()),
            text,
            is_executable: false,
        }
    }
}

/// Whether `folder` holds a conversion, and so no source.
pub(crate) fn is_output(folder: &Path) -> bool {
    folder.join(MANIFEST).exists() && folder.join(DEPLOY).exists()
}

/// Refuses an output folder whose files could be, or be taken for, sources.
pub fn check_apart(out: &Path, sources: &[PathBuf]) -> Result<()> {
    let resolved_out = resolved(out)?;
    for source in sources {
        let location = resolved(source)?;
        let Ok(inside) = location.strip_prefix(&resolved_out) else { continue };
        if inside
            .iter()
            .next()
            .is_none_or(|top| [SQL, "report", DEPLOY, SUPPORT].iter().any(|own| top == *own))
        {
            let (source, out) = (source.display(), out.display());
            return Err(Error::Refused(format!(
                "output in {out} would mix with the source {source}; choose another output folder"
            )));
        }
    }
    Ok(())
}

/// Reads the manifest of the conversion in `out`.
pub fn read_manifest(out: &Path) -> Result<Manifest> {
    #[derive(serde::Deserialize)]
    struct Version {
        format_version: u32,
    }
    let path = out.join(MANIFEST);
    if !path.exists() {
        let out = out.display();
        return Err(Error::Refused(format!(
            "{out} holds no {MANIFEST}; run `terashift convert SRC -o {out}` first"
        )));
    }
    let json = text::read_text(&path)?;
    let manifest = serde_json::from_str::<Manifest>(&json);
    let version = match &manifest {
        Ok(manifest) => manifest.format_version,
        Err(_) => serde_json::from_str(&json).map_or(0, |head: Version| head.format_version),
    };
    let (line, message) = match manifest {
        _ if version > FORMAT_VERSION => {
            (1, format!("format version {version} needs a newer terashift"))
        }
        Ok(manifest) if manifest.is_consistent() => return Ok(manifest),
        Ok(_) => (1, "this manifest refers to records or paths that it cannot hold".to_owned()),
        Err(error) => (error.line(), format!("this is not a terashift manifest: {error}")),
    };
    Err(Error::Malformed { path, line, message })
}

/// The hash of a generated file as it stands. Line ends do not count, since git may change them.
pub(crate) fn current_hash(path: &Path) -> io::Result<String> {
    Ok(text::hash(text::decode(&fs::read(path)?, encoding_rs::UTF_8).0.as_bytes()))
}

/// Replaces the conversion in `out` with `files`, which include the manifest.
/// The edits in the `adopted` files are kept elsewhere now.
pub(crate) fn write(out: &Path, files: &[&OutputFile], adopted: &[String]) -> Result<()> {
    replace(out, files, MANIFEST, || {
        let mut written = read_manifest(out)?.written;
        written.extend(
            adopted
                .iter()
                .filter_map(|path| Some((path.clone(), current_hash(&out.join(path)).ok()?))),
        );
        Ok(written)
    })
}

/// The generated files that are not as terashift wrote them.
pub(crate) fn edited_files(out: &Path, manifest: &Manifest) -> Vec<String> {
    let is_edited = |(path, hash): &(&String, &String)| {
        current_hash(&out.join(path)).is_ok_and(|now| now != **hash)
    };
    manifest.written.par_iter().filter(is_edited).map(|(path, _)| path.clone()).collect()
}

/// Writes one file whole or not at all.
pub fn write_file(path: &Path, text: &str) -> Result<()> {
    let folder = path.parent().filter(|folder| folder != &Path::new("")).unwrap_or(Path::new("."));
    let write = || {
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        file.write_all(text.as_bytes())?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(Error::io("write", path))
}

/// Writes any other generated folder as safely, with a list of its files' hashes.
pub(crate) fn write_kit(folder: &Path, files: Vec<OutputFile>) -> Result<()> {
    let hashes: BTreeMap<_, _> = files.iter().map(|file| (&file.path, &file.hash)).collect();
    let index = OutputFile::new(KIT_INDEX, format!("{:#}\n", serde_json::json!(hashes)));
    let written = || {
        let mut hashes: Hashes =
            serde_json::from_str(&text::read_text(&folder.join(KIT_INDEX))?).unwrap_or_default();
        hashes.retain(|path, _| terashift_review::stays_inside(path));
        Ok(hashes)
    };
    replace(folder, &files.iter().chain([&index]).collect_vec(), KIT_INDEX, written)
}

/// `written` reads the file `index`, which says what the last run wrote.
pub(crate) fn replace(
    out: &Path,
    files: &[&OutputFile],
    index: &str,
    written: impl FnOnce() -> Result<Hashes>,
) -> Result<()> {
    fs::create_dir_all(out).map_err(Error::io("create", out))?;
    let _lock = lock(out).map_err(Error::io("lock", out))?;
    let staging = out.join(STAGING);
    finish_swap(out, &staging)?;
    let written = if out.join(index).exists() { written()? } else { Hashes::new() };
    let plan = Plan::new(out, files, index, &written)?;
    if let Err(error) = plan.stage(out, &staging.join("new")) {
        let _ = fs::remove_dir_all(&staging);
        return Err(error);
    }
    let marker = staging.join(COMMITTED);
    File::create(&marker).map_err(Error::io("write", &marker))?;
    finish_swap(out, &staging)
}

/// A second run waits for the first. The lock goes with the process.
fn lock(out: &Path) -> io::Result<File> {
    let file = if cfg!(unix) { File::open(out)? } else { File::create(out.join(".lock"))? };
    file.lock()?;
    Ok(file)
}

fn finish_swap(out: &Path, staging: &Path) -> Result<()> {
    if !staging.exists() {
        return Ok(());
    }
    if staging.join(COMMITTED).exists() {
        let new = staging.join("new");
        let names = fs::read_dir(&new)
            .and_then(|entries| entries.map_ok(|entry| entry.file_name()).try_collect());
        let mut names: Vec<_> = names.map_err(Error::io("read", &new))?;
        names.sort_by_key(|name| name == MANIFEST);
        for name in names {
            let target = out.join(&name);
            if target.is_dir() {
                fs::rename(&target, staging.join(&name)).map_err(Error::io("replace", &target))?;
            }
            fs::rename(new.join(&name), &target).map_err(Error::io("replace", &target))?;
        }
        let marker = staging.join(COMMITTED);
        fs::remove_file(&marker).map_err(Error::io("remove", &marker))?;
    }
    fs::remove_dir_all(staging).map_err(Error::io("remove", staging))
}

/// What the top-level files and folders that change will hold.
struct Plan<'a> {
    changed: Vec<&'a OutputFile>,
    /// Unchanged files, and other people's.
    kept: Vec<PathBuf>,
    folders: BTreeSet<PathBuf>,
}

impl<'a> Plan<'a> {
    fn new(
        out: &Path,
        files: &[&'a OutputFile],
        index: &str,
        written: &Hashes,
    ) -> Result<Plan<'a>> {
        let wanted: BTreeMap<_, _> = files.iter().map(|file| (file.path.as_str(), *file)).collect();
        let paths = wanted.keys().copied().chain(written.keys().map(String::as_str));
        let tops: BTreeSet<_> = paths.map(top_of).collect();
        let present = present_files(out, &tops)?;

        let judge = |(path, relative): (&'_ String, &PathBuf)| {
            let (was, wanted) = (written.get(path), wanted.get(path.as_str()));
            if was.is_none() && wanted.is_none() {
                return Fate::Stays;
            }
            match current_hash(&out.join(relative)).ok() {
                now if now.is_some() && now.as_ref() == wanted.map(|file| &file.hash) => {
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
        let changed: Vec<_> = files.iter().copied().filter(|file| !stays(&file.path)).collect();
        let changing = changed.iter().map(|file| file.path.as_str());
        let changing: BTreeSet<_> =
            changing.chain(fates.keys().copied().filter(|path| !stays(path))).map(top_of).collect();
        let kept =
            present.iter().filter(|(path, _)| stays(path) && changing.contains(top_of(path)));
        let kept: Vec<_> = kept.map(|(_, relative)| relative.clone()).collect();
        let paths = changed
            .iter()
            .map(|file| Path::new(&file.path))
            .chain(kept.iter().map(PathBuf::as_path));
        let emptied = changing.iter().map(Path::new).filter(|top| out.join(top).is_dir());
        let folders = paths.filter_map(Path::parent).dedup().chain(emptied).chain([Path::new("")]);
        Ok(Plan { folders: folders.map(Path::to_owned).collect(), changed, kept })
    }

    fn stage(&self, out: &Path, new: &Path) -> Result<()> {
        for folder in &self.folders {
            fs::create_dir_all(new.join(folder)).map_err(Error::io("create", &out.join(folder)))?;
        }
        self.kept.par_iter().try_for_each(|path| {
            let (from, to) = (out.join(path), new.join(path));
            // Some file systems have no links.
            fs::hard_link(&from, &to)
                .or_else(|_| fs::copy(&from, &to).map(drop))
                .map_err(Error::io("keep", &from))
        })?;
        self.changed.par_iter().try_for_each(|file| {
            create(&new.join(&file.path), file)
                .map_err(|cause| Error::io("write", &out.join(&file.path))(cause))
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

fn create(path: &Path, file: &OutputFile) -> io::Result<()> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(
        &mut options,
        if file.is_executable { 0o777 } else { 0o666 },
    );
    options.write(true).create_new(true).open(path)?.write_all(file.text.as_bytes())
}

pub(crate) fn is_executable(_metadata: &Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::mode(_metadata) & 0o100 != 0;
    #[cfg(not(unix))]
    false
}

//! The only way to the file system: paths are resolved, links included, and must lie under a folder that was named.

use std::fs;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use crate::Options;
use crate::error::{EngineError, Result, sqlstate};

pub struct Files<'a>(pub &'a Options);

impl Files<'_> {
    /// The local path of an `s3://` address, or of a path as it stands.
    pub fn locate(&self, address: &str) -> Result<PathBuf> {
        let Some((scheme, object)) = address.split_once("://") else { return Ok(address.into()) };
        if !scheme.eq_ignore_ascii_case("s3") {
            return Err(EngineError::not_modelled(format!(
                "a source or target of the kind {scheme}://"
            )));
        }
        let bucket = self.0.bucket.as_ref();
        let bucket = bucket
            .ok_or_else(|| EngineError::unsupported("no local folder stands for the S3 bucket"))?;
        let key =
            Path::new(object.split_once('/').map_or("", |(_, key)| key.trim_start_matches('/')));
        if key.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            Ok(bucket.join(key))
        } else {
            Err(forbidden(key))
        }
    }

    /// A file, which may not be larger than the memory limit.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        self.read_all(self.open(path)?, path)
    }

    pub fn exists(&self, path: &Path) -> Result<bool> {
        Ok(self.permitted(path, &self.0.readable)?.is_file())
    }

    pub fn open(&self, path: &Path) -> Result<fs::File> {
        let opened = if self.exists(path)? {
            fs::File::open(path)
        } else {
            Err(io::ErrorKind::NotFound.into())
        };
        opened.map_err(|error| failure(path, &error))
    }

    pub fn read_all(&self, source: impl Read, path: &Path) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        source
            .take((self.0.memory_limit as u64).saturating_add(1))
            .read_to_end(&mut bytes)
            .map_err(|error| failure(path, &error))?;
        if bytes.len() > self.0.memory_limit {
            return Err(EngineError::unsupported(format!(
                "{} is larger than the memory limit",
                path.display()
            )));
        }
        Ok(bytes)
    }

    /// Opens a file for writing at its start, making its folders.
    pub fn create(&self, path: &Path) -> Result<fs::File> {
        let resolved = self.permitted(path, &self.0.writable)?;
        let created = resolved
            .parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::File::create(&resolved));
        created.map_err(|error| failure(path, &error))
    }

    pub fn remove(&self, path: &Path) -> Result<()> {
        self.permitted(path, &self.0.writable)?;
        fs::remove_file(path).map_err(|error| failure(path, &error))
    }

    /// What an address names, in order: every object whose key starts with an S3 prefix, or one local file or folder.
    pub fn list(&self, address: &str) -> Result<Vec<PathBuf>> {
        self.walk(address, address.contains("://"), &self.0.readable)
    }

    /// Every file whose path starts with the prefix.
    pub fn list_for_writing(&self, prefix: &str) -> Result<Vec<PathBuf>> {
        self.walk(prefix, true, &self.0.writable)
    }

    fn walk(&self, address: &str, is_prefix: bool, folders: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let located = self.locate(address)?;
        let is_prefix =
            is_prefix && !address.ends_with('/') && Some(&located) != self.0.bucket.as_ref();
        let path = std::path::absolute(&located).map_err(|error| failure(&located, &error))?;
        let start = if is_prefix { path.parent().unwrap_or(&path) } else { &path };
        self.permitted(start, folders)?;
        let (mut found, mut pending) = (Vec::new(), vec![start.to_owned()]);
        while let Some(next) = pending.pop() {
            match fs::read_dir(&next) {
                Ok(entries) if next == start || !next.is_symlink() => {
                    let has_prefix = |entry: &PathBuf| {
                        entry
                            .as_os_str()
                            .as_encoded_bytes()
                            .starts_with(path.as_os_str().as_encoded_bytes())
                    };
                    pending.extend(entries.flatten().map(|entry| entry.path()).filter(has_prefix));
                }
                _ => {
                    found.extend((next.is_file() && !(is_prefix && next == start)).then_some(next))
                }
            }
        }
        found.sort();
        Ok(found)
    }

    fn permitted(&self, path: &Path, folders: &[PathBuf]) -> Result<PathBuf> {
        let resolved = resolve(path).ok_or_else(|| forbidden(path))?;
        let mut roots = folders.iter().chain(&self.0.bucket).filter_map(|folder| resolve(folder));
        if roots.any(|root| resolved.starts_with(root)) {
            Ok(resolved)
        } else {
            Err(forbidden(path))
        }
    }
}

/// The real path of a file that need not exist yet. None if it passes through a broken link or a missing `..`.
fn resolve(path: &Path) -> Option<PathBuf> {
    let absolute = std::path::absolute(path).ok()?;
    let existing = absolute.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok())?;
    let missing = absolute.strip_prefix(existing).ok()?.components();
    let mut resolved = existing.canonicalize().ok()?;
    for part in missing {
        resolved.push(matches!(part, Component::Normal(_)).then_some(part)?);
    }
    Some(resolved)
}

fn forbidden(path: &Path) -> EngineError {
    EngineError::unsupported(format!(
        "{} is outside the folders that the engine may use",
        path.display()
    ))
}

pub fn failure(path: &Path, error: &io::Error) -> EngineError {
    EngineError::rejected(sqlstate::INTERNAL_ERROR, format!("{}: {error}", path.display()))
}

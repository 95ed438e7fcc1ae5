//! Turns edits of generated files into overrides.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use rustc_hash::FxHashSet;
use terashift_review::{FileRecord, Manifest, sql_text};

use super::{FOLDER, OWN_COMMENT, Override, Overrides, Subject};
use crate::alignment::{self, Aligned};
use crate::output::{self, SQL};
use crate::pipeline::output_path;
use crate::{Conversion, Error, Progress, Project, Result, text};

/// What [`Project::adopt`] did.
pub struct Adopted {
    /// The overrides, and a copy of each edited file whose source has changed meanwhile.
    pub written: Vec<PathBuf>,
    /// With the overrides applied. It has been written too.
    pub conversion: Conversion,
}

impl Project {
    /// Keeps each edit in `out` as an override, and converts again. It changes nothing unless the new
    /// output has every edit.
    pub fn adopt(&mut self, out: &Path, progress: &dyn Progress) -> Result<Adopted> {
        let folder = Overrides::folder(&self.request)
            .ok_or_else(|| Error::Refused(format!("SRC must be a folder, to hold {FOLDER}")))?;
        let manifest = output::read_manifest(out)?;
        let edited = output::edited_files(out, &manifest);
        if let Some(path) = edited.iter().find(|path| !path.starts_with(&format!("{SQL}/"))) {
            return Err(Error::Refused(format!(
                "{path} is put together from other files; make the edit under {SQL}/ instead, and delete {path}"
            )));
        }

        self.request.emits_dbt |= manifest.written.keys().any(|path| path.starts_with(output::DBT));
        let current = self.convert(progress)?;
        let (mut files, mut texts) = (Vec::new(), Vec::new());
        for (index, file) in manifest
            .files
            .iter()
            .enumerate()
            .filter(|(_, file)| edited.contains(&output_path(&file.path)))
        {
            let text = text::read_text(&out.join(output_path(&file.path)))?;
            let aligned = alignment::align(file, &text).into_iter().enumerate();
            for (position, Aligned { text, .. }) in aligned.filter(|(_, aligned)| aligned.is_edited)
            {
                let text = without_stops(text);
                // Whether a job stops is worked out on every conversion.
                if generated(&current, file, position)
                    .is_some_and(|own| without_stops(&own).trim() == text.trim())
                {
                    continue;
                }
                let adopted = self.adopted(&manifest, (index, position), &text, &current);
                files.push((folder.join(&adopted.file_name), adopted.to_text()));
                self.overrides.insert(adopted);
            }
            texts.push((file, text));
        }

        let mut conversion = self.convert(progress)?;
        for (file, text) in texts {
            let now = conversion
                .manifest
                .files
                .iter()
                .zip(&conversion.files)
                .find(|(own, _)| own.path == file.path);
            let hashes = |file: &FileRecord| {
                file.statements.iter().map(|statement| statement.source_hash).collect_vec()
            };
            match now {
                Some((_, output))
                    if sql_text::is_same_code(
                        &without_stops(&output.text),
                        &without_stops(&text),
                    ) => {}
                Some((own, output)) if hashes(own) == hashes(file) => {
                    let kept: FxHashSet<_> = output.text.lines().collect();
                    let line = text
                        .lines()
                        .position(|line| !kept.contains(line))
                        .map_or(String::new(), |index| format!(":{}", index + 1));
                    return Err(Error::Refused(format!(
                        "nothing was adopted: {SQL}/{}{line} is edited outside its SQL; make that change in the source or in terashift.toml",
                        file.path
                    )));
                }
                _ => files.push((folder.join(format!("{}.edited", safe_name(&file.path))), text)),
            }
        }
        for (path, text) in &files {
            fs::create_dir_all(&folder)
                .and_then(|()| fs::write(path, text))
                .map_err(Error::io("write", path))?;
        }
        conversion.adopted = edited;
        conversion.write(out, progress)?;
        Ok(Adopted { written: files.into_iter().map(|(path, _)| path).collect(), conversion })
    }

    fn adopted(
        &self,
        manifest: &Manifest,
        (index, position): (usize, usize),
        text: &str,
        current: &Conversion,
    ) -> Override {
        let file = &manifest.files[index];
        let statement = &file.statements[position];
        let object = manifest
            .objects
            .iter()
            .find(|object| (object.file as usize, object.statement as usize) == (index, position));
        let repeat = file.statements[..position]
            .iter()
            .filter(|own| own.source_hash == statement.source_hash)
            .count();
        let (subject, stem) = match object {
            Some(object) => {
                (Subject::Object(object.name.to_lowercase()), object.name.to_lowercase())
            }
            None => (
                Subject::Statement { path: file.path.clone(), repeat },
                format!("{}-{:08x}-{repeat}", file.path, statement.source_hash),
            ),
        };
        let earlier = statement.override_file.as_ref().and_then(|name| {
            self.overrides.by_subject.values().flatten().find(|own| own.file_name == *name)
        });
        let sources = current
            .manifest
            .files
            .iter()
            .zip(&current.sources)
            .filter(|(own, _)| own.path == file.path);
        let source = sources
            .flat_map(|(own, source)| own.statements.iter().map(move |own| (own, source)))
            .find(|(own, _)| own.source_hash == statement.source_hash);
        let sql: String = text
            .split_inclusive('\n')
            .filter(|line| !line.trim_start().starts_with(OWN_COMMENT))
            .collect();
        Override {
            file_name: earlier.map_or_else(
                || format!("{}.sql", safe_name(&stem)),
                |earlier| earlier.file_name.clone(),
            ),
            subject,
            source_hash: statement.source_hash,
            source: source
                .and_then(|(own, source)| {
                    source.text.get(own.source_span.0 as usize..own.source_span.1 as usize)
                })
                .unwrap_or_default()
                .to_owned(),
            status: earlier.map_or(statement.status, |earlier| earlier.status),
            sql: if sql.trim().is_empty() {
                String::new()
            } else {
                format!("{}\n", sql.trim_matches('\n'))
            },
        }
    }
}

fn without_stops(text: &str) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, _, after)) = terashift_convert::split_at_stop(rest) {
        kept.push_str(before);
        rest = after;
    }
    kept + rest
}

/// What `current` makes of a statement of `file`, if its source is still in the same place.
fn generated(current: &Conversion, file: &FileRecord, position: usize) -> Option<String> {
    let (own, output) =
        current.manifest.files.iter().zip(&current.files).find(|(own, _)| own.path == file.path)?;
    let statement = own
        .statements
        .get(position)
        .filter(|own| own.source_hash == file.statements[position].source_hash)?;
    let (first, last) = statement.output_lines;
    Some(output.text.split_inclusive('\n').take(last as usize).skip(first as usize - 1).collect())
}

/// Names that differ only in what a file name cannot hold get a checksum to keep them apart.
fn safe_name(name: &str) -> String {
    let safe = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c), "_");
    if safe == name { safe } else { format!("{safe}-{:08x}", text::checksum(name)) }
}

//! Writes `deploy.sql` and `support.sql`.

use std::fmt::Display;

use itertools::Itertools;
use terashift_convert::{SUPPORT_SCHEMA, support_routines};
use terashift_redshift::{commented, print_name};
use terashift_review::{Manifest, Wave};

use super::file::ConvertedFile;
use super::needs::Needs;
use crate::{Error, Result};

const STOP_ON_ERROR: &str = "\\set ON_ERROR_STOP on\n";

/// In paragraphs that each end with a blank line.
fn write_support(needs: &Needs, out: &mut String) {
    let routines = support_routines(&needs.support);
    if !routines.is_empty() {
        write_schemas([SUPPORT_SCHEMA].iter(), out);
    }
    routines.iter().for_each(|routine| write_paragraph(routine.sql, out));
}

/// Their names are as written in SQL.
fn write_schemas(schemas: impl Iterator<Item = impl Display>, out: &mut String) {
    write_paragraph(
        &schemas.map(|schema| format!("CREATE SCHEMA IF NOT EXISTS {schema};")).join("\n"),
        out,
    );
}

fn write_paragraph(text: &str, out: &mut String) {
    if !text.is_empty() {
        out.push_str(text.trim_end());
        out.push_str("\n\n");
    }
}

fn finished(mut script: String) -> String {
    script.truncate(script.trim_end().len());
    script + "\n"
}

pub(super) fn script(manifest: &Manifest, needs: &Needs, files: &[ConvertedFile]) -> String {
    let mut support = String::new();
    write_support(needs, &mut support);
    let comments = files
        .iter()
        .flat_map(|file| &file.comments)
        .map(|comment| (comment.object.0, comment.sql.as_str()));
    let comments = comments.into_group_map();
    selected_script(manifest, &support, |id| {
        Some(comments.get(&id).map(|own| own.join("\n")).unwrap_or_default())
    })
}

/// The objects and files that `selectors` name, with all that they need; with none, everything.
pub fn select_wave(manifest: &Manifest, selectors: &[String]) -> Result<Wave> {
    Wave::select(manifest, selectors).map_err(|selector| {
        Error::Refused(format!(
            "`{selector}` is no database, source folder, file or object of this conversion"
        ))
    })
}

/// `deploy.sql` for one wave. `support` is the text of `support.sql`.
pub fn wave_script(manifest: &Manifest, wave: &Wave, support: &str) -> String {
    let routines = support.split_once(STOP_ON_ERROR).map_or(support, |(_, routines)| routines);
    selected_script(manifest, routines.trim_start(), |id| {
        wave.objects[id as usize].then(String::new)
    })
}

/// `after` gives what follows each object that is selected.
fn selected_script(
    manifest: &Manifest,
    support: &str,
    after: impl Fn(u32) -> Option<String>,
) -> String {
    let bytes: usize = manifest.objects.iter().map(|object| object.definition.len() + 2).sum();
    let mut out = String::with_capacity(bytes + 4096);
    out.push_str(
        "-- Permanent objects, in dependency order. Written by terashift, for psql or RSQL.\n",
    );
    write_paragraph(STOP_ON_ERROR, &mut out);

    let selected = manifest
        .deploy_order
        .iter()
        .filter_map(|&id| Some((&manifest.objects[id as usize], after(id)?)));
    let (deployed, left_out): (Vec<_>, Vec<_>) =
        selected.partition(|(object, _)| object.is_deployed());
    if !left_out.is_empty() {
        let reasons = left_out.iter().filter_map(|(object, _)| {
            Some(format!(
                "  {} {} {}",
                object.kind,
                object.name,
                manifest.explain(object.obstacle.as_ref()?)
            ))
        });
        write_paragraph(&commented(&format!("Left out:\n{}", reasons.format("\n"))), &mut out);
    }
    write_schemas(manifest.schemas.iter(), &mut out);
    write_paragraph(support, &mut out);
    for (object, after) in deployed {
        write_paragraph(&object.definition, &mut out);
        write_paragraph(&after, &mut out);
    }
    finished(out)
}

pub(super) fn support_script(needs: &Needs) -> String {
    let mut out = String::from(
        "-- The routines that the converted files call. deploy.sql creates them too.\n",
    );
    write_paragraph(STOP_ON_ERROR, &mut out);
    write_support(needs, &mut out);
    finished(out)
}

/// A converted script that runs on an empty database.
pub(super) fn standalone(converted: &str, needs: &Needs, is_shell: bool) -> String {
    let mut preamble = String::new();
    write_schemas(needs.assumed_schemas().map(print_name), &mut preamble);
    write_support(needs, &mut preamble);
    if !is_shell || preamble.is_empty() {
        return preamble + converted;
    }
    let lines = preamble
        .trim_end()
        .lines()
        .map(|line| format!("# {line}").trim_end().to_owned())
        .join("\n");
    format!("{converted}\n# Run this on Redshift once, before the script:\n{lines}\n")
}

//! `deploy.sql`, and what must exist before any converted file runs.

use std::collections::BTreeMap;

use itertools::Itertools;
use terashift_convert::{SUPPORT_SCHEMA, support_routines};
use terashift_ir::Name;
use terashift_redshift::{commented, print_name};
use terashift_review::Manifest;

use super::file::ConvertedFile;

const STOP_ON_ERROR: &str = "\\set ON_ERROR_STOP on\n";

pub(super) struct Needs {
    /// Each with whether a converted statement creates it.
    pub schemas: BTreeMap<Name, bool>,
    pub support: Vec<&'static str>,
}

impl Needs {
    pub fn of(files: &[ConvertedFile]) -> Needs {
        let mut schemas = BTreeMap::new();
        for (schema, is_created) in
            files.iter().flat_map(|file| &file.schemas).filter(|(schema, _)| !schema.is("public"))
        {
            *schemas.entry(schema.clone()).or_default() |= is_created;
        }
        Needs {
            schemas,
            support: files.iter().flat_map(|file| file.support.iter().copied()).unique().collect(),
        }
    }

    /// In paragraphs that each end with a blank line.
    fn write_support(&self, out: &mut String) {
        let routines = support_routines(&self.support);
        if !routines.is_empty() {
            write_schemas([Name::new(SUPPORT_SCHEMA)].iter(), out);
        }
        routines.iter().for_each(|routine| write_paragraph(routine.sql, out));
    }
}

fn write_schemas<'a>(schemas: impl Iterator<Item = &'a Name>, out: &mut String) {
    let lines = schemas
        .map(|schema| format!("CREATE SCHEMA IF NOT EXISTS {};", print_name(schema)))
        .join("\n");
    write_paragraph(&lines, out);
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
    let bytes: usize = manifest.objects.iter().map(|object| object.definition.len() + 2).sum();
    let mut out = String::with_capacity(bytes + 4096);
    out.push_str(
        "-- Every permanent object, in dependency order. Written by terashift, for psql or RSQL.\n",
    );
    write_paragraph(STOP_ON_ERROR, &mut out);

    let left_out =
        manifest.objects.iter().filter(|object| !object.is_deployed()).filter_map(|object| {
            Some(format!(
                "  {} {} {}",
                object.kind,
                object.name,
                manifest.explain(object.obstacle.as_ref()?)
            ))
        });
    let left_out = left_out.collect_vec();
    if !left_out.is_empty() {
        write_paragraph(&commented(&format!("Left out:\n{}", left_out.join("\n"))), &mut out);
    }

    write_schemas(needs.schemas.keys(), &mut out);
    needs.write_support(&mut out);
    let comments = files
        .iter()
        .flat_map(|file| &file.comments)
        .map(|comment| (comment.object.0, comment.sql.as_str()))
        .into_group_map();
    for id in &manifest.deploy_order {
        let object = &manifest.objects[*id as usize];
        if object.is_deployed() {
            write_paragraph(&object.definition, &mut out);
            write_paragraph(
                &comments.get(id).map(|own| own.join("\n")).unwrap_or_default(),
                &mut out,
            );
        }
    }
    finished(out)
}

pub(super) fn support_script(needs: &Needs) -> String {
    let mut out = String::from(
        "-- The routines that the converted files call. deploy.sql creates them too.\n",
    );
    write_paragraph(STOP_ON_ERROR, &mut out);
    needs.write_support(&mut out);
    finished(out)
}

/// A converted script that runs on an empty database.
pub(super) fn standalone(converted: &str, needs: &Needs, is_shell: bool) -> String {
    let mut preamble = String::new();
    write_schemas(
        needs.schemas.iter().filter(|(_, is_created)| !**is_created).map(|(schema, _)| schema),
        &mut preamble,
    );
    needs.write_support(&mut preamble);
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

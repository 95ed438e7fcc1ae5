//! A part of a conversion that can be deployed and validated by itself.

use std::path::Path;

use crate::Manifest;

/// Which of the manifest's objects and files it takes.
#[derive(Clone, Debug)]
pub struct Wave {
    pub objects: Vec<bool>,
    pub files: Vec<bool>,
}

impl Wave {
    /// Each selector is a database, a source folder or file, or an object, and brings all that it
    /// needs. With no selector the wave is everything. Fails with a selector that matches nothing.
    pub fn select<'s>(manifest: &Manifest, selectors: &'s [String]) -> Result<Wave, &'s str> {
        let mut wave = Wave {
            objects: vec![selectors.is_empty(); manifest.objects.len()],
            files: vec![selectors.is_empty(); manifest.files.len()],
        };
        let mut pending = Vec::new();
        for selector in selectors {
            let is_file = |file: usize| {
                Path::new(&manifest.files[file].path).starts_with(selector.trim_start_matches("./"))
            };
            let files: Vec<_> = (0..manifest.files.len()).filter(|&file| is_file(file)).collect();
            let is_named = |name: &str| {
                name.eq_ignore_ascii_case(selector)
                    || name
                        .split_once('.')
                        .is_some_and(|(database, _)| database.eq_ignore_ascii_case(selector))
            };
            let before = pending.len();
            pending.extend(
                (0..)
                    .zip(&manifest.objects)
                    .filter(|(_, object)| is_named(&object.name) || is_file(object.file as usize))
                    .map(|(id, _)| id),
            );
            if files.is_empty() && pending.len() == before {
                return Err(selector);
            }
            for file in files {
                wave.files[file] = true;
                pending.extend(
                    manifest.files[file].statements.iter().flat_map(|statement| &statement.uses),
                );
            }
        }
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut wave.objects[id as usize], true) {
                pending.extend(&manifest.objects[id as usize].dependencies);
            }
        }
        Ok(wave)
    }
}

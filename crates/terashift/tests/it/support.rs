//! What the tests share: a scratch folder to run the command in, and the stages in one call each.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use terashift::{ConvertedScript, Project, Request};
use terashift_engine::{Engine, EngineError, Options, ScriptEvent};

pub type Rows = Vec<Vec<Option<String>>>;

/// A path from the top of the checkout.
pub fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

pub fn convert(teradata: &str) -> ConvertedScript {
    convert_with(Request::default(), teradata)
}

pub fn convert_with(request: Request, teradata: &str) -> ConvertedScript {
    Project::open(request).unwrap().convert_script("test.sql", teradata.as_bytes()).unwrap()
}

/// Runs Redshift text on an empty engine, and returns its last result set and every error.
pub fn run(redshift: &str) -> (Option<Rows>, Vec<EngineError>) {
    let (mut last, mut errors) = (None, Vec::new());
    Engine::new(Options::default()).session().run_script(redshift, |event| match event {
        ScriptEvent::Statement { result: Ok(outcome), .. } => {
            last = outcome.result.map(|result| result.rows).or(last.take())
        }
        ScriptEvent::Statement { result: Err(error), .. } => errors.push(error),
        ScriptEvent::Output(_) => {}
    });
    (last, errors)
}

pub struct Scratch(tempfile::TempDir);

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    pub fn with(files: &[(&str, &str)]) -> Scratch {
        let scratch = Scratch(tempfile::tempdir().unwrap());
        files.iter().for_each(|(path, text)| scratch.write(path, text));
        scratch
    }

    /// With a copy of one of the examples in `src`.
    pub fn with_example(name: &str) -> Scratch {
        let scratch = Scratch::with(&[]);
        for (path, bytes) in files_under(&checkout("examples").join(name)) {
            scratch.write(&format!("src/{path}"), bytes);
        }
        scratch
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), contents).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// Replaces the first `from` in a file, which must have one.
    pub fn edit(&self, path: &str, from: &str, to: &str) {
        let text = self.read(path);
        assert!(text.contains(from), "{path} has no `{from}`:\n{text}");
        self.write(path, text.replacen(from, to, 1));
    }

    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        files_under(&self.path(folder))
    }

    /// Runs `terashift` in the folder, with `arguments` split at blanks.
    pub fn run(&self, arguments: &str) -> Ran {
        self.pipe(arguments, "")
    }

    pub fn pipe(&self, arguments: &str, input: impl AsRef<[u8]>) -> Ran {
        let mut child = self.command(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_ref()).unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            code: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_terashift"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Ran {
        assert_eq!(self.code, code, "{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Ran {
        assert!(self.stderr.contains(text), "no `{text}` in:\n{}", self.stderr);
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

fn files_under(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
    let read = |entry: ignore::DirEntry| {
        let path = entry.path().strip_prefix(folder).ok()?.to_str()?.to_owned();
        Some((path, fs::read(entry.path()).ok()?))
    };
    entries.filter_map(read).collect()
}

/// Whether a program is on the path.
pub fn is_installed(program: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).any(|folder| folder.join(program).is_file())
}

/// Says that a test did not run for want of a program. Where every program is required, it fails.
pub fn skip(test: &str, program: &str) {
    assert!(std::env::var_os("TERASHIFT_REQUIRE_TOOLS").is_none(), "{program} is not installed");
    // Past the test harness's capture, so that it shows.
    let notice = format!("skipped the test of {test}: {program} is not installed\n");
    std::io::stderr().write_all(notice.as_bytes()).unwrap();
}

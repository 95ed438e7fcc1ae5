//! The reports, and the page in a real browser.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Scratch, is_installed, skip};

const REPORTS: [&str; 6] = [
    "index.html",
    "migration_report.md",
    "migration_report.json",
    "manual_review.json",
    "findings.csv",
    "findings.sarif",
];

const ESTATE: &str = "\
CREATE SET TABLE dw.t (id INTEGER) PRIMARY INDEX (id);
CREATE TABLE dw.broken (id INTEGER ^^);
REPLACE VIEW dw.skew AS SELECT HASHAMP(id) AS amp FROM dw.t;
REPLACE VIEW rpt.a AS SELECT amp FROM dw.skew;
REPLACE VIEW rpt.b AS SELECT amp FROM rpt.a;
REPLACE VIEW rpt.both AS SELECT amp FROM rpt.a, other.gone;
REPLACE VIEW rpt.ids AS SELECT id FROM dw.t;
REPLACE VIEW rpt.orphan AS SELECT id FROM dw.broken;
";

const MARKUP: &str = "</script><img src=x id=injected>";

fn converted(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::with(files);
    scratch.run("convert src -o out").exits(1);
    scratch
}

fn with_markup() -> Scratch {
    let source = format!(
        "REPLACE VIEW \"=1+1|[a](b){MARKUP}\" AS SELECT HASHAMP(1) AS amp, '{MARKUP}' AS s;"
    );
    converted(&[("src/@a b.sql", &source)])
}

fn read_json(scratch: &Scratch, name: &str) -> Value {
    serde_json::from_str(&scratch.read(&format!("out/report/{name}"))).unwrap()
}

#[test]
fn the_overview_counts_unparsed_objects_and_ranks_root_causes() {
    let settings = "[effort]\nmanual = [10, 20]\nunparsed = [1, 2]\nmissing_object = [0, 0.5]";
    let scratch = converted(&[("src/dw.sql", ESTATE), ("src/terashift.toml", settings)]);
    let report = read_json(&scratch, "migration_report.json");
    assert_eq!(
        report["standings"]["all"],
        json!({"total": 8, "ready": 2, "review": 0, "manual": 1, "blocked": 4, "unparsed": 1, "rejected": 0})
    );
    assert_eq!(report["standings"]["by_database"]["rpt"]["blocked"], 4);
    assert_eq!(report["effort"]["hours"], json!([11.0, 22.5]));
    let causes: Value = (report["root_causes"].as_array().unwrap().iter())
        .map(|own| json!([own["rule"], own["unblocks"], own["objects"].as_array().unwrap().len()]))
        .collect();
    assert_eq!(causes, json!([["no-equivalent", 3, 4], ["syntax-error", 2, 2], [null, 0, 1]]));
    assert!(scratch.read("out/report/migration_report.md").contains("| dw.t | every column |"));

    scratch.edit("src/terashift.toml", "[10, 20]", "[20, 10]");
    scratch.run("convert src -o out").exits(2).says("hours are a range");
}

#[test]
fn movement_is_measured_from_the_baseline() {
    let scratch = Scratch::with(&[("src/dw.sql", ESTATE)]);
    scratch.run("convert src -o out --write-baseline").exits(0);
    scratch.edit("src/dw.sql", "HASHAMP(id)", "id");
    scratch.run("convert src -o out").exits(0);
    let summary = scratch.run("report out").exits(0).stdout;
    assert!(summary.contains("ready: +1, review: +0, manual: -1, unparsed: +0"), "{summary}");
}

#[test]
fn report_needs_only_the_output_and_loses_no_edit() {
    let scratch = converted(&[("src/dw.sql", ESTATE)]);
    std::fs::remove_dir_all(scratch.path("src")).unwrap();
    let before = scratch.files("out");
    for name in &REPORTS[1..] {
        std::fs::remove_file(scratch.path(&format!("out/report/{name}"))).unwrap();
    }
    let printed = scratch.run("report out --format sarif").exits(1).stdout;
    assert!(scratch.files("out") == before);
    assert_eq!(printed, scratch.read("out/report/findings.sarif"));

    scratch.edit("out/report/findings.csv", "excuse", "owner");
    scratch.run("report out").exits(2).says("findings.csv was edited");
    assert!(scratch.read("out/report/findings.csv").contains("owner"));

    std::fs::remove_dir_all(scratch.path("out/report")).unwrap();
    scratch.run("report out").exits(1).says("lacks the Teradata text");
    assert!(scratch.read("out/report/index.html").contains("CREATE OR REPLACE VIEW rpt.ids"));
}

#[test]
fn validation_stays_in_the_reports_until_the_conversion_changes() {
    let scratch = Scratch::with(&[("src/dw.sql", ESTATE)]);
    scratch.run("convert src -o out --validate").exits(1);
    let validation = || read_json(&scratch, "migration_report.json")["validation"].take();
    assert_eq!(validation()["statements"]["passed"], 2);
    let before = scratch.files("out");
    scratch.run("report out").exits(1);
    assert!(scratch.files("out") == before);
    assert_eq!(scratch.run("convert src -o out --check --format json").json()["stale"], json!([]));

    scratch.edit("src/dw.sql", "HASHAMP(id)", "id");
    scratch.run("convert src -o out").exits(1);
    scratch.run("report out").exits(1);
    assert_eq!(validation(), Value::Null);
}

#[test]
fn names_stay_text_in_every_format() {
    let scratch = with_markup();
    let csv = scratch.read("out/report/findings.csv");
    assert!(csv.contains("\n'@a b.sql,1,") && csv.contains("'=1+1|"), "{csv}");
    let markdown = scratch.read("out/report/migration_report.md");
    assert!(markdown.contains(r"=1+1\|\[a\](b)\</script\>"), "{markdown}");
    let result = &read_json(&scratch, "findings.sarif")["runs"][0]["results"][0];
    let location = &result["locations"][0]["physicalLocation"];
    assert_eq!(location["artifactLocation"]["uri"], "%40a%20b.sql");
}

/// Visits each of `VIEWS`, and leaves only what they showed. Then it presses `/`.
const VISITOR: &str = r##"<script type="module">
const shown = VIEWS.map((view) => {
  history.replaceState(null, "", `#${view}`);
  dispatchEvent(new HashChangeEvent("hashchange"));
  return document.querySelector("main").innerHTML;
});
dispatchEvent(new KeyboardEvent("keydown", { key: "/" }));
document.documentElement.innerHTML = [...shown, document.activeElement.outerHTML].join("<hr>");
</script>
"##;

/// What the page shows at each address, and then the element that `/` goes to.
fn shown(scratch: &Scratch, views: &[&str]) -> Vec<String> {
    let data = "<script type=\"application/json\"";
    let visitor = VISITOR.replace("VIEWS", &json!(views).to_string());
    scratch.edit("out/report/index.html", data, &(visitor + data));
    let mut browser = Command::new("chromium");
    browser.args(["--headless", "--disable-gpu", "--disable-background-networking", "--dump-dom"]);
    browser.args(["--disable-component-update", "--disable-sync", "--no-first-run"]);
    // Chromium has no sandbox for root, and refuses to start without this.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&scratch.path(".").metadata().unwrap()) == 0 {
        browser.arg("--no-sandbox");
    }
    browser.arg(format!("--user-data-dir={}", scratch.path("browser").display()));
    browser.arg(format!("file://{}", scratch.path("out/report/index.html").display()));
    let page = String::from_utf8(browser.output().unwrap().stdout).unwrap();
    page.split("<hr>").map(str::to_owned).collect()
}

#[test]
fn the_page_shows_every_view_in_a_browser() {
    if !is_installed("chromium") {
        return skip("the report's page", "Chromium");
    }
    let scratch = with_markup();
    scratch.write("src/dw.sql", ESTATE);
    let join =
        "CREATE TABLE dw.u (n INTEGER, id INTEGER); SELECT n FROM dw.u JOIN dw.t ON u.id = t.id;";
    scratch.write("src/join.sql", join);
    scratch.run("convert src -o out --validate").exits(1);
    let markup = "&lt;/script&gt;&lt;img src=x id=injected&gt;";
    let expectations = [
        ("overview", "3 of 10 objects ready"),
        ("objects?standing=blocked&search=RPT.b", ">2 rows<"),
        ("objects?standing=manual", markup),
        ("findings?severity=manual", "HASHAMP has no Redshift equivalent"),
        ("files", "join.sql"),
        ("file?path=dw.sql&line=3", "data-line=\"3\" class=\"marked manual\""),
        ("file?path=@a b.sql", markup),
        ("object?name=dw.t", "Whole rows"),
        ("tables", "DISTKEY(id)"),
        ("optimizer", "<svg"),
        ("waves", "Left out"),
        ("names", "rpt.ids"),
        ("validation", "executed with rows"),
    ];
    let shown = shown(&scratch, &expectations.map(|(view, _)| view));
    assert_eq!(shown.len(), expectations.len() + 1, "the page's program did not run");
    for ((view, expected), main) in expectations.iter().zip(&shown) {
        assert!(main.contains(expected), "no `{expected}` in {view}:\n{main}");
        assert!(!main.contains("id=\"injected\""), "{main}");
    }
    assert!(shown[expectations.len()].starts_with("<input type=\"search\""));
}

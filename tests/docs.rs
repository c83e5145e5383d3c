//! The manual's examples are real output. `UPDATE_DOCS=1 cargo test docs` rewrites them.

use std::path::{Path, PathBuf};

use crate::support::{FORMATTER, PROJECT, Sandbox, run};

const OPENER: &str = "```console\n$ ";

#[track_caller]
fn assert_current(path: &Path, current: &str) {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, current).unwrap();
    }
    let stored = std::fs::read_to_string(path).unwrap();
    let outdated = stored.lines().zip(current.lines()).find(|(stored, current)| stored != current);
    assert!(stored == current, "{} is out of date: {outdated:?}", path.display());
}

/// What `command` prints in a copy of the project's folder.
fn output_of(command: &str) -> String {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(Path::new(PROJECT).join("testdata"), sandbox.path("testdata"))
        .unwrap();
    let programs = Path::new(FORMATTER).parent().unwrap();
    let command = command.replace("cargo run --quiet --", "kubectl-structured-yaml-diff");
    let script = format!("PATH=$0:$PATH; exec 2>&1; {command}");
    run(sandbox.command("bash").args(["-c", &script]).arg(programs)).stdout
}

#[test]
fn every_console_example_prints_what_it_shows() {
    let pages = std::fs::read_dir(Path::new(PROJECT).join("docs")).unwrap();
    let pages =
        pages.map(|page| page.unwrap().path()).chain([PathBuf::from(PROJECT).join("README.md")]);
    let mut examples = 0;
    for page in pages.filter(|page| page.extension().is_some_and(|it| it == "md")) {
        let text = std::fs::read_to_string(&page).unwrap();
        let mut parts = text.split(OPENER);
        let mut current = parts.next().unwrap().to_owned();
        for part in parts {
            let (command, rest) = part.split_once('\n').unwrap();
            let after = &rest[format!("\n{rest}").find("\n```\n").unwrap()..];
            current += &format!("{OPENER}{command}\n{}{after}", output_of(command));
            examples += 1;
        }
        assert_current(&page, &current);
    }
    assert!(examples > 5);
}

#[test]
fn the_published_schema_is_that_of_the_json_format() {
    let path = Path::new(PROJECT).join("docs/report.schema.json");
    assert_current(&path, &structured_yaml_diff::report::json_schema());
}

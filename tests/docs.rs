//! The manual's examples are real output. `UPDATE_DOCS=1 tests/run docs` rewrites them.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use structured_yaml_diff::{cli, report};

use crate::support::api_server::Namespace;
use crate::support::{CHANT, FORMATTER, PROJECT, Sandbox, run};

const OPENER: &str = "```console\n";
const CLUSTER_PAGES: &[&str] =
    &["docs/drift.md", "docs/origins.md", "docs/upgrades.md", "docs/environments.md"];

#[track_caller]
fn assert_current(path: &Path, current: &str) {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, current).unwrap();
    }
    let stored = std::fs::read_to_string(path).unwrap();
    let outdated = stored.lines().zip(current.lines()).find(|(stored, current)| stored != current);
    assert!(stored == current, "{} is out of date: {outdated:?}", path.display());
}

/// Runs the examples of `page` in order, and holds the page to what they print.
fn check_examples(page: &Path, sandbox: &Sandbox, shell: impl Fn() -> Command) -> usize {
    symlink(Path::new(PROJECT).join("testdata"), sandbox.path("testdata")).unwrap();
    let mut commits = Vec::new();
    let mut output_of = |command: &str| {
        let command = command.replace("cargo run --quiet --", "kubectl-structured-yaml-diff");
        let script = format!("PATH=$0:$PWD/bin:$PATH; exec 2>&1; {command}");
        let programs = Path::new(FORMATTER).parent().unwrap();
        let output = run(shell().args(["-c", &script]).arg(programs)).stdout;
        with_fixed_commits(&with_fixed_times(&output), &mut commits)
    };
    let text = std::fs::read_to_string(page).unwrap();
    let mut parts = text.split(OPENER);
    let (mut current, mut count) = (parts.next().unwrap().to_owned(), 0);
    for part in parts {
        let (block, after) = part.split_once("```\n").unwrap();
        current += OPENER;
        for command in block.lines().filter_map(|line| line.strip_prefix("$ ")) {
            current += &format!("$ {command}\n{}", output_of(command));
            count += 1;
        }
        current += &format!("```\n{after}");
    }
    assert_current(page, &current);
    count
}

/// `text` with a fixed name for each short commit. `seen` are those of the page so far.
fn with_fixed_commits(text: &str, seen: &mut Vec<String>) -> String {
    const NAMES: [&str; 4] = ["5d1c0a7e", "b83f92d4", "e07a41c6", "92cd35fb"];
    let mut fixed = |piece: &str| {
        let word = piece.trim_end_matches([' ', ',', ':', '\n']);
        if word.len() != 8 || !word.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return piece.to_owned();
        }
        seen.extend((!seen.iter().any(|it| it == word)).then(|| word.to_owned()));
        piece.replace(word, NAMES[seen.iter().position(|it| it == word).unwrap()])
    };
    text.split_inclusive([' ', '\n']).map(&mut fixed).collect()
}

fn with_fixed_times(text: &str) -> String {
    const TIME: &str = "2027-01-05T09:30:00Z";
    let is_time = |text: &[u8]| {
        text.iter()
            .zip(TIME.as_bytes())
            .all(|(a, b)| a == b || (a.is_ascii_digit() && b.is_ascii_digit()))
    };
    let mut fixed = text.to_owned();
    for (at, _) in text.as_bytes().windows(TIME.len()).enumerate().filter(|(_, it)| is_time(it)) {
        fixed.replace_range(at..at + TIME.len(), TIME);
    }
    fixed
}

#[test]
fn every_example_prints_what_it_shows() {
    let pages = std::fs::read_dir(Path::new(PROJECT).join("docs")).unwrap();
    let pages =
        pages.map(|page| page.unwrap().path()).chain([PathBuf::from(PROJECT).join("README.md")]);
    let pages = pages.filter(|page| page.extension().is_some_and(|it| it == "md"));
    let pages = pages.filter(|page| !CLUSTER_PAGES.iter().any(|it| page.ends_with(it)));
    let count = |page: PathBuf| {
        let sandbox = Sandbox::new();
        check_examples(&page, &sandbox, || sandbox.command("bash"))
    };
    assert!(pages.map(count).sum::<usize>() > 5);
}

#[test]
#[ignore = "needs a cluster"]
fn every_example_with_a_cluster_prints_what_it_shows() {
    let setup = r#"mkdir -p bin plugins/chant/bin && ln -s "$(command -v helm4)" bin/helm &&
        ln -s "$0/plugin.yaml" plugins/chant && ln -s "$1" plugins/chant/bin &&
        kubectl create namespace shop && kubectl config set-context --current --namespace shop"#;
    for page in CLUSTER_PAGES {
        let namespace = Namespace::on_own_server();
        run(namespace.command("sh").args(["-c", setup, PROJECT, CHANT])).exits(0);
        let shell = || {
            let mut shell = namespace.command("bash");
            shell.env("HELM_PLUGINS", namespace.sandbox.path("plugins"));
            shell
        };
        assert!(check_examples(&Path::new(PROJECT).join(page), &namespace.sandbox, shell) > 2);
        if *page == "docs/drift.md" {
            check_picture(shell());
        }
    }
}

/// The README's picture shows the drift that the examples of its page have made.
fn check_picture(mut shell: Command) {
    const COMMAND: &str = "helm chant diff web --exclude Service:";
    let output = run(shell.args(["-c", &format!("bin/{COMMAND} --color always")])).stdout;
    let terminal = anstyle_svg::Term::new().palette(anstyle_svg::WIN10_CONSOLE);
    let picture =
        terminal.render_svg(&format!("$ {COMMAND}\n{}", with_fixed_times(output.trim_end())));
    assert_current(&Path::new(PROJECT).join("docs/drift.svg"), &picture);
}

#[test]
fn the_published_schemas_are_those_of_the_json_formats() {
    let path = |name| Path::new(PROJECT).join(format!("docs/{name}.schema.json"));
    assert_current(&path("report"), &report::json_schema());
    assert_current(&path("plan"), &report::plan_schema());
    assert_current(&path("chant"), &cli::config_schema());
}

//! What a piece of a template may read, going by the words in it and in the helpers that it calls.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::chart::{ChartFiles, is_template, within_chart};
use super::template::{Template, quoted};
use crate::yaml::Text;
use crate::yaml::path::Step;

/// What a template is given besides its values.
const BUILT_INS: &[&str] = &["Capabilities", "Chart", "Release", "Template"];

/// All the templates of a chart.
pub struct Library {
    pub templates: BTreeMap<String, Template>,
    definitions: HashMap<Text, Vec<(String, Range<usize>)>>,
}

/// The words of some code.
#[derive(Default)]
pub struct Vocabulary {
    /// Each such as `.Values.image.tag`, as its names.
    pub chains: BTreeSet<Vec<Text>>,
    /// The templates that it names by their files.
    files: BTreeSet<String>,
    /// Functions and variables.
    others: HashSet<Text>,
    /// The names in chains, and the strings.
    names: HashSet<Text>,
    /// Those that end a chain, and so may be used with all that is below them.
    ends: HashSet<Text>,
}

impl Library {
    pub fn of(chart: &ChartFiles) -> Self {
        let files = chart.0.iter().filter(|(path, _)| is_template(path));
        let templates: BTreeMap<_, _> =
            files.map(|(path, file)| (path.clone(), Template::new(file.text()))).collect();
        let mut definitions: HashMap<Text, Vec<_>> = HashMap::default();
        for (path, template) in &templates {
            for (name, span) in template.definitions() {
                definitions.entry(name.into()).or_default().push((path.clone(), span));
            }
        }
        Self { templates, definitions }
    }

    /// The words of the whole templates at `paths`.
    pub fn of_files<'p>(&self, paths: impl IntoIterator<Item = &'p str>) -> Vocabulary {
        let templates = paths.into_iter().filter_map(|path| self.templates.get(path));
        self.vocabulary(templates.flat_map(Template::all_code).collect(), None)
    }

    /// The words of `code`, and of what sets its variables in the template that it is `within`.
    pub fn vocabulary<'a>(
        &'a self,
        mut code: Vec<&'a str>,
        within: Option<&'a Template>,
    ) -> Vocabulary {
        let mut words = Vocabulary::default();
        while let Some(piece) = code.pop() {
            for string in quoted(piece)
                .filter(|string| words.ends.insert((*string).into()))
                .collect::<Vec<_>>()
            {
                words.names.extend(string.split('.').chain([string]).map(Text::from));
                let bodies = self.definitions.get(string).into_iter().flatten();
                code.extend(
                    bodies.flat_map(|(path, span)| self.templates[path].code_in(span.clone())),
                );
                let is_file =
                    [".yaml", ".yml", ".tpl", ".txt"].iter().any(|it| string.ends_with(it));
                let name = string.trim_start_matches("%s");
                for (path, template) in
                    self.templates.iter().filter(|(path, _)| is_file && path.ends_with(name))
                {
                    words.files.insert(path.clone());
                    code.extend(template.all_code());
                }
            }
            for variable in words.read(piece) {
                let sets = |it: &&str| {
                    it.split_once('=')
                        .is_some_and(|(left, _)| tokens(left).any(|it| it == variable))
                };
                code.extend(within.into_iter().flat_map(Template::all_code).filter(sets));
            }
        }
        words
    }

    /// `chart` without what Helm need not load to render the templates at `paths`.
    pub fn pruned(&self, chart: &ChartFiles, paths: &[&str]) -> ChartFiles {
        let words = self.of_files(paths.iter().copied());
        chart.only(|path| match self.templates.get(path) {
            Some(template) => {
                paths.contains(&path)
                    || words.files.contains(path)
                    || path.rsplit('/').next().is_some_and(|name| name.starts_with('_'))
                    || template.definitions().next().is_some()
            }
            None => words.needs(path),
        })
    }
}

/// What a chart's render may depend on besides its values.
pub struct Dependence {
    /// It may ask the cluster for an object.
    pub on_cluster: bool,
    /// It may render an upgrade otherwise than an install.
    pub on_upgrade: bool,
}

/// That of the chart at `path`.
pub fn dependence_of(path: &std::path::Path) -> std::io::Result<Dependence> {
    let library = Library::of(&ChartFiles::read(path, "")?);
    // A helper that nothing calls does not count, and neither do the notes.
    let is_rendered = |path: &&str| {
        path.rsplit('/').next().is_some_and(|name| !name.starts_with('_') && name != "NOTES.txt")
    };
    let paths = library.templates.keys().map(String::as_str).filter(is_rendered);
    let words = library.of_files(paths);
    let on_upgrade = ["IsUpgrade", "IsInstall"].iter().any(|it| words.names.contains(*it));
    Ok(Dependence { on_cluster: words.calls(&["lookup"]), on_upgrade })
}

impl Vocabulary {
    /// Takes in the words of `code` outside its strings, and returns the variables that are new.
    fn read<'c>(&mut self, code: &'c str) -> Vec<&'c str> {
        let mut variables = Vec::new();
        for token in code.split('"').step_by(2).flat_map(tokens) {
            let mut parts = token.split('.');
            let head = parts.next().unwrap_or_default();
            if self.others.insert(head.into()) && head.starts_with('$') && head != "$" {
                variables.push(head);
            }
            let chain: Vec<Text> = parts.filter(|it| !it.is_empty()).map(Into::into).collect();
            self.names.extend(chain.iter().cloned());
            self.ends.extend(chain.last().cloned());
            self.chains.extend((!chain.is_empty()).then_some(chain));
        }
        variables
    }

    /// Whether it calls one of `functions`.
    pub fn calls(&self, functions: &[&str]) -> bool {
        functions.iter().any(|name| self.others.contains(*name))
    }

    /// Whether it reads nothing but the release's name, the chart's version and the like.
    pub fn is_built_in(&self) -> bool {
        !self.chains.is_empty()
            && self.chains.iter().all(|chain| BUILT_INS.contains(&chain[0].as_str()))
            && !self.calls(&["index", "get", "dig", "tpl", "lookup", "range", "with"])
    }

    /// Whether it spells out all of `key`.
    pub fn names(&self, key: &[Step]) -> bool {
        let mut words = key.iter().filter_map(Step::as_key);
        words.next_back().is_some_and(|last| self.ends.contains(last))
            && words.all(|it| self.names.contains(it))
    }

    /// Whether it spells out `key` or a key above it.
    pub fn reaches(&self, key: &[Step]) -> bool {
        (1..=key.len()).any(|length| self.names(&key[..length]))
    }

    /// Whether it has `.Values.` and then `key`, or a key below that.
    pub fn reads(&self, key: &[Step]) -> bool {
        let names = key.iter().filter_map(Step::as_key);
        let mut chains =
            self.chains.iter().filter(|chain| chain[0] == "Values" && chain.len() > key.len());
        chains.any(|chain| names.clone().zip(&chain[1..]).all(|(name, own)| name == own))
    }

    /// Whether Helm needs the file at `path`, which is no template, to render these words.
    pub fn needs(&self, path: &str) -> bool {
        match within_chart(path) {
            "Chart.yaml" | "values.yaml" | "requirements.yaml" | ".helmignore" => true,
            // It would refuse our sentinels.
            "values.schema.json" => false,
            path if path.starts_with("crds/") => self.ends.iter().any(|it| it.starts_with("crds/")),
            _ => self.names.contains("Files"),
        }
    }
}

fn tokens(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && !"_.$".contains(c)).filter(|it| !it.is_empty())
}

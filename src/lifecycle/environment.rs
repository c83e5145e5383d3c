//! One environment of a stack, with its namespaces, paths and order settled.

use std::path::{Path, PathBuf};

use super::config::{EnvironmentSpec, ReleaseSpec};
use super::{Error, Result, Stack};
use crate::cluster::Binding;
use crate::drift::HeldField;
use crate::helm::History;
use crate::yaml::print;

const STACK_LABEL: &str = "chant/stack";
const ENVIRONMENT_LABEL: &str = "chant/env";

pub struct Environment {
    pub stack: String,
    pub name: String,
    /// The namespace for what names none.
    pub namespace: String,
    /// Where to look for releases, unless that is everywhere.
    pub scope: Option<Vec<String>>,
    /// Each after those that it needs.
    pub members: Vec<Member>,
}

/// A declared release.
#[derive(Clone)]
pub struct Member {
    pub namespace: String,
    pub spec: ReleaseSpec,
    /// The releases that it needs, as `namespace/name`.
    pub needs: Vec<String>,
    /// Where its paths start.
    pub folder: PathBuf,
}

/// The declared releases that may be in one cluster, those of a bound environment first.
#[derive(Default)]
pub struct Declarations(Vec<Member>);

impl Stack {
    /// What the environment `name` demands of a connection.
    pub fn binding(&self, name: &str) -> Result<Binding> {
        let (context, programs) =
            (self.spec(name)?.context.clone(), self.exec_credential_plugins.clone());
        Ok(Binding { environment: name.to_owned(), context, programs })
    }

    /// The environment `name`. `namespace` is for the releases that have none.
    pub fn environment(&self, name: &str, namespace: &str) -> Result<Environment> {
        let spec = self.spec(name)?;
        let namespace = spec.namespace.as_deref().unwrap_or(namespace);
        let namespace_of =
            |it: &ReleaseSpec| it.namespace.as_deref().unwrap_or(namespace).to_owned();
        let member = |place: usize| {
            let release = &spec.releases[place];
            let needs = release.needs.iter().flat_map(|need| spec.needed(release, need));
            let needs = needs
                .map(|it| &spec.releases[it])
                .map(|it| format!("{}/{}", namespace_of(it), it.name));
            let (needs, folder) = (needs.collect(), self.folder().to_owned());
            Member { namespace: namespace_of(release), spec: release.clone(), needs, folder }
        };
        let members: Vec<Member> =
            spec.order().map_err(Error::Refused)?.into_iter().map(member).collect();
        let is_repeated = |(place, it): &(usize, &Member)| {
            members[..*place].iter().any(|other| other.key() == it.key())
        };
        if let Some((_, twice)) = members.iter().enumerate().find(is_repeated) {
            return Err(Error::in_file(
                &self.file,
                format_args!("{name} declares {} twice", twice.key()),
            ));
        }
        let (stack, name, namespace) = (self.name.clone(), name.to_owned(), namespace.to_owned());
        let mut environment = Environment { stack, name, namespace, scope: None, members };
        environment.scope = spec.namespaces.as_ref().map(|more| environment.namespaces_and(more));
        Ok(environment)
    }

    /// The releases that the cluster behind `context` should have.
    pub fn declarations_in(&self, context: Option<&str>, namespace: &str) -> Declarations {
        let members = |bound: Option<&str>| -> Vec<Member> {
            let names = self.environments.iter().filter(|(_, it)| it.context.as_deref() == bound);
            let all: Vec<Member> = names
                .flat_map(|(name, _)| self.environment(name, namespace))
                .flat_map(|it| it.members)
                .collect();
            // A guess between two environments could excuse drift with the other's held fields.
            let is_alone =
                |member: &&Member| all.iter().filter(|it| it.key() == member.key()).count() == 1;
            all.iter().filter(is_alone).cloned().collect()
        };
        let mut members_found = members(context);
        let unbound = members(None).into_iter();
        let unbound: Vec<_> = unbound
            .filter(|it| members_found.iter().all(|found| found.key() != it.key()))
            .collect();
        members_found.extend(unbound);
        Declarations(members_found)
    }

    pub(super) fn spec(&self, name: &str) -> Result<&EnvironmentSpec> {
        self.environments.get(name).ok_or_else(|| {
            let known: Vec<&str> = self.environments.keys().map(String::as_str).collect();
            let problem = format!("there is no environment {name}; it has {}", known.join(", "));
            Error::in_file(&self.file, problem)
        })
    }
}

impl Environment {
    pub fn member(&self, release: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.key() == release)
    }

    /// The namespaces that are its own.
    pub fn namespaces(&self) -> Vec<String> {
        self.scope.clone().unwrap_or_else(|| self.namespaces_and(&[]))
    }

    fn namespaces_and(&self, more: &[String]) -> Vec<String> {
        let mut all: Vec<String> =
            self.members.iter().map(|it| &it.namespace).chain(more).cloned().collect();
        all.extend(all.is_empty().then(|| self.namespace.clone()));
        all.sort();
        all.dedup();
        all
    }

    pub fn held(&self) -> Vec<HeldField> {
        self.members.iter().flat_map(Member::held).collect()
    }

    /// Whether the latest record of `history` bears this environment's marker.
    pub fn has_marked(&self, history: &History) -> bool {
        marker_of(history) == Some((&self.stack, &self.name))
    }

    /// What `helm upgrade --labels` takes to mark a release.
    pub fn marker(&self) -> String {
        marker(&self.stack, &self.name)
    }
}

pub fn marker(stack: &str, environment: &str) -> String {
    format!("{STACK_LABEL}={stack},{ENVIRONMENT_LABEL}={environment}")
}

/// The stack and the environment that a release is marked for.
pub fn marker_of(history: &History) -> Option<(&str, &str)> {
    let labels = &history.latest().labels;
    Some((labels.get(STACK_LABEL)?, labels.get(ENVIRONMENT_LABEL)?))
}

impl Member {
    /// `namespace/name`.
    pub fn key(&self) -> String {
        format!("{}/{}", self.namespace, self.spec.name)
    }

    /// Its chart's folder or archive, unless it is to be pulled.
    pub fn local_chart(&self) -> Option<PathBuf> {
        let chart = self.spec.chart.as_ref().filter(|_| self.spec.repo.is_none())?;
        let path = self.folder.join(chart);
        (path.exists() || chart.starts_with('.') || Path::new(chart).is_absolute()).then_some(path)
    }

    pub fn values_files(&self) -> Vec<PathBuf> {
        self.spec.values.iter().map(|file| self.folder.join(file)).collect()
    }

    /// Its local chart and its values files.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.local_chart().into_iter().chain(self.values_files()).collect()
    }

    fn held(&self) -> impl Iterator<Item = HeldField> {
        self.spec.held.iter().filter_map(|held| {
            let to = held.by.as_ref().map(|by| format!(" to {by}")).unwrap_or_default();
            let why = held.why.as_ref().map(|why| format!(": {why}")).unwrap_or_default();
            let note = print::harmless(&format!("handed over{to} in chant.yaml{why}")).into_owned();
            Some(HeldField { release: self.key(), path: held.path.parse().ok()?, note })
        })
    }
}

impl Declarations {
    pub fn member(&self, release: &str) -> Option<&Member> {
        self.0.iter().find(|member| member.key() == release)
    }

    pub fn held(&self) -> Vec<HeldField> {
        self.0.iter().flat_map(Member::held).collect()
    }
}

//! What a reviewer must see first.

use super::Class;
use super::block::{Action, Block};
use super::fold::Section;
use super::row::Body;
use super::units::Unit;
use crate::diff::Subject;
use crate::disruption::Disruption;
use crate::yaml::{Node, Value};

/// The kinds outside RBAC whose whole purpose is to allow or forbid.
const SECURITY_KINDS: &[&str] = &[
    "MutatingWebhookConfiguration",
    "NetworkPolicy",
    "PodSecurityPolicy",
    "ServiceAccount",
    "ValidatingAdmissionPolicy",
    "ValidatingAdmissionPolicyBinding",
    "ValidatingWebhookConfiguration",
];

const SECURITY_KEYS: &[&str] = &[
    "automountServiceAccountToken",
    "containerSecurityContext",
    "externalIPs",
    "hostIPC",
    "hostNetwork",
    "hostPID",
    "hostPath",
    "hostPort",
    "hostUsers",
    "loadBalancerSourceRanges",
    "podSecurityContext",
    "privileged",
    "securityContext",
    "serviceAccount",
    "serviceAccountName",
    "shareProcessNamespace",
];

/// How labels and annotations that grant or withhold rights start.
const SECURITY_PREFIXES: &[&str] = &[
    "container.apparmor.security.",
    "eks.amazonaws.com/role-arn",
    "iam.gke.io/",
    "pod-security.kubernetes.io/",
    "rbac.authorization.k8s.io/",
];

const IMAGE_KEYS: &[&str] = &["image", "imageName", "images"];

/// The most pressing first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Risk {
    Removed,
    Destroyed,
    Replaced,
    Security,
    Image,
    Rolling,
    Other,
}

impl Risk {
    /// Whether this is worth showing in full at the price of leaving other objects out.
    pub fn is_urgent(self) -> bool {
        self <= Self::Image
    }
}

impl Section<'_> {
    pub fn risk(&self) -> Risk {
        match self.blocks[0].class() {
            Some(Class::Unobserved) => return Risk::Removed,
            Some(class) if class.is_aside() && class != Class::Unclaimed => return Risk::Other,
            _ => {}
        }
        let of_verdict = match self.owner().map(|block| (block.action, block.disruption())) {
            Some((Action::Removed, _)) => return Risk::Removed,
            Some((_, Some(Disruption::Destroy))) => return Risk::Destroyed,
            Some((_, Some(Disruption::Replace))) => return Risk::Replaced,
            Some((_, Some(Disruption::Rolling))) => Risk::Rolling,
            _ => Risk::Other,
        };
        self.body.units().iter().map(|unit| self.risk_of(unit)).fold(of_verdict, Risk::min)
    }

    /// The smallest changes, the most pressing first.
    pub fn ranked_leaves(&self) -> Vec<Unit<'_>> {
        let mut leaves = self.body.leaves();
        leaves.sort_by_cached_key(|leaf| self.risk_of(leaf));
        leaves
    }

    pub fn risk_of(&self, unit: &Unit) -> Risk {
        let keys = || unit.steps.iter().filter_map(|step| step.as_key());
        let forces_replacement = |block: &Block| {
            let lies_in_unit = |steps: &[_]| steps.iter().zip(&unit.steps).all(|(a, b)| a == *b);
            let verdict = block.verdict.iter().filter(|it| it.disruption >= Disruption::Replace);
            verdict.flat_map(|it| &it.paths).take(100).any(|path| lies_in_unit(&path.steps))
        };
        if self.blocks.iter().copied().any(forces_replacement) {
            Risk::Replaced
        } else if keys().next() != Some("metadata")
            && self.blocks.iter().any(|it| is_about_rights(it))
        {
            Risk::Security
        } else if kind(self.blocks[0]) == "CustomResourceDefinition" {
            // A schema only describes such fields.
            Risk::Other
        } else {
            keys().map(of_key).fold(of_body(unit.body), Risk::min)
        }
    }
}

/// `sections` with the most pressing first, each with its risk.
pub fn ranked(sections: Vec<Section<'_>>) -> Vec<(Risk, Section<'_>)> {
    let mut ranked: Vec<_> =
        sections.into_iter().map(|section| (section.risk(), section)).collect();
    ranked.sort_by_key(|(risk, section)| {
        (*risk, std::cmp::Reverse(section.owner().and_then(Block::disruption)))
    });
    ranked
}

pub fn kind(block: &Block) -> &str {
    match &block.subject {
        Subject::Object(identity) => &identity.kind,
        _ => "file",
    }
}

fn is_about_rights(block: &Block) -> bool {
    matches!(&block.subject, Subject::Object(it) if it.group == "rbac.authorization.k8s.io")
        || SECURITY_KINDS.contains(&kind(block))
}

fn of_key(key: &str) -> Risk {
    if SECURITY_KEYS.contains(&key) || SECURITY_PREFIXES.iter().any(|it| key.starts_with(it)) {
        Risk::Security
    } else if IMAGE_KEYS.contains(&key) {
        Risk::Image
    } else {
        Risk::Other
    }
}

fn of_body(body: &Body) -> Risk {
    match body {
        Body::Whole(_, node) => of_node(node),
        Body::Replaced(old, new) => of_node(old).min(of_node(new)),
        _ => (body.rows().iter().filter(|row| row.body.differs()))
            .map(|row| row.step.as_key().map_or(Risk::Other, of_key).min(of_body(&row.body)))
            .fold(Risk::Other, Risk::min),
    }
}

fn of_node(node: &Node) -> Risk {
    match node.value() {
        Value::Map(map) => map.entries().iter().map(|(key, it)| of_key(key).min(of_node(it))).min(),
        Value::List(items) => items.iter().map(of_node).min(),
        _ => None,
    }
    .unwrap_or(Risk::Other)
}

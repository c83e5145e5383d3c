//! Seeded random edits, each of which must be found and rightly classed, with nothing else.

use super::{APP, WIDGET};
use crate::support::api_server::Namespace;
use crate::support::release::{HELMS, Release};

/// Edits that exclude each other share a line of the outer list. `#` is a random number, and `@`
/// is the path of the container.
const EDITS: &[&[(&str, &str)]] = &[
    &[
        ("scale deployment web --replicas #", "drifted Deployment spec.replicas"),
        ("scale deployment web --replicas 0", "drifted Deployment spec.replicas"),
    ],
    &[("set image deployment/web app=web:#", "drifted Deployment @.image")],
    &[
        ("set env deployment/web MODE=#", "drifted Deployment @.env[name=MODE].value"),
        ("set env deployment/web MODE-", "drifted Deployment @.env[name=MODE]"),
    ],
    &[("set env deployment/web NEW=#", "unclaimed Deployment @.env[name=NEW]")],
    &[("set resources deployment/web --limits cpu=#", "drifted Deployment @.resources.limits.cpu")],
    &[(
        "set resources deployment/web --requests memory=#Ki",
        "unclaimed Deployment @.resources.requests",
    )],
    &[(
        "set serviceaccount deployment/web robot-#",
        "unclaimed Deployment spec.template.spec.serviceAccountName",
    )],
    &[
        ("label deployment web team=# --overwrite", "drifted Deployment metadata.labels.team"),
        ("label deployment web team-", "drifted Deployment metadata.labels.team"),
    ],
    &[("annotate deployment web why=#", "unclaimed Deployment metadata.annotations.why")],
    &[("rollout pause deployment/web", "unclaimed Deployment spec.paused")],
    &[(
        r#"patch deployment web -p {"spec": {"revisionHistoryLimit": 1#}}"#,
        "unclaimed Deployment spec.revisionHistoryLimit",
    )],
    &[
        (
            r#"patch deployment web -p {"spec": {"template": {"spec": {"automountServiceAccountToken": null}}}}"#,
            "drifted Deployment spec.template.spec.automountServiceAccountToken",
        ),
        (
            r#"patch deployment web -p {"spec": {"template": {"spec": {"automountServiceAccountToken": true}}}}"#,
            "drifted Deployment spec.template.spec.automountServiceAccountToken",
        ),
    ],
    &[(
        r#"patch deployment web --type json -p [{"op": "add", "path": "/spec/template/spec/containers/0/args/-", "value": "-v=#"}]"#,
        "drifted Deployment @.args",
    )],
    &[(
        r#"patch deployment web --type json -p [{"op": "add", "path": "/spec/template/spec/initContainers", "value": [{"name": "side", "image": "side:#"}]}]"#,
        "unclaimed Deployment spec.template.spec.initContainers",
    )],
    &[
        (
            r#"patch service web --type json -p [{"op": "replace", "path": "/spec/ports/1/name", "value": "p#"}]"#,
            "drifted Service spec.ports[port=53,protocol=UDP].name",
        ),
        (
            r#"patch service web --type json -p [{"op": "replace", "path": "/spec/ports/0/targetPort", "value": 1#}]"#,
            "unclaimed Service spec.ports[port=53].targetPort",
        ),
        (r#"patch service web -p {"spec": {"type": "NodePort"}}"#, "unclaimed Service spec.type"),
        ("set selector service web app=#", "drifted Service spec.selector.app"),
        (
            r##"patch service web -p {"spec": {"selector": {"tier": "#"}}}"##,
            "drifted Service spec.selector.tier",
        ),
        ("delete service web", "missing Service"),
    ],
    &[
        (r##"patch configmap web -p {"data": {"level": "#"}}"##, "drifted ConfigMap data.level"),
        (r#"patch configmap web -p {"data": {"level": null}}"#, "drifted ConfigMap data.level"),
        (r#"patch configmap web -p {"data": {"extra": ""}}"#, "unclaimed ConfigMap data.extra"),
        ("delete configmap web", "missing ConfigMap"),
    ],
    &[
        (r##"patch secret web -p {"stringData": {"pin": "#"}}"##, "drifted Secret data.pin"),
        (r#"patch secret web -p {"data": {"pin": null}}"#, "drifted Secret data.pin"),
        (r##"patch secret web -p {"stringData": {"extra": "#"}}"##, "unclaimed Secret data.extra"),
    ],
    &[
        (r#"patch widget web --type merge -p {"spec": {"size": #}}"#, "drifted Widget spec.size"),
        (
            r#"patch widget web --type merge -p {"spec": {"size": null}}"#,
            "drifted Widget spec.size",
        ),
    ],
    &[
        (
            r#"patch widget web --type merge -p {"spec": {"suspend": true}}"#,
            "unclaimed Widget spec.suspend",
        ),
        (
            r#"patch widget web --type merge -p {"spec": {"mode": "m#"}}"#,
            "unclaimed Widget spec.mode",
        ),
    ],
    &[
        (
            r#"patch widget web --type json -p [{"op": "add", "path": "/spec/parts/-", "value": {"name": "leg"}}]"#,
            "unclaimed Widget spec.parts[name=leg]",
        ),
        (
            r#"patch widget web --type json -p [{"op": "replace", "path": "/spec/parts/0/weight", "value": #}]"#,
            "drifted Widget spec.parts[name=lid].weight",
        ),
        (
            r#"patch widget web --type json -p [{"op": "remove", "path": "/spec/parts/0"}]"#,
            "drifted Widget spec.parts[name=lid]",
        ),
    ],
    &[
        (
            r#"patch widget web --type json -p [{"op": "replace", "path": "/spec/steps/1/run", "value": "r#"}]"#,
            "drifted Widget spec.steps[1].run",
        ),
        (
            r#"patch widget web --type json -p [{"op": "remove", "path": "/spec/steps/1"}]"#,
            "drifted Widget spec.steps[1]",
        ),
    ],
];

#[test]
#[ignore = "needs a cluster"]
fn every_random_edit_is_found_and_rightly_classed() {
    Namespace::new().define_widget();
    for (helm, seed) in HELMS.into_iter().flat_map(|helm| (0..6).map(move |seed| (helm, seed))) {
        let release = Release::install(Namespace::new(), helm, &[APP, WIDGET].concat());
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut groups = EDITS.to_vec();
        rng.shuffle(&mut groups);
        let mut expected = Vec::new();
        for group in &groups[..rng.usize(8..groups.len())] {
            // Over the seeds, each edit of a group has its turn.
            let (edit, finding) = group[seed as usize % group.len()];
            release.edit(&edit.replace('#', &rng.u16(3..999).to_string()));
            expected.push(finding.replace('@', "spec.template.spec.containers[name=app]"));
        }
        expected.sort();
        assert_eq!(release.findings(), expected, "under {helm} with seed {seed}");
    }
}

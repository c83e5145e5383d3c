//! What a preview says beside the changes.

use crate::cluster::drift::{APP, WIDGET, config_map};
use crate::support::api_server::Namespace;
use crate::support::release::{HELMS, Release, widget_definition};

#[test]
#[ignore = "needs a cluster"]
fn it_names_whose_hot_fix_is_undone_and_which_drift_survives() {
    let namespace = Namespace::new();
    namespace.define_widget();
    let release = Release::install(namespace, "helm3", &[APP, WIDGET].concat());
    release.chant("diff web chart --detailed-exitcode").exits(0).prints("# 5 unchanged\n");
    release.edit(r#"patch widget web --type merge -p {"spec": {"size": 7}}"#);
    release
        .chant("diff web chart --detailed-exitcode")
        .exits(0)
        .shows("--- # surviving")
        .shows("+  size: 7  # by kubectl-patch");

    release.edit("set image deployment/web app=web:hot");
    release.edit("label deployment web team-");
    let outcome = release.chant("diff web chart --detailed-exitcode");
    outcome
        .exits(2)
        .shows("-        image: web:hot  # held by kubectl-set, 20")
        .shows("Z; undoes this edit\n");
    outcome.shows("+    team: shop  # undoes its removal\n");
}

#[test]
#[ignore = "needs a cluster"]
fn a_conflict_names_its_holder_and_the_way_out() {
    let release = Release::install(Namespace::new(), "helm4", APP);
    release.edit("scale deployment web --replicas 5");
    let headline = "conflict with kubectl (scale) over spec.replicas; --force-conflicts";
    release.chant("diff web chart --fail-on conflict --exclude spec").exits(2).shows(headline);
    release
        .chant("diff web chart --fail-on conflict --force-conflicts")
        .exits(0)
        .shows("taken by force");
}

#[test]
#[ignore = "needs a cluster"]
fn it_says_what_is_deleted_kept_foreign_immutable_or_falls_back() {
    let extras = config_map("dropped", "") + &config_map("spared", "helm.sh/resource-policy: keep");
    for release in Release::under_each_helm(&(APP.to_owned() + &extras)) {
        release.edit("create configmap stranger");
        let chart = APP.replace("replicas: 2", "").replace("{app: web}}", "{app: web, v: b}}");
        release.write_chart(&(chart + &config_map("stranger", "")));
        let outcome = release.chant("diff web chart");
        outcome.exits(0).shows("+  replicas: 1  # no longer declared, so the default");
        outcome.shows("web: spec.selector cannot change; delete it first");
        outcome.shows("stranger: it exists already").shows("--take-ownership adopts it");
        outcome.shows("--- # removed\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: dropped");
        outcome.shows("--- # retained\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: spared");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_patch_for_the_second_of_two_ports_with_one_number_lands_on_the_first() {
    let release = Release::install(Namespace::new(), "helm3", APP);
    release.write_chart(&APP.replace("protocol: UDP", "protocol: UDP, targetPort: 54"));
    release
        .chant("diff web chart -o summary")
        .shows("changed Service")
        .shows("spec.ports[port=53,protocol=TCP].targetPort");
    release.run_helm("upgrade web chart").exits(0);
    release
        .kubectl(&["get", "service/web", "-o=jsonpath={.spec.ports[*].targetPort}"])
        .prints("54 53");
}

#[test]
#[ignore = "needs a cluster"]
fn hooks_are_listed_in_order_and_only_a_changed_one_is_a_difference() {
    let hooks = [
        config_map("after", "helm.sh/hook: post-upgrade"),
        config_map("a-late", "helm.sh/hook: pre-upgrade, helm.sh/hook-weight: '5'"),
        config_map("z-early", "helm.sh/hook: pre-upgrade, helm.sh/hook-weight: '-5'"),
        config_map("probe", "helm.sh/hook: test"),
    ]
    .concat();
    for release in Release::under_each_helm(&(APP.to_owned() + &hooks)) {
        let expected = "\
            # pre-upgrade hooks, in order: ConfigMap/NS/z-early, ConfigMap/NS/a-late\n\
            # post-upgrade hooks, in order: ConfigMap/NS/after\n\
            # 7 unchanged\n";
        release
            .chant("diff web chart --detailed-exitcode")
            .exits(0)
            .prints(&expected.replace("NS", &release.name));
        release.chant("diff web chart --no-hooks").prints("# 4 unchanged\n");
        release.write_chart(&(APP.to_owned() + &hooks.replace("a: b", "a: c")));
        release
            .chant("diff web chart --detailed-exitcode")
            .exits(2)
            .shows("+  a: c")
            .lacks("probe");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn random_values_are_marked_with_what_they_restart_and_a_looked_up_one_is_not() {
    let kept = r#"{{ dig "data" "pin" (randAlphaNum 9 | b64enc) (lookup "v1" "Secret" .Release.Namespace "web") | b64dec }}"#;
    let chart = APP.replace("pin: cherry", &format!("pin: 'a{kept}'").replace("'a{{", "'{{"));
    for release in Release::under_each_helm(&chart) {
        release.chant("diff web chart").prints("# 4 unchanged\n");
        let annotation = "metadata: {annotations: {roll: '{{ randAlpha 9 }}'}, labels: {app: web}}";
        release.write_chart(
            &chart.replace("metadata: {labels: {app: web}}", annotation).replace("web:1", "web:2"),
        );
        let outcome = release.chant("diff web chart");
        outcome
            .shows("# a random value restarts it on every upgrade")
            .shows("+        image: web:2\n");
        assert_eq!(outcome.stdout.matches("random on every render").count(), 1, "{outcome}");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_first_install_shows_additions_although_its_crd_and_namespace_are_not_there() {
    for helm in HELMS {
        let release = Release { namespace: Namespace::new(), helm };
        let group = format!("{}.example.org", release.name);
        let widget = WIDGET.replace("example.com", &group);
        let guarded = format!(
            "{APP}{{{{ if .Capabilities.APIVersions.Has \"{group}/v1\" }}}}{widget}{{{{ end }}}}"
        );
        release.write_chart(&(guarded + &widget.replace("name: web", "name: plain")));
        release.sandbox.write("chart/crds/widget.yaml", widget_definition(&group));
        let flags = format!("web chart --install -n {}-new", release.name);
        release
            .chant(&format!("diff {flags}"))
            .exits(0)
            .shows("will fail")
            .shows("--create-namespace");
        let outcome = release.chant(&format!("diff {flags} --create-namespace"));
        outcome
            .exits(0)
            .shows("`lookup` was empty")
            .shows("# 8 added")
            .lacks("will fail")
            .lacks("walnut");
        release.chant("diff web chart").exits(1).says("or add --install");

        // A busy server may not list the new kind in time for Helm's first render.
        for _ in 0..2 {
            release.run_helm(&format!("upgrade {flags} --create-namespace")).exits(0);
        }
        release.chant(&format!("diff {flags}")).prints("# 6 unchanged\n");
        release.sandbox.write(
            "chart/crds/widget.yaml",
            widget_definition(&group).replace("colour:", "shade:"),
        );
        release
            .chant(&format!("diff {flags} --detailed-exitcode"))
            .exits(0)
            .shows("--- # skipped")
            .lacks("shade");
        release.chant(&format!("diff {flags} --full")).shows("shade");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn an_empty_default_in_a_schema_is_a_change_and_an_empty_description_is_none() {
    for helm in HELMS {
        let namespace = Namespace::new();
        let definition = widget_definition(&format!("{}.example.net", namespace.name));
        let release = Release::install(namespace, helm, &definition);
        let with = |words: &str| definition.replace("colour: {", &format!("colour: {{{words}, "));
        release.write_chart(&with("description: '', nullable: false"));
        release.chant("diff web chart").prints("# 1 unchanged\n");
        release.write_chart(&with("default: ''"));
        release.chant("diff web chart --detailed-exitcode").exits(2).shows(" default: \"\"");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_null_that_the_server_stores_as_an_empty_string_is_a_change() {
    let release = Release::install(Namespace::new(), "helm4", APP);
    let chart = APP.replace("login: walnut", "login: null");
    release.write_chart(
        &chart.replace("metadata: {labels: {app: web}}", "metadata: {labels: {app: web, a: null}}"),
    );
    release
        .chant("diff web chart --fail-on rolling")
        .exits(2)
        .shows(" a: \"\"\n")
        .shows("+  login: '*** (after)'");
    release.run_helm("upgrade web chart").exits(0);
    release.chant("diff web chart").prints("# 4 unchanged\n");
}

#[test]
#[ignore = "needs a cluster"]
fn a_mistyped_value_fails_the_preview_as_it_fails_the_upgrade() {
    for (right, wrong, words) in [
        ("login: walnut", "login: 123456", "stringData.login must be a string"),
        ("replicas: 2", "replicas: two", "spec.replicas must be a whole number"),
        ("stringData: {", "data: {a: '%'}\nstringData: {", "data.a must be base64"),
        ("metadata: {labels: {app: web}}", "metadata: {labels: {app: new}}", "would not match"),
    ] {
        for release in Release::under_each_helm(APP) {
            release.write_chart(&APP.replace(right, wrong));
            release
                .chant("diff web chart --fail-on conflict")
                .exits(2)
                .shows(words)
                .lacks("123456");
            release.run_helm("upgrade web chart").exits(1);
        }
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_second_item_with_the_same_key_is_patched_as_helm_3_does_it() {
    let release = Release::install(Namespace::new(), "helm3", APP);
    release.write_chart(
        &APP.replace("{name: ZONE, value: eu}", "{name: ZONE, value: eu}, {name: ZONE, value: us}"),
    );
    release.chant("diff web chart --detailed-exitcode").exits(0);
    release.run_helm("upgrade web chart").exits(0);
    release.kubectl(&["get", "deployment/web", "-o=jsonpath={.metadata.generation}"]).prints("1");
}

#[test]
#[ignore = "needs a cluster"]
fn a_hook_that_helm_deletes_with_its_data_closes_the_destroy_gate() {
    let claim = "
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, annotations: {helm.sh/hook: 'pre-install,pre-upgrade'}}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
";
    let release = Release::install(Namespace::new(), "helm3", claim);
    release.chant("plan web chart --fail-on destroy").exits(2).shows("--- # effect, destroy");
}

#[test]
#[ignore = "needs a cluster"]
fn a_password_that_is_taken_for_yaml_or_for_an_argument_is_not_quoted() {
    let release = Release::install(Namespace::new(), "helm4", APP);
    release.write_chart(&APP.replace("walnut", "{{ .Values.pw }}"));
    release.chant("diff web chart --set pw=*pecan").exits(1).says("unknown anchor").lacks("pecan");
    release.chant("diff web chart pw=pecan").exits(1).says("pw=***").lacks("pecan");
}

#[test]
#[ignore = "needs a cluster"]
fn a_field_of_the_wrong_shape_fails_and_a_misspelt_one_is_named() {
    let pod = |spec: &str| {
        let template = format!(
            "{{metadata: {{labels: {{a: b}}}}, spec: {{containers: [{{name: app, image: web, {spec}}}]}}}}"
        );
        format!(
            "{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: web}}, spec: {{selector: {{matchLabels: {{a: b}}}}, template: {template}}}}}"
        )
    };
    let faults = [
        ("env: {A: b}", "env must be a list"),
        ("args: --fast", "args must be a list"),
        ("resources: [a]", "resources must be a mapping"),
        ("resources: {limits: {memory: 1GB}}", "memory must be a quantity"),
    ];
    for release in Release::under_each_helm(&pod("tty: true")) {
        release.write_chart(&pod("tty: true, resources: {limit: {cpu: 1}}"));
        release.chant("diff web chart").exits(0).shows("resources.limit");
        release.chant("diff other chart").exits(1).says("or add --install");
        for (spec, words) in faults {
            release.write_chart(&pod(spec));
            release.chant("diff web chart --fail-on conflict").exits(2).shows(words);
            release.run_helm("upgrade web chart").exits(1);
        }
    }
}

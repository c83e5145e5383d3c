//! Values that have no effect in the chart of a plan.

use serde_json::json;

use super::{installed, with_data};
use crate::support::release::HELMS;

#[test]
#[ignore = "needs a cluster"]
fn only_undeclared_keys_that_change_nothing_are_accused() {
    let template = with_data(
        r#"
  count: {{ .Values.replicaCount | quote }}
  random: {{ randAlpha 9 }}
  mode: {{ .Values.mode | default "calm" }}
  dynamic: {{ index .Values (print "hid" "den") | quote }}
  {{- toYaml .Values.labels | nindent 2 }}"#,
    );
    let defaults = "{replicaCount: 1, idle: 1, labels: {a: b}, free: {}, image: {tag: a}, ingress: {enabled: false}}";
    let values = "{replicas: 3, idle: 2, mode: calm, hidden: 5, labels: {c: d}, free: {e: f}, image: {tga: b}, ingress: {host: x}, global: {g: h}}";
    for helm in HELMS {
        let files = [
            ("chart/templates/a.yaml", &*template),
            ("chart/values.yaml", defaults),
            ("prod.yaml", values),
        ];
        let release = installed(helm, &files, "");
        let plan = release.chant("plan web chart -f prod.yaml -o json").exits(0).json();
        assert_eq!(plan["unusedValues"][0]["key"], "image.tga");
        assert_eq!(
            plan["unusedValues"].as_array().unwrap()[1..],
            [json!({"key": "replicas", "nearest": "replicaCount"})]
        );
        release.chant("plan web chart --set replicas=3").shows(
            "# the value replicas has no effect in this chart; did you mean replicaCount?\n",
        );
    }
}

//! Fields that the server refuses together. A merge can bring them together although the chart has
//! only one, as when an edit by hand changed a probe from `httpGet` to `tcpSocket`.

use crate::yaml::{Node, Value};

const HANDLERS: &[&str] = &["exec", "grpc", "httpGet", "sleep", "tcpSocket"];

/// The key above, and the fields of which at most one may be set.
const EXCLUSIVE: &[(&str, &[&str])] = &[
    ("env", &["value", "valueFrom"]),
    ("livenessProbe", HANDLERS),
    ("postStart", HANDLERS),
    ("preStop", HANDLERS),
    ("readinessProbe", HANDLERS),
    ("spec", &["maxUnavailable", "minAvailable"]),
    ("startupProbe", HANDLERS),
    ("volumes", &["configMap", "csi", "emptyDir", "hostPath", "persistentVolumeClaim", "secret"]),
];

/// Why the server would refuse `object`, which is of a built-in kind, if we know a reason.
pub fn contradiction_in(object: &Node) -> Option<String> {
    let labels = object.entries_at(&["spec", "template", "metadata", "labels"]);
    let selector = object.entries_at(&["spec", "selector", "matchLabels"]);
    if object.at(&["spec", "template"]).is_some() && !selector.iter().all(|it| labels.contains(it))
    {
        return Some("its selector would not match its pods' labels".into());
    }
    below("", object).map(|why| why + "; remove the unwanted one from the live object or the chart")
}

fn below(key: &str, node: &Node) -> Option<String> {
    let map = match node.value() {
        Value::List(items) => return items.iter().find_map(|item| below(key, item)),
        Value::Map(map) if key != "openAPIV3Schema" => map,
        _ => return None,
    };
    let is_set = |field: &&&str| map.get(field).is_some_and(|it| it.as_str() != Some(""));
    let exclusive = EXCLUSIVE.iter().filter(|(parent, _)| *parent == key);
    if let [first, second, ..] =
        exclusive.flat_map(|it| it.1).filter(is_set).collect::<Vec<_>>()[..]
    {
        return Some(format!("{key} would have both {first} and {second}"));
    }
    let is_not_rolling = node.str_at(&["type"]) == Some("Recreate")
        || (node.str_at(&["type"]) == Some("OnDelete")
            && node.at(&["rollingUpdate", "partition"]).is_some());
    if key.ends_with("trategy") && is_not_rolling && is_set(&&"rollingUpdate") {
        return Some(format!("{key} would keep rollingUpdate, which its new type forbids"));
    }
    map.entries().iter().find_map(|(key, value)| below(key, value))
}

//! What the API server takes an absent field of a built-in kind to mean. Spelling that out, as in
//! `protocol: TCP` or `annotations: {}`, changes the manifest but not the stored object.

use crate::yaml::{Node, Value, print};

/// The key above, the key and the default. `*` is any key.
const DEFAULTS: &[[&str; 3]] = &[
    ["", "preemptionPolicy", "PreemptLowerPriority"],
    ["", "reclaimPolicy", "Delete"],
    ["", "type", "Opaque"],
    ["", "volumeBindingMode", "Immediate"],
    ["*", "defaultMode", "420"],
    ["*", "failureThreshold", "3"],
    ["*", "initialDelaySeconds", "0"],
    ["*", "periodSeconds", "10"],
    ["*", "successThreshold", "1"],
    ["*", "terminationMessagePath", "/dev/termination-log"],
    ["*", "terminationMessagePolicy", "File"],
    ["*", "timeoutSeconds", "1"],
    ["fieldRef", "apiVersion", "v1"],
    ["httpGet", "scheme", "HTTP"],
    ["ports", "protocol", "TCP"],
    ["spec", "attachRequired", "true"],
    ["spec", "completionMode", "NonIndexed"],
    ["spec", "dnsPolicy", "ClusterFirst"],
    ["spec", "hostIPC", "false"],
    ["spec", "hostNetwork", "false"],
    ["spec", "hostPID", "false"],
    ["spec", "podManagementPolicy", "OrderedReady"],
    ["spec", "restartPolicy", "Always"],
    ["spec", "schedulerName", "default-scheduler"],
    ["spec", "terminationGracePeriodSeconds", "30"],
    ["spec", "volumeMode", "Filesystem"],
    ["volumeClaimTemplates", "apiVersion", "v1"],
    ["volumeClaimTemplates", "kind", "PersistentVolumeClaim"],
    ["volumeMounts", "readOnly", "false"],
];

/// Mappings that are dropped when empty. Others, such as `affinity: {}`, are stored.
const VANISH_WHEN_EMPTY: &[&str] = &[
    "annotations", "binaryData", "data", "labels", "limits", "matchLabels", "metadata",
    "nodeSelector", "parameters", "requests", "resources", "stringData",
];

/// Fields in which an empty string is a choice.
const KEPT_WHEN_BLANK: &[&str] = &["storageClassName"];

/// Mappings whose keys are the user's own, so that any entry counts.
const FREE_FORM: &[&str] = &[
    "annotations", "binaryData", "data", "labels", "matchLabels", "nodeSelector", "parameters",
    "stringData",
];

/// Whether `value`, under `key` below `parent`, is stored as if it were absent.
pub fn is_as_if_absent(parent: &str, key: &str, value: &Node) -> bool {
    match value.value() {
        _ if FREE_FORM.contains(&parent) => false,
        Value::Null => true,
        Value::List(items) => items.is_empty(),
        Value::Map(_) => {
            let vanishes =
                VANISH_WHEN_EMPTY.contains(&key) || [parent, key] == ["spec", "securityContext"];
            vanishes && !value.has_children()
        }
        Value::String(text) if text.is_empty() => !KEPT_WHEN_BLANK.contains(&key),
        _ => DEFAULTS.iter().any(|&[above, name, default]| {
            name == key && (above == "*" || above == parent) && print::one_line(value) == default
        }),
    }
}

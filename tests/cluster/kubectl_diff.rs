use crate::support::Outcome;
use crate::support::api_server::Namespace;

fn app(tag: u8, password: &str, extra: &str) -> String {
    let head = |kind, name| {
        format!("---\nkind: {kind}\nmetadata: {{name: {name}, labels: {{app: shop}}}}")
    };
    format!(
        "{}\napiVersion: apps/v1\nspec:\n  selector: {{matchLabels: {{app: shop}}}}\n  template:\n    \
         metadata: {{labels: {{app: shop}}}}\n    spec: {{containers: [{{name: app, image: 'web:{tag}'}}]}}\n\
         {}\napiVersion: v1\nstringData: {{login: {password}}}\n\
         {}\napiVersion: v1\n\
         {}\napiVersion: v1\ndata: {{a: b}}\n",
        head("Deployment", "web"),
        head("Secret", "db"),
        head("ServiceAccount", "steady"),
        head("ConfigMap", extra),
    )
}

fn kubectl_diff(
    namespace: &Namespace,
    manifest: &str,
    differ_flags: &str,
    flags: &[&str],
) -> Outcome {
    let mut kubectl = namespace.as_user("kubectl");
    kubectl.env("KUBECTL_EXTERNAL_DIFF", format!("kubectl-structured-yaml-diff{differ_flags}"));
    namespace.sandbox.feed(kubectl.args(["diff", "-f", "-"]).args(flags), manifest)
}

#[test]
#[ignore = "needs a cluster"]
fn the_installed_formatter_shows_changed_added_pruned_and_secret_objects() {
    let namespace = Namespace::new();
    let (old, new) = (app(1, "walnut", "older"), app(2, "cherry", "newer"));
    // kubectl prunes only what carries the annotation of a client-side apply.
    let (kept, pruned) = old.split_at(old.rfind("---").unwrap());
    namespace.kubectl_on(pruned, &["apply"]).exits(0);
    namespace.apply(kept);
    kubectl_diff(&namespace, kept, "", &["--server-side"]).is_clean();

    let flags =
        ["--server-side", "--prune", "-l", "app=shop", "--prune-allowlist", "core/v1/ConfigMap"];
    let expected = "
--- # rolling: the pod template changes (image)
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: NAMESPACE
spec:
  template:
    spec:
      containers:
       - name: app
-        image: web:1
+        image: web:2
---
apiVersion: v1
kind: Secret
metadata:
  name: db
  namespace: NAMESPACE
data:
-  login: '*** (before)'
+  login: '*** (after)'
--- # added
apiVersion: v1
kind: ConfigMap
metadata:
  name: newer
  namespace: NAMESPACE
+  labels:
+    app: shop
+data:
+  a: b
--- # removed
apiVersion: v1
kind: ConfigMap
metadata:
  name: older
  namespace: NAMESPACE
-  labels:
-    app: shop
-data:
-  a: b
# 2 changed (1 rolling), 1 added, 1 removed (1 unknown), 1 unchanged
";
    kubectl_diff(&namespace, &new, "", &flags)
        .exits(1)
        .prints(&expected.replace("NAMESPACE", &namespace.name));
}

#[test]
#[ignore = "needs a cluster"]
fn the_copy_that_a_client_side_apply_keeps_of_a_secret_is_masked() {
    let namespace = Namespace::new();
    namespace.kubectl_on(&app(1, "walnut", "a"), &["apply"]).exits(0);
    for flags in [&[][..], &["--server-side"]] {
        kubectl_diff(&namespace, &app(1, "cherry", "a"), " -C 9", flags)
            .exits(1)
            .lacks("walnut")
            .lacks("cherry");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn arguments_that_kubectl_drops_still_count() {
    let namespace = Namespace::new();
    namespace.apply(&app(1, "walnut", "a"));
    let flags = " -u -N --exclude Deployment:spec.template --exclude=Secret:";
    kubectl_diff(&namespace, &app(2, "cherry", "a"), flags, &["--server-side"])
        .exits(0)
        .prints("")
        .says("rolling");
}

#[test]
#[ignore = "needs a cluster"]
fn a_render_that_gave_nothing_is_an_error() {
    kubectl_diff(&Namespace::new(), "", "", &["--server-side"])
        .exits(2)
        .says("kubectl passed no objects");
}

#[test]
#[ignore = "needs a cluster"]
fn managed_fields_are_never_diffed_and_name_the_holder_of_a_changed_field() {
    let namespace = Namespace::new();
    let manifest = app(1, "walnut", "extra");
    namespace.apply(&manifest);
    namespace.kubectl(&["set", "image", "deployment/web", "app=web:hot-fix"]).exits(0);
    let flags = ["--server-side", "--force-conflicts", "--show-managed-fields"];
    kubectl_diff(&namespace, &manifest, "", &flags)
        .exits(1)
        .shows("-        image: web:hot-fix  # held by kubectl-set, 20")
        .shows("+        image: web:1\n")
        .lacks("fieldsV1")
        .lacks("f:");
}

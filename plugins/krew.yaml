# plugins/package.sh fills this in, with one platform for each archive.
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: structured-yaml-diff
spec:
  version: v@VERSION@
  shortDescription: Diffs that name the object and the field
  description: |
    Prints what kubectl diff found as collapsed YAML under a header for each
    object, with secrets masked and with what each change will restart.
  caveats: |
    To make it kubectl's differ:
      export KUBECTL_EXTERNAL_DIFF=kubectl-structured_yaml_diff
  platforms:
    - selector:
        matchLabels: {os: @OS@, arch: @ARCH@}
      uri: @URI@
      sha256: "@SHA256@"
      bin: bin/kubectl-structured-yaml-diff@SUFFIX@

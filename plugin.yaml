name: chant
version: 0.1.0
usage: Show drift, preview upgrades and prepare diffs for review
description: Show drift, preview upgrades and prepare diffs for review
platformCommand:
  - command: ${HELM_PLUGIN_DIR}/bin/helm-chant
platformHooks:
  install:
    - command: ${HELM_PLUGIN_DIR}/install.sh
  update:
    - command: ${HELM_PLUGIN_DIR}/install.sh

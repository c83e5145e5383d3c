name: chant
version: 0.1.0
usage: Show drift, preview upgrades and keep snapshots of environments
description: Show drift, preview upgrades and keep snapshots of environments
platformCommand:
  - command: ${HELM_PLUGIN_DIR}/bin/helm-chant
platformHooks:
  install: &install
    - command: sh
      args: ["${HELM_PLUGIN_DIR}/install.sh"]
  update: *install

#!/usr/bin/env bash
# Puts the cluster tools on PATH, and names those that it cannot get in `missing`.
# tests/run and benches/run source this from the project's folder.

kubernetes=${KUBERNETES_VERSION:-1.34.3}
tools=$PWD/target/tools
needed=(etcd kube-apiserver kube-controller-manager kubectl helm3 helm4)

# get NAME PACKAGE... installs the packages in their own prefix, once.
get() {
  local prefix=$tools/$1
  shift
  [[ -f $prefix/complete ]] && return
  echo "Getting $* from conda-forge" >&2
  rm -rf "$prefix"
  "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
  touch "$prefix/complete"
}

conda=$(type -P micromamba mamba conda | head -n 1 || true)
conda=${conda:-${MAMBA_EXE:-${CONDA_EXE:-}}}
if [[ -n $conda ]]; then
  get "kubernetes-$kubernetes" "kubernetes-server=$kubernetes" "kubernetes-client=$kubernetes" etcd
  get helm3 kubernetes-helm=3.19.0
  get helm4 kubernetes-helm=4.2.0
  mkdir -p "$tools/bin"
  ln -sf ../helm3/bin/helm "$tools/bin/helm3"
  ln -sf ../helm4/bin/helm "$tools/bin/helm4"
fi
PATH=$tools/bin:$tools/kubernetes-$kubernetes/bin:$PATH

missing=()
for tool in "${needed[@]}"; do
  type -P "$tool" >/dev/null || missing+=("$tool")
done

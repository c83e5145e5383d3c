#!/bin/sh
# Installs both programs in PREFIX/bin. It builds them, unless it came with them in an archive.
#
#   ./install.sh [--prefix DIR]    DIR defaults to ~/.local
#
# As Helm's install hook, it installs into the plugin's own folder.
set -eu

fail() {
  echo "install.sh: $1" >&2
  exit 2
}

source=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
prefix=
while [ $# -gt 0 ]; do
  case $1 in
    --prefix=?*) prefix=${1#--prefix=} ;;
    --prefix) [ -n "${2:-}" ] || fail "--prefix needs a folder"; prefix=$2; shift ;;
    -h | --help) sed -n '2,6s/^# \{0,1\}//p' "$0"; exit ;;
    *) fail "unknown argument $1; see --help" ;;
  esac
  shift
done
plugin=${HELM_PLUGIN_DIR:-}
[ -z "$prefix" ] || plugin=
bin=${prefix:-${plugin:-$HOME/.local}}/bin
case $(uname) in
  MINGW* | MSYS* | CYGWIN*) suffix=.exe ;;
  *) suffix= ;;
esac

# build NAME RUSTC_FLAG...
build() {
  name=$1
  shift
  cargo rustc --release --locked --manifest-path "$source/Cargo.toml" --target-dir "$target" \
    --bin "$name" -- "$@"
}

if [ -f "$source/Cargo.toml" ]; then
  command -v cargo >/dev/null || fail "it needs cargo, from Rust 1.95 or later: see https://rustup.rs"
  target=${CARGO_TARGET_DIR:-$source/target}
  programs=$target/release
  # Loading shared libraries takes a quarter of a small diff's time, so link none where that works.
  if [ "$(uname)" = Linux ] && [ -f "$(cc -print-file-name=libc.a 2>/dev/null)" ]; then
    build kubectl-structured-yaml-diff -C target-feature=+crt-static -C relocation-model=static
  else
    build kubectl-structured-yaml-diff
  fi
  build helm-chant
else
  programs=$source/bin
fi

mkdir -p -- "$bin"
for name in "kubectl-structured-yaml-diff$suffix" "helm-chant$suffix"; do
  # A program that is running cannot be overwritten, but it can be replaced.
  cp -- "$programs/$name" "$bin/$name.$$"
  chmod 755 "$bin/$name.$$"
  mv -f -- "$bin/$name.$$" "$bin/$name"
done
"$bin/helm-chant" --version >/dev/null || fail "these programs do not run here; build them from the source"
# The name under which kubectl looks for `kubectl structured-yaml-diff`.
(cd -- "$bin" && ln -sf "kubectl-structured-yaml-diff$suffix" "kubectl-structured_yaml_diff$suffix")
echo "Installed kubectl-structured-yaml-diff and helm-chant in $bin"

if [ -n "$plugin" ]; then
  "$bin/helm-chant" completion --helm >"$plugin/completion.yaml"
  [ ! -d "$source/plugins" ] || cp -- "$source/plugins/plugin.complete" "$plugin"
else
  case :$PATH: in
    *:"$bin":*) ;;
    *) echo "Add that folder to your PATH." ;;
  esac
fi

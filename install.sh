#!/bin/sh
# Builds both programs and installs them in PREFIX/bin.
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
prefix=${HELM_PLUGIN_DIR:-}
while [ $# -gt 0 ]; do
  case $1 in
    --prefix=?*) prefix=${1#--prefix=} ;;
    --prefix) [ -n "${2:-}" ] || fail "--prefix needs a folder"; prefix=$2; shift ;;
    -h | --help) sed -n '2,6s/^# \{0,1\}//p' "$0"; exit ;;
    *) fail "unknown argument $1; see --help" ;;
  esac
  shift
done
bin=${prefix:-$HOME/.local}/bin

command -v cargo >/dev/null || fail "it needs cargo, from Rust 1.95 or later: see https://rustup.rs"
mkdir -p -- "$bin"
target=${CARGO_TARGET_DIR:-$source/target}

# install_program NAME RUSTC_FLAG...
install_program() {
  name=$1
  shift
  cargo rustc --release --locked --manifest-path "$source/Cargo.toml" --target-dir "$target" \
    --bin "$name" -- "$@"
  # A program that is running cannot be overwritten, but it can be replaced.
  cp -- "$target/release/$name" "$bin/$name.new"
  mv -f -- "$bin/$name.new" "$bin/$name"
}

# Loading shared libraries takes a quarter of a small diff's time, so link none where that works.
if [ "$(uname)" = Linux ] && [ -f "$(cc -print-file-name=libc.a 2>/dev/null)" ]; then
  install_program kubectl-structured-yaml-diff -C target-feature=+crt-static -C relocation-model=static
else
  install_program kubectl-structured-yaml-diff
fi
install_program helm-chant

echo "Installed kubectl-structured-yaml-diff and helm-chant in $bin"
case :$PATH:${HELM_PLUGIN_DIR:+$bin:} in
  *:"$bin":*) ;;
  *) echo "Add that folder to your PATH." ;;
esac

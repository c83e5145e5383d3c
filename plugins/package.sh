#!/bin/sh
# Builds this machine's archives, their checksums and a krew manifest.
#
#   plugins/package.sh [FOLDER [URL]]
#
# FOLDER defaults to dist. Other platforms' archives in it are listed too. URL is where the archives
# will be published; without one, the manifest names only their files.
set -eu

project=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
case ${1:-} in -*) sed -n '2,7s/^# \{0,1\}//p' "$0"; exit ;; esac
mkdir -p -- "${1:-$project/dist}"
out=$(CDPATH='' cd -- "${1:-$project/dist}" && pwd)
url=${2:+${2%/}/}
version=$(sed -n 's/^version: //p' "$project/plugin.yaml")
case $(uname) in
  Darwin) os=darwin ;;
  Linux) os=linux ;;
  *) os=windows ;;
esac
arch=$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
HELM_PLUGIN_DIR=$stage/chant "$project/install.sh" >/dev/null
cd "$project"
cp install.sh plugin.yaml README.md LICENSE "$stage/chant"
folders=$(cargo metadata --locked --format-version 1 --filter-platform "$(rustc -vV | sed -n 's/^host: //p')" |
  tr , '\n' | sed -n 's/^"manifest_path":"\(.*\)Cargo.toml"$/\1/p')
cargo tree --locked --edges normal --prefix none --no-dedupe --format '{p} {l}' | sed 1d | sort -u |
  while read -r name release licence; do
    printf '\n======== %s %s %s\n\n' "$name" "$release" "$licence"
    folder=$(printf '%s\n' "$folders" | grep -F "$name-${release#v}" | head -n 1)
    find "$folder" -maxdepth 1 -type f \( -iname 'licen*' -o -iname 'notice*' \) -exec cat {} +
  done >"$stage/chant/THIRD-PARTY-LICENSES"
# Helm refuses an archive that holds a link, and install.sh makes this one again.
rm "$stage"/chant/bin/kubectl-structured_yaml_diff*

# Helm 4 takes a local archive only with a top folder, and Helm 3 a download only without one.
export COPYFILE_DISABLE=1
cd "$stage"
tar -czf "$out/chant-$version-$os-$arch.tgz" chant
cd chant
tar -czf "$out/structured-yaml-diff-$version-$os-$arch.tar.gz" -- *

cd "$out"
if command -v sha256sum >/dev/null; then set -- sha256sum; else set -- shasum -a 256; fi
"$@" "chant-$version"-*.tgz "structured-yaml-diff-$version"-*.tar.gz >checksums.txt

template=$project/plugins/krew.yaml
sed "1d; s/@VERSION@/$version/; /^  platforms:/q" "$template" >structured-yaml-diff.yaml
grep '\.tar\.gz$' checksums.txt | tr -d '*' | while read -r sum archive; do
  platform=${archive#"structured-yaml-diff-$version-"}
  platform=${platform%.tar.gz}
  case $platform in windows-*) suffix=.exe ;; *) suffix= ;; esac
  uri=$(printf '%s\n' "$url$archive" | sed 's/[&|\\]/\\&/g')
  sed "1,/^  platforms:/d; s/@OS@/${platform%-*}/; s/@ARCH@/${platform#*-}/; s|@URI@|$uri|;
    s/@SHA256@/$sum/; s/@SUFFIX@/$suffix/" "$template"
done >>structured-yaml-diff.yaml
echo "Wrote the archives, checksums.txt and structured-yaml-diff.yaml in $out"

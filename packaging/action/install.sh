#!/usr/bin/env bash
# Installs the version of the program that the action's own ref names: from its release if it has one, else from source.
# Keep to bash 3.2, which macOS has.
set -euo pipefail

name=mcp-migration-audit
version=$(sed -n '/^version = /{s/.*"\(.*\)".*/\1/p;q;}' "$GITHUB_ACTION_PATH/Cargo.toml")
release=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/v$version
program=$name
if [[ $RUNNER_OS == Windows ]]; then program=$name.exe; fi

# The musl builds are static, so they also run in a job's container, whatever its C library.
case $RUNNER_OS-$RUNNER_ARCH in
Linux-X64) target=x86_64-unknown-linux-musl ;;
Linux-ARM64) target=aarch64-unknown-linux-musl ;;
macOS-X64) target=x86_64-apple-darwin ;;
macOS-ARM64) target=aarch64-apple-darwin ;;
Windows-X64 | Windows-ARM64) target=x86_64-pc-windows-msvc ;;
*) target= ;;
esac
archive=$name-$target.tar.gz

fail() {
    echo "::error::$1"
    exit 2
}

download() {
    curl --fail --silent --show-error --location --retry 3 --max-time 300 --output "$1" "$release/$1"
}

# A branch or a later commit has the release's version in Cargo.toml, but other code.
is_release() {
    [[ -n $ACTION_REPOSITORY && -n $target ]] || return
    [[ $ACTION_REF == "v$version" ]] && return
    [[ $ACTION_REF =~ ^[0-9a-f]{40}$ ]] && download COMMIT && [[ $ACTION_REF == "$(<COMMIT)" ]]
}

sha256() {
    if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -c 1-64
}

folder=$(mktemp -d "$RUNNER_TEMP/$name.XXXXXX")
# Out of the audited repository, whose rust-toolchain.toml and .cargo/ would steer a build.
cd "$folder"

if is_release && download SHA256SUMS && download "$archive"; then
    grep -qxF "$(sha256 <"$archive")  $archive" SHA256SUMS ||
        fail "$archive does not match the checksum in its release. Run the job again."
    mkdir bin
    tar -xzf "$archive" -C bin "$program"
else
    command -v cargo >/dev/null ||
        fail "No release could be downloaded for this ref, and there is no cargo to build it. Use a release's tag, install Rust, or set the input binary."
    echo "No release could be downloaded for this ref, so the program is built from source."
    cargo install --locked --path "$GITHUB_ACTION_PATH" --root .
fi

echo "binary=$folder/bin/$program" >>"$GITHUB_OUTPUT"

#!/usr/bin/env bash
# Installs what LocalStack needs to run without Docker, and prints the folder that holds it: Python 3.13, LocalStack,
# Node 24 and aws-lambda-ric, the client that runs handlers in Lambda's own Node image.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
toolchain=${XDG_CACHE_HOME:-$HOME/.cache}/flashover/toolchain
wanted=$(cat "$here/install.sh" "$here/requirements.txt" | sha256sum)

install() {
  for tool in micromamba cmake make g++; do
    command -v "$tool" >/dev/null || { echo "LocalStack without Docker needs $tool. Install it, or start Docker."; exit 1; }
  done
  echo "Installing LocalStack into $toolchain. The first time takes a few minutes."
  [ -x "$toolchain/bin/node" ] || micromamba create --quiet --yes --prefix "$toolchain" --channel conda-forge python=3.13 nodejs=24
  export PATH=$toolchain/bin:$PATH
  # Python compiles the few modules that it loads. The HTTP client that aws-lambda-ric builds needs no optimising.
  python -m pip install --no-compile --quiet --root-user-action ignore --requirement "$here/requirements.txt" &
  local pip=$!
  [ -f "$toolchain/ric/built" ] || {
    CFLAGS=-O0 CXXFLAGS=-I$toolchain/include npm_config_nodedir=$toolchain \
      npm install --prefix "$toolchain/ric" --no-audit --no-fund --loglevel error aws-lambda-ric@4.0.2
    touch "$toolchain/ric/built"
  }
  wait "$pip"
  echo "$wanted" >"$toolchain/installed"
}

mkdir -p "$(dirname "$toolchain")"
exec 9>"$toolchain.lock"
flock 9
[ "$(cat "$toolchain/installed" 2>/dev/null)" = "$wanted" ] || install >&2
echo "$toolchain"

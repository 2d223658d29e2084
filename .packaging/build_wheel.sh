#!/usr/bin/env bash
# Builds a wheel that carries its shared libraries, so that it installs without a compiler or any Debian package.
# Usage: .packaging/build_wheel.sh FOLDER [PIP OPTION]...
# It uses the `python` on the PATH, which needs pip, auditwheel and patchelf.
set -euo pipefail
plain=$(mktemp -d)
trap 'rm -rf "$plain"' EXIT

python -m pip wheel --quiet --no-deps --wheel-dir "$plain" "$(dirname "$0")/.." "${@:2}"
python -m auditwheel repair --wheel-dir "$1" "$plain"/*.whl

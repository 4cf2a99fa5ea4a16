#!/usr/bin/env bash
# Builds the grader's own Python beside this folder. Gradescope needs the image's python3 as it is.
set -euo pipefail
source=$(cd "$(dirname "$0")" && pwd)
root=$(dirname "$source")
umask 022

if ! python3 -m pip --version >/dev/null || ! python3 -c 'import ctypes; ctypes.CDLL("libseccomp.so.2")'; then
    apt-get update
    apt-get install -y python3-pip libseccomp2
fi
python3 -m pip install --quiet --target "$root/tools" uv

export UV_PYTHON_INSTALL_DIR="$root/python" UV_LINK_MODE=copy
uv="$root/tools/bin/uv"
"$uv" venv --quiet --python "$(cat "$source/python-version")" "$root/env"
"$uv" pip install --quiet --compile-bytecode --python "$root/env/bin/python" \
    --constraint "$source/constraints.txt" --requirement "$source/requirements.txt" "$source"/*.whl
chmod 700 "$source"

#!/bin/sh
# Installs clbench outside the checkout, from a wheel and from a git URL, and runs it.
set -eu
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

mkdir no-drivers
export OCL_ICD_VENDORS="$scratch/no-drivers" # only what pip installs counts

"${PYTHON:-python3}" -m venv venv
venv/bin/pip wheel -q --no-deps "$checkout"
for source in clbench-*.whl "git+file://$checkout"; do
    venv/bin/pip install -q "$source"
    venv/bin/clbench fft --sizes 1024
    # Another backend could make the command succeed, so ask for the one that needs kernels/.
    venv/bin/clbench fft --sizes 1024 --backend builtin --no-peaks >/dev/null
    venv/bin/pip uninstall -q -y clbench
done

# Intel's runtime is found with no .icd file, and comes before the bundled PoCL.
venv/bin/pip install -q "$(echo clbench-*.whl)[intel]"
venv/bin/clbench fft --sizes 1024 --backend builtin --no-peaks --device cpu -o intel.jsonl
grep -q 'Intel(R) OpenCL' intel.jsonl

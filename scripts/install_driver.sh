#!/bin/sh
# Usage: install_driver.sh PYTHON pocl3|pocl7|intel|rusticl|nvidia|cupy|torch|system-pocl
# Installs a driver for `make test-driver` or `test-docs`. Its .icd file goes to
# .drivers/NAME/vendors, where no other program finds it.
set -eu
python=$1
folder=$PWD/.drivers/$2

case $2 in
pocl3) library= ;; # the wheel's, which pyopencl always lists
cupy | torch) library= ;; # under CUDA, with the library that you have installed
nvidia) library=libnvidia-opencl.so.1 ;;
pocl7)
    library=$folder/env/lib/libpocl.so.2
    [ -e "$library" ] || micromamba create -y -q -p "$folder/env" -c conda-forge pocl=7.1
    ;;
intel)
    library=$folder/env/lib/libintelocl.so
    [ -e "$library" ] || "$python" -m pip install -q --ignore-installed --prefix "$folder/env" \
        intel-opencl-rt intel-cmplr-lib-rt
    ;;
rusticl)
    library=libRusticlOpenCL.so.1
    if [ ! -e /etc/OpenCL/vendors/rusticl.icd ]; then
        echo "rusticl is not installed: run \`apt-get install mesa-opencl-icd\`" >&2
        exit 1
    fi
    ;;
system-pocl)
    library=libpocl.so.2
    if ! "$python" -c "import ctypes; ctypes.CDLL('$library')" 2>/dev/null; then
        echo "the system has no PoCL: run \`apt-get install pocl-opencl-icd\`" >&2
        exit 1
    fi
    ;;
*)
    echo "unknown driver '$2': choose from pocl3, pocl7, intel, rusticl, nvidia, cupy, torch, system-pocl" >&2
    exit 2
    ;;
esac
mkdir -p "$folder/vendors"
[ -z "$library" ] || echo "$library" >"$folder/vendors/$2.icd"

#!/bin/sh
# Builds pyvkfft for the Python in $1. Where that cannot work, says what would, and still succeeds.
python=$1
packages="g++ ocl-icd-opencl-dev"
build="VKFFT_BACKEND=opencl $python -m pip install 'pyvkfft>=2025.1.1'"

give_up() {
    printf 'Going on without VkFFT. To add it:\n  %s\n' "$1" >&2
    exit 0
}

"$python" -m pip show -q pyvkfft 2>/dev/null && exit 0

if command -v apt-get >/dev/null; then
    echo '#include <Python.h>' | cpp -I"$("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')" >/dev/null 2>&1 ||
        packages="$packages python3-dev"
    if ! dpkg -s $packages >/dev/null 2>&1; then
        install="apt-get install -y $packages"
        [ "$(id -u)" = 0 ] || give_up "sudo $install && $build"
        { apt-get update -qq && DEBIAN_FRONTEND=noninteractive $install -qq; } >/dev/null ||
            give_up "$install && $build"
    fi
fi

echo "Building pyvkfft, which takes about a minute" >&2
# Without the variable it would also build for CUDA wherever it finds nvcc.
VKFFT_BACKEND=opencl "$python" -m pip install -q 'pyvkfft>=2025.1.1' >/dev/null 2>&1 ||
    give_up "$build  # needs a C++ compiler and the OpenCL headers"

from contextlib import nullcontext
from importlib import import_module

import pytest
from cuda_users import CuPyUser, TorchUser

from clbench.backends.protocol import has_module
from clbench.opencl.drivers.nvidia import cuda_cards

_ON_CARD = [pytest.param(name, marks=pytest.mark.gpu) for name in ("cupy", "torch")]


@pytest.fixture(scope="module", params=["stand-in", *_ON_CARD])
def user(request):
    """A program's use of one library."""
    if request.param == "stand-in":
        if has_module("cupy"):
            pytest.skip("the real CuPy is tested")
        library = import_module("stand_in_cuda").stand_in_cupy()
    else:
        if not cuda_cards():
            pytest.skip("needs an NVIDIA GPU")
        library = nullcontext(pytest.importorskip(request.param))
    with library as module:
        made = (TorchUser if request.param == "torch" else CuPyUser)(module)
        made.is_real = request.param != "stand-in"
        yield made

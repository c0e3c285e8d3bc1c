from dataclasses import replace

from fft_cases import fft_case

from clbench.measure.host import host_info
from clbench.measure.settings import Settings
from clbench.sweep.devices import RunDevice
from clbench.sweep.request import SweepRequest
from clbench.sweep.schedule import agenda_of


def test_a_named_backend_leaves_the_host_entry_only_for_a_device_of_its_rank():
    cases = [fft_case("builtin"), fft_case("scipy")]
    request = SweepRequest(
        lambda info: cases,
        Settings(),
        host_backends=frozenset({"scipy"}),
        device_backends=frozenset({"builtin"}),
    )
    card = replace(host_info(), kind="gpu", platform="Cards")
    targets = [
        RunDevice("card", card, rank=0),
        RunDevice("beside it", host_info(), rank=0),
        RunDevice("alone", host_info(), rank=1),
    ]
    assert agenda_of(request, targets) == {
        "card": cases[:1],
        "beside it": cases[1:],
        "alone": cases,
    }

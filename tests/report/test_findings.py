from made_up import fft, rounds, write

import clbench
from clbench.report.findings import findings
from clbench.results.frame.columns import rows


def found(tmp_path, records, **options):
    return findings(rows(clbench.load(write(tmp_path / "r.jsonl", records, **options))))


def test_the_fastest_of_each_range_is_named_with_its_margin(tmp_path):
    records = [
        record
        for size, ours in ((16, 1), (32, 1), (64, 4), (128, 4))
        for record in (
            fft(size, ours),
            fft(size, 2, "vkfft"),
            fft(size, 10, "fftw", device="CPU", ran=10),
            fft(size, 0.1, "cufft", status="wrong"),
        )
    ]
    assert found(tmp_path, records)["Fastest"][:2] == [
        "From 16 to 32: builtin on GPU is fastest, 2.00x as fast as vkfft and 100x as fast as "
        "fftw on CPU, as a geometric mean.",
        "From 64 to 128: vkfft on GPU is fastest, 2.00x as fast as builtin and 50.0x as fast as "
        "fftw on CPU, as a geometric mean.",
    ]


def test_a_lead_within_the_noise_says_so(tmp_path):
    result = found(tmp_path, [*rounds([1, 2, 3]), *rounds([1, 2.1, 3], backend="vkfft")])
    assert result["Fastest"][0].endswith("within the noise.")
    assert result["Wrong, failed or noisy"][1].startswith("2 of 2 cases are noisy")


def test_a_lead_that_holds_in_every_round_is_not_doubted(tmp_path):
    result = found(tmp_path, [*rounds([1, 2, 3]), *rounds([1.2, 2.41, 3.59], backend="vkfft")])
    assert not any("noise" in sentence for sentence in result["Fastest"])


def test_a_ranking_from_one_round_says_so(tmp_path):
    result = found(tmp_path, [fft(time=1), fft(time=2, backend="vkfft")])
    assert result["Fastest"][-1].startswith("With one round, a lead of up to 10x may be noise")


def test_a_device_far_behind_is_named_after_one_round(tmp_path):
    records = [fft(time=1, device="A"), fft(time=20, device="B")]
    (sentence,) = found(tmp_path, records, models={"A": "X", "B": "X"})["Devices of the same model"]
    assert sentence.startswith("B is reliably slower")
    assert sentence.endswith("20.00x their time, over 1 case.")


def test_layouts_transfers_and_failures(tmp_path):
    records = [
        fft(16, 1, total_samples=(10,)),
        fft(16, 1.2, layout="planar"),
        fft(32, 1, total_samples=(10,)),
        fft(64, 9, total_samples=(10,)),
        fft(128, status="wrong", message="off"),
    ]
    result = found(tmp_path, records)
    assert result["What layouts cost"][0].startswith("Planar takes 20% more time")
    assert "dominate in 2 of 3 cases (16 to 32)" in result["Transfers"][0]
    assert "median 90%" in result["Transfers"][0]
    assert result["Wrong, failed or noisy"] == [
        "builtin on GPU gave a wrong result at 128 interleaved: off"
    ]


def test_a_slow_device_is_named(tmp_path):
    records = [*rounds([1, 1.01, 1.02], device="A"), *rounds([2, 2.03, 2.02], device="B")]
    (sentence,) = found(tmp_path, records, models={"A": "X", "B": "X"})["Devices of the same model"]
    assert sentence.startswith("B is reliably slower")


def test_transfers_and_energy_have_their_own_rankings(tmp_path):
    ours = fft(time=1, total_samples=(6,), readings={"energy_j": 4})
    theirs = fft(time=2, backend="vkfft", total_samples=(3,), readings={"energy_j": 1})
    result = found(tmp_path, [ours, theirs])
    assert result["Fastest with transfers"] + result["Least energy"] == [
        "At 1024: vkfft on GPU is fastest with transfers, 2.00x as fast as builtin.",
        "At 1024: vkfft on GPU uses the least energy, 4.00x as efficient as builtin.",
    ]

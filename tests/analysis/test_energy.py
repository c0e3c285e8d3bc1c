"""What monitors read, from the file to tables, plots and comparisons."""

import pytest
from made_up import command, fft, refusal, write

import clbench


def held(joules, shape=1024, backend="builtin", ran=100, notes=()):
    return [
        fft(
            shape,
            backend=backend,
            ran=ran,
            round=at,
            notes=("sustained: 3 s", *notes),
            readings={"energy_j": joules * jitter, "power_w": 600, "time_p99_s": 2e-3},
        )
        for at, jitter in enumerate((1.0, 1.004, 0.997, 1.002, 0.996))
    ]


@pytest.fixture
def run(tmp_path):
    return write(tmp_path / "run.jsonl", [*held(0.2), *held(0.8, backend="vkfft", ran=200)])


def test_tables_and_plots_give_the_energy_of_one_transform(run):
    assert list(clbench.load(run)["energy_j"]) == [0.2, 0.8]
    out = command("show", run)[1]
    assert "energy per transform" in out
    assert out.index(" 2 mJ") < out.index(" 4 mJ")
    (axes,) = clbench.plot(run, metric="energy").axes
    drawn = {line.get_label(): line.get_ydata()[0] for line in axes.lines}
    assert drawn == pytest.approx({"builtin": 2e-3, "vkfft": 4e-3})


def test_energy_has_verdicts_also_from_an_export(run, tmp_path):
    clbench.export(run, output=tmp_path / "run.csv")
    for source in (run, tmp_path / "run.csv"):
        (case,) = clbench.compare(source, baseline="vkfft", metric="energy").cases.itertuples()
        assert (case.speedup, case.verdict) == (pytest.approx(2), "faster")


def test_the_gate_can_hold_energy(tmp_path):
    old = write(tmp_path / "old.jsonl", held(1))
    new = write(tmp_path / "new.jsonl", held(1.3, notes=["throttled: by heat"]))
    assert clbench.compare(old, new, fail_if_slower="10%").passed
    status, out, _ = command("compare", old, new, "--fail-if-slower", "10%", "--metric", "energy")
    assert status == 1
    assert "takes 30% more energy" in out and "[throttled]" in out


def test_a_run_without_energy_says_how_to_measure_it(tmp_path):
    run = write(tmp_path / "run.jsonl", [fft(), fft(backend="vkfft")])
    assert "energy" not in command("show", run)[1]
    assert "--sustain" in refusal("compare", run, "--by", "backend", "--metric", "energy")
    assert "--sustain" in refusal("plot", run, "--kind", "energy", "-o", tmp_path / "e.png")


def test_compare_names_the_state_that_differs(tmp_path):
    before = {"power_limit_w": 700, "other_gpu_processes": 0, "cpu_governor": "performance"}
    after = before | {"power_limit_w": 400, "other_gpu_processes": 2}
    old = write(tmp_path / "old.jsonl", [fft()], state=before)
    text = str(clbench.compare(old, write(tmp_path / "new.jsonl", [fft()], state=after)))
    assert "power limit (W): 700 -> 400" in text
    assert "other processes on the GPU: 0 -> 2" in text
    assert "governor" not in text
    assert "differs" not in str(clbench.compare(old, write(tmp_path / "bare.jsonl", [fft()])))

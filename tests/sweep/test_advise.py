import sys
from itertools import count

import pytest
from made_up import command, fft, refusal, rounds, write
from sweeping import QUICK, finish, records, start

import clbench
from clbench.base.integers import is_smooth
from clbench.sweep.padding import next_length, padded_for, padded_shapes


@pytest.mark.parametrize("factors", [(2,), (2, 3), (2, 3, 5, 7)])
def test_the_next_length_is_the_least(factors):
    for length in range(1, 400):
        smooth = (n for n in count(length) if is_smooth(n, factors))
        assert next_length(length, factors) == next(smooth)
        even = (n for n in count(length) if n % 2 == 0 and is_smooth(n, factors))
        assert next_length(length, factors, even=True) == next(even)


def test_padded_shapes():
    assert padded_shapes((1021, 1021), (0, 1)) == [(1024, 1024), (1080, 1080)]
    assert padded_shapes((1117,), (0,)) == [(1120,), (1125,), (1152,), (2048,)]
    assert (1125,) not in padded_shapes((1117,), (0,), real=True)
    assert {shape[1] for shape in padded_shapes((1021, 97), (0,))} == {97}
    assert (2048, 2048) not in padded_shapes((1100, 1100), (0, 1))
    assert padded_shapes((1,), (0,)) == []


def test_type_one_is_padded_so_that_its_fft_is_smooth():
    assert padded_for(["dct1"], (1022, 1), (0, 1)) == [(1025, 1), (1081, 1)]
    assert padded_for(["dst1"], (1020, 97), (0,)) == [(1023, 97), (1079, 97)]
    assert padded_for(["dct2"], (1117,), (0,)) == padded_shapes((1117,), (0,), real=True)


def _advice(tmp_path, made, metric="time"):
    path = write(tmp_path / "run.jsonl", made)
    return " ".join(command("advise", 1021, "--results", path, "--metric", metric)[1].split())


def test_advice_ranks_by_one_transform_and_never_ranks_a_wrong_row(tmp_path):
    made = [
        fft(1021, 4e-3, "vkfft", ran=100),
        fft(1021, 6e-3, "builtin", ran=200, layout="planar"),
        fft(1024, 1e-3, "vkfft", ran=100),
        fft(1024, 1e-9, "scipy", status="wrong", message="far off"),
    ]
    text = _advice(tmp_path, made)
    assert "Best as it stands: builtin, planar, 30 µs" in text
    assert "Best with padding: 1024, vkfft, interleaved, 10 µs" in text
    assert "3.00x as fast" in text and "+0.3% (24 B)" in text and "frequency grid" in text
    assert "Not ranked: scipy at 1024 is wrong (far off)" in text


@pytest.mark.parametrize(
    ("plain", "padded", "ending"),
    [
        ([2], [1], "array. One round cannot tell that from noise: measure with --rounds 5."),
        ([20], [1], "array."),
        (
            [2, 1, 3],
            [1, 2, 1.5],
            "array. The gain is within the noise: measure more rounds to tell.",
        ),
        ([2, 4.1, 3], [1, 2, 1.5], "array."),
    ],
)
def test_a_gain_from_padding_is_judged_by_its_rounds(tmp_path, plain, padded, ending):
    text = _advice(tmp_path, [*rounds(plain, 1021), *rounds(padded, 1024)])
    assert f"{ending} Padding changes" in text


def test_the_metric_and_the_precision_each_get_their_own_advice(tmp_path):
    made = [
        fft(1021, 4e-3, total_samples=(5e-3,) * 6),
        fft(1024, 1e-3, total_samples=(6e-3,) * 6),
    ]
    assert "Padding does not pay" in _advice(tmp_path, made, "total")
    assert "Padding does not pay" not in _advice(tmp_path, made)
    text = _advice(tmp_path, [*made, fft(1021, 9e-3, precision="double")])
    assert "interleaved, 90 µs a transform" in text and "interleaved, 40 µs a transform" in text


def test_advise_from_the_shell_and_from_python(cli):
    ran = cli("advise", "61", "--backend", "scipy", "--metric", "total", "-o", "run.jsonl", *QUICK)
    assert ran.status == 0 and "Best as it stands: scipy" in ran.out
    assert [record.case.shape for record in records()] == [(61,), (63,), (64,)]
    assert all(record.total_samples and record.batch == 33 for record in records())
    same = {"backend": "scipy", "metric": "total", "time_budget": 0.001, "device": "cpu"}
    frame = clbench.advise(61, output="run.jsonl", resume=True, working_set="16KiB", **same)
    assert list(frame["per_transform_s"]) == sorted(frame["total_s"] / frame["batch"])
    assert list(frame.loc[~frame["padded"], "extra_memory"]) == [0]


def test_advise_takes_one_shape(cli):
    ran = cli("advise", "1021,1021")
    assert ran.status == 2 and "x between its axes" in ran.err


def test_the_user_s_candidates_are_measured_in_place_of_ours(cli):
    words = "--candidates", "60", "61", "128", "--backend", "scipy", "-o", "run.jsonl"
    assert cli("advise", "61", *words, *QUICK).status == 0
    assert {record.case.shape for record in records()} == {(60,), (61,), (128,)}


@pytest.fixture
def measured(tmp_path):
    times = {1000: 1, 1021: 30, 1024: 2, 4096: 0.1, (32, 32): 0.1}
    return write(tmp_path / "old.jsonl", [fft(shape, time) for shape, time in times.items()])


def test_files_alone_give_advice(measured):
    without_opencl = "import sys; sys.modules['pyopencl'] = 0; from clbench.cli import main; main()"
    ran = finish(
        start([sys.executable, "-c", without_opencl, "advise", "1021", "--results", measured])
    )
    assert (ran.status, ran.err) == (0, "")
    assert "Best with padding: 1024" in ran.out and "15.00x as fast" in ran.out
    assert "1000" not in ran.out and "4096" not in ran.out


def test_candidates_choose_among_the_files_sizes(measured):
    out = command("advise", 1021, "--results", measured, "--candidates", "1000,1024,1050")[1]
    assert "Best of another size: 1000" in out and "-2.1% (168 B)" in out
    assert "Not measured: 1050." in out
    frame = clbench.advise(1021, results=clbench.load(measured), candidates=[4096])
    assert list(frame["shape"]) == ["4096", "1021"]


def test_advice_from_files_says_what_it_lacks(measured):
    assert "they have 1000" in refusal("advise", 100, "--results", measured)
    assert "--end-to-end" in refusal("advise", 1021, "--results", measured, "--metric", "total")
    assert "--where" in refusal("advise", 1021, "--results", measured, "--precision", "single")
    assert "--results" in refusal("advise", 1021, "--where", "precision=single")

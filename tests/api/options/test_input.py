"""What people type, right and wrong."""

import codecs
import math
from pathlib import Path

import pytest

import clbench
from clbench.base.integers import is_prime
from clbench.sweep.sizes import only, parse_sizes, read_sizes
from clbench.sweep.suites import STANDARD_SUITE, random_suite


@pytest.mark.parametrize(
    ("text", "shapes"),
    [
        ("1024 2^10,2**10, 1k 1K", [(1024,)]),
        ("1080x1920 1080X1920 1080×1920 1080 x 1920", [(1080, 1920)]),
        ("1e6 1.5k 4Ki 1_000", [(10**6,), (1536,), (4096,), (1000,)]),
        ("64..300", [(64,), (128,), (256,)]),
        ("1000..1020+10", [(1000,), (1010,), (1020,)]),
        ("8x8..32x16", [(8, 8), (16, 16), (32, 16)]),
        ("2^3 3^13 10^4", [(8,), (3**13,), (10_000,)]),
        ("1x2x2", [(1, 2, 2)]),
    ],
)
def test_sizes(text, shapes):
    assert parse_sizes(text) == shapes


@pytest.mark.parametrize("seed", range(5))
def test_the_random_suite_has_every_kind_of_shape_and_follows_its_seed(seed):
    shapes = random_suite(seed)
    assert shapes == random_suite(seed) != random_suite(seed + 1)
    assert len(set(shapes)) == 48
    assert {len(shape) for shape in shapes} == {1, 2, 3}
    for rank in (1, 2):
        ranked = [shape for shape in shapes if len(shape) == rank]
        smooth, prime = only(ranked, "smooth"), only(ranked, "prime")
        assert smooth and prime and set(ranked) - {*smooth, *prime}


def test_filters_and_the_suite():
    lengths = parse_sizes("120..128+1")
    assert only(lengths, "pow2") == [(128,)]
    assert only(lengths, "prime") == [(127,)]
    assert only(lengths, "smooth") == [(120,), (121,), (125,), (126,), (128,)]
    assert len(parse_sizes(STANDARD_SUITE)) == 28
    for n in [*range(1, 3000), 3215031751, 2**31 - 1]:
        assert is_prime(n) == (n > 1 and all(n % d for d in range(2, math.isqrt(n) + 1)))


@pytest.mark.parametrize(
    ("options", "named", "fix"),
    [
        ("--sizes 0", "'0'", "1 or more"),
        ("--sizes -4", "'-4'", "1 or more"),
        ("--sizes 1e99", "'1e99'", "2^40"),
        ("--sizes 2^999", "'2^999'", "2^40"),
        ("--sizes 128^3", "128x128x128", "2097152"),
        ("--sizes 8..32**2", "32x32 ", "1024"),
        ("--sizes 4x32^4", "32x32x32x32", "1048576"),
        ("--sizes 8x", "'8x'", "1080x1920"),
        ("--sizes " + "x".join("2" * 17), "17 axes", "at most 16"),
        ("--sizes 64..8", "'64..8'", "8..64"),
        ("--sizes 1..2^40+1", "1..2^40+1", "1,000,000"),
        ("--sizes 1..9999+1 --batch " + ",".join(map(str, range(1, 200))), "cases", "1,000,000"),
        ("--sizes 1,024", "'024'", "no commas"),
        ("--sizes 24 --only prime", "prime", "widen"),
        ("", "no sizes", "--suite standard"),
        ("--sizes-from absent.txt", "absent.txt", "one shape a line"),
        ("--sizes 8 --backend fftx", "'fftx'", "builtin-cuda, vkfft"),
        ("--sizes 8 --device voodoo", "'voodoo'", "choose from 0"),
        ("--sizes 8 --precision quad", "'quad'", "single, double, half"),
        ("--sizes 8 --transform dct5", "'dct5'", "dct4"),
        ("--sizes 8 --transform dct4..dct1", "'dct4..dct1'", "upwards"),
        ("--sizes 8 --transform c2c..dst4", "'c2c..dst4'", "dct1..dct4"),
        ("--sizes 8 --axes 1", "--axes 1", "choose from 0"),
        ("--sizes 8 --batch 0", "'0'", "from 1"),
        ("--sizes 8 --rounds 5000", "'5000'", "1000"),
        ("--sizes 8 --timeout nan", "'nan'", "above 0"),
        ("--sizes 8 --working-set lots", "'lots'", "64MiB"),
        ("--sizes 8 --working-set 1M,lots", "'1M,lots'", "64MiB"),
        ("--sizes 8 --working-set 1,048,576", "'1,048,576'", "no commas"),
        ("--sizes 8 --resume", "--resume", "-o FILE"),
        ("--sizes 8 -o no/such/run.jsonl", "run.jsonl", "folder that exists"),
        ("--sizes 8 -o .", "'.'", "run.jsonl"),
        ("--sizes 8 -o run.csv", "run.csv", "clbench export"),
        ("--sizes 8 --plot run.doc", "run.doc", "png"),
        ("--sizes 8 --colour", "--colour", "--help"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_no_file(cli, options, named, fix):
    status, out, err = cli("fft", *options.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert named in err and fix in err
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    "words",
    [
        "fft --sizes 8 --batch 3 --working-set 1K,2K",
        "fft --sizes 8 --batch 3 --working-set 1K",
        "fft --sizes 8 --sustain 1 --time-budget 1",
        "fft --sizes 8 --transform dct2 --layout planar",
        "fft --sizes 8 --transform c2r --direction forward",
        "fft --sizes 8 --backend scipy --family gpu",
        "fft --sizes 8 --backend scipy --no-tuned",
        "fft --sizes 8 --backend builtin --threads 2",
        "fft --sizes 8 --backend builtin --plan-time-limit 2",
        "fft --sizes 8 --backend builtin --convert",
        "fft --sizes 8 --overwrite",
        "convolve --sizes 8 --real --layout planar",
        "advise 8 --batch 2 --working-set 1K",
        "tune --sizes 8 --batch 2 --working-set 1K",
        "ops --batch 2 --working-set 1K",
        "ops --operation dot --to planar",
        "ops --operation transpose --tolerance 1e-3",
        "transfer --operation map --memory pinned",
        "transfer --operation upload --method rect",
        "transfer --sizes 64 --face 0",
        "transfer --operation copy --halo 2",
        "transfer --tolerance 1",
        "peak --operation copy --precision double",
        "peak --operation fma --working-set 1M",
        "kernel k.cl --arg out:float --layout planar",
        "kernel k.cl --arg out:float --precision double",
        "kernel k.cl --arg out:float --tolerance 1",
        "kernel k.cl --arg out:float -D TYPO=1,2",
    ],
)
def test_an_option_that_would_have_no_effect_is_refused(cli, words):
    Path("k.cl").write_text("kernel void k(global float *x) { x[0] = 1; }")
    ran = cli(*words.split())
    flag = [word for word in words.split() if word.startswith("-")][-1]
    assert ran.status == 2 and ran.err.startswith(f"clbench: {flag}") and "no effect" in ran.err
    assert not Path("results").exists()


def test_a_dry_run_adds_memories_that_are_one(cli):
    options = {"sizes": "4096x4096", "backend": "builtin", "device": "cpu", "dry_run": True}
    (row,) = clbench.run("fft", **options).itertuples()
    assert row.peak_bytes == row.device_bytes + row.host_bytes > 5 * 2**27


def test_an_unknown_command_gets_a_suggestion(cli):
    ran = cli("device")
    assert ran.status == 2 and "did you mean 'devices'" in ran.err


def test_spaces_after_commas_aliases_and_any_letter_case(cli):
    words = "FFT --Sizes 4K, 8X8 --backend SciPy --precision float32, FP64 --batch AUTO, 2"
    status, out, _ = cli(*words.split(), "--device", "CPU", "--dry-run")
    assert status == 0 and "8 cases" in out and "scipy 8x8 double batch=2" in out


def test_cosine_and_sine_transforms_take_a_range_and_a_direction_but_no_layout(cli):
    words = "fft --sizes 8 --backend scipy --transform DCT3..dst1,dct4 --layout planar,interleaved"
    status, out, _ = cli(*words.split(), "--direction", "forward,inverse", "--dry-run")
    assert status == 0 and "6 cases" in out and "planar" not in out
    assert all(f"scipy 8 {name} inverse" in out for name in ("dct3", "dct4", "dst1"))


@pytest.mark.parametrize(
    ("options", "batches"),
    [
        ({"working_set": "1,2,1K,4K"}, [1, 8, 32]),
        ({"working_set": [1024, "4K"], "transform": "r2c,c2r"}, [16, 14, 64, 56]),
        ({"working_set": "1K,4K", "transform": "dct2", "batch": "3,auto"}, [3, 16, 64]),
    ],
)
def test_each_working_set_of_a_list_makes_a_batch(options, batches):
    cases = clbench.run("fft", sizes=16, backend="scipy", dry_run=True, **options)
    assert list(cases["batch"]) == batches


def test_options_multiply_into_each_case_once():
    cases = clbench.run(
        "fft",
        sizes=[(4, 8)],
        backend="builtin",
        transform=["c2c", "r2c", "c2r"],
        direction=["forward", "inverse"],
        axes=[-2, 0],
        family=["gpu", "cpu"],
        dry_run=True,
    )
    kinds = [("c2c", "forward"), ("c2c", "inverse"), ("r2c", "forward"), ("c2r", "inverse")]
    assert list(zip(cases["transform"], cases["direction"], strict=True))[::2] == kinds
    assert list(cases["params"]) == ["axes=0 family=gpu", "axes=0 family=cpu"] * 4
    assert set(cases["shape"]) == {"4x8"}


def test_a_tuple_of_sizes_is_not_guessed_at():
    with pytest.raises(clbench.InputError, match=r"\[\(64, 64\)\] or \[64, 64\]"):
        clbench.run("fft", sizes=(64, 64))


SIZE_FILE = "# lengths × shapes\n1024\n\n127,129  # two axes\n512, 512\n4x5x6\n"


@pytest.mark.parametrize(
    "content",
    [
        SIZE_FILE.encode(),
        codecs.BOM_UTF8 + SIZE_FILE.replace("\n", "\r\n").encode(),
        SIZE_FILE.encode("utf-16"),
        SIZE_FILE.encode("utf-16-be"),
        SIZE_FILE.replace(",", ";").encode("cp1252"),
    ],
)
def test_size_files(content):
    Path("sizes").write_bytes(content)
    assert read_sizes(Path("sizes")) == [(1024,), (127, 129), (512, 512), (4, 5, 6)]


@pytest.mark.parametrize("line", ["8x", "64 128", "1,000", "#REF!,128"])
def test_a_bad_line_of_a_size_file_is_named(cli, line):
    Path("sizes").write_text(f"# first\n8\n{line}\n")
    ran = cli("fft", "--sizes-from", "sizes")
    assert ran.status == 2 and "line 3 of 'sizes'" in ran.err

"""The result file's format. The files in `formats` must never change."""

import codecs
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sweeping import in_empty_folder  # noqa: F401 - a fixture

import clbench
from clbench.results import file
from clbench.results.case import Case

FORMATS = Path(__file__).parents[1] / "sweep" / "formats"
FIRST = (FORMATS / "1.jsonl").read_bytes()


def _read(content):
    Path("run.jsonl").write_bytes(content)
    return file.read("run.jsonl")


@pytest.mark.parametrize("version", range(1, file.FORMAT_VERSION + 1))
def test_every_format_still_loads(version):
    frame = clbench.load(FORMATS / f"{version}.jsonl").set_index("backend")
    fast = frame.loc["builtin"]
    assert (fast["shape"], fast["batch"], fast["params"]) == ("32x32", 1000, "axes=1")
    assert (fast["run"], fast["device"], fast["rounds"]) == ("sample", "Card (rank 1)", 2)
    assert fast["time_s"] == pytest.approx(2e-3) and fast["gflops"] == pytest.approx(12.8)
    assert (fast["host"], fast["rank"], fast["copy_gbps"]) == ("node7", 1, 100)
    assert tuple(frame.loc["vkfft", ["status", "message"]]) == ("crashed", "killed by SIGSEGV")


def test_what_is_written_is_read_back():
    first = _read(FIRST)
    assert first.records[0].case == Case(
        *("fft", "fft", "builtin", (32, 32), None, "c2c", "forward", "single", "planar", "out"),
        params=(("axes", "1"),),
    )
    assert _read(b"".join(map(file.encode, [first.run, *first.peaks, *first.records]))) == first


def test_odd_details_do_not_cost_the_record():
    first = _read(FIRST)
    details = {"n": np.int32(3), 4: math.inf, "text": "a\nb\ud800"}
    odd = replace(first.records[0], details=details)
    (back,) = _read(file.encode(first.run) + file.encode(odd)).records
    assert back.details == {"n": 3, "4": None, "text": "a\nb\ud800"}


def test_a_bom_crlf_and_blank_lines_change_nothing():
    assert _read(codecs.BOM_UTF8 + b"\r\n" + FIRST.replace(b"\n", b"\r\n\r\n")) == _read(FIRST)


def test_a_file_cut_anywhere_keeps_its_whole_lines():
    for end in range(FIRST.index(b"\n"), len(FIRST), 7):
        found = _read(FIRST[:end])
        assert len(found.records) + len(found.peaks) == FIRST[: end + 1].count(b"\n") - 1


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b"", "is empty"),
        (b"\x89PNG\r\n", "not a clbench result file"),
        (b'{"a": 1}\n', "not a clbench result file"),
        (FIRST.replace(b'format":1', b'format":2000'), "upgrade clbench"),
        (FIRST.decode().encode("utf-16"), "UTF-16"),
        (FIRST + FIRST, "second run on line 6"),
        (FIRST.replace(b'"peaks",', b'"peaks"'), "line 2 .* not JSON"),
        (FIRST.replace(b'"round":1', b'"round":-1'), "line 5 .* out of range"),
        (FIRST.replace(b'"crashed"', b'"fine"'), "line 4 .* unknown status"),
        (FIRST[:-2] + b",}\n", "line 5 .* not JSON"),
        (FIRST + b"the end\n", "line 6 .* not JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_refused_with_the_cause(content, named):
    with pytest.raises(clbench.InputError, match=named):
        _read(content)

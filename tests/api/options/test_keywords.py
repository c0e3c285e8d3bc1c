"""The keywords of the Python API: their types, and their errors."""

import json

import pytest

import clbench
from clbench.api.commands.run import BENCHMARKS
from scripts import make_keywords


def test_the_typed_keywords_are_those_of_the_options():
    assert make_keywords.STUB.read_text() == make_keywords.stub(), "run scripts/make_keywords.py"


@pytest.mark.parametrize(
    ("command", "keywords"),
    [
        (
            "fft",
            {"sizes": ["8..32", (4, 6)], "batch": "auto,2", "transform": "dct1..dct3", "axes": -1},
        ),
        ("fft", {"sizes": 8, "option": "fftw.effort=estimate,patient", "working_set": "1K,4K"}),
        ("convolve", {"sizes": [(8, 8)], "filter": [(3, 3), "2x2"], "mode": "same", "real": True}),
        ("transfer", {"sizes": "4x4", "face": "0,1", "halo": [1, 2]}),
        ("kernel", {"local": ["auto", "8..16", (4, 4)], "define": ["A=1,f(2,3)", "B"]}),
    ],
)
def test_checked_options_read_the_same_from_a_result_file(command, keywords):
    options = BENCHMARKS[command].from_keywords(keywords)
    recorded = json.loads(json.dumps({name: getattr(options, name) for name in options.given}))
    assert BENCHMARKS[command].from_keywords(recorded) == options


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"colour": "red"}, "fft has no option 'colour'"),
        ({"resume": "yes"}, "--resume: it is a switch"),
        ({"rounds": True}, "--rounds: it needs a value"),
        ({"option": {1: 2}}, "mapping from names"),
        ({"rounds": [1, 2]}, "give a whole number"),
        ({"layout": []}, "--layout: the list is empty"),
        ({"suite": "standard"}, "--suite: not allowed with argument --sizes"),
        ({"batch": [1, 0]}, "--batch: bad value '0'"),
    ],
)
def test_a_bad_keyword_is_named(options, cause):
    with pytest.raises(clbench.InputError, match=cause):
        clbench.run("fft", sizes=8, **options)

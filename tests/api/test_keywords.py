"""The keywords of the Python API: their types, and their errors."""

import argparse

import pytest

import clbench
from clbench.api.commands.advise import AdviseOptions
from clbench.api.commands.run import BENCHMARKS
from clbench.api.commands.tune import TuneOptions
from clbench.api.options.keywords import AdviseKeywords, RunKeywords, TuneKeywords


@pytest.mark.parametrize(
    ("keywords", "kinds", "parameters"),
    [
        (RunKeywords, BENCHMARKS.values(), {"files"}),
        (AdviseKeywords, [AdviseOptions], {"shape"}),
        (TuneKeywords, [TuneOptions], {"sizes"}),
    ],
)
def test_every_option_has_a_typed_keyword(keywords, kinds, parameters):
    options = {name for kind in kinds for name in kind.declared()}
    assert keywords.__optional_keys__ == options - parameters


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"colour": "red"}, "fft has no option 'colour'"),
        ({"resume": "yes"}, "--resume: it is a switch"),
        ({"rounds": True}, "--rounds: it needs a value"),
        ({"layout": []}, "--layout: the list is empty"),
        ({"suite": "standard"}, "--suite: not allowed with argument --sizes"),
        ({"batch": [1, 0]}, "--batch: bad value '0'"),
    ],
)
def test_a_bad_keyword_is_named_and_no_parser_is_involved(options, cause, monkeypatch):
    monkeypatch.delattr(argparse.ArgumentParser, "parse_intermixed_args")
    with pytest.raises(clbench.InputError, match=cause):
        clbench.run("fft", sizes=8, **options)

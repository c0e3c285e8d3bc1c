"""What an error or a hint suggests works when it is pasted."""

import ast
import re
import shlex
from pathlib import Path

import pytest
from made_up import command, fft, refusal, write
from sweeping import QUICK

import clbench
from clbench.cli.entry import COMMANDS, parse

FLAG = r"--[a-z][a-z-]+"


def messages():
    """Every string of the package but its docstrings, with `{}` for what is filled in."""
    for path in Path(clbench.__file__).parent.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
        skipped = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
        for node in nodes:
            if isinstance(node, ast.JoinedStr):
                skipped.update(map(id, node.values))
                yield "".join(p.value if isinstance(p, ast.Constant) else "{}" for p in node.values)
            elif isinstance(node, ast.Constant) and id(node) not in skipped:
                yield str(node.value)


def test_every_whole_command_in_a_message_is_accepted_and_every_flag_exists(capsys):
    texts = [text for text in messages() if " " in text]
    commands = {c for text in texts for c in re.findall(r"`clbench ([a-z][^`]*)`(?!'s)", text)}
    assert "devices" in commands
    for words in (c.replace("{}", "8").split() for c in commands - {"tune"}):
        parse(words[0], words[1:])
    for name in COMMANDS:
        with pytest.raises(SystemExit):
            parse(name, ["--help"])
    ours = set(re.findall(FLAG, capsys.readouterr().out))
    others = {"--version", "--install", "--save"}  # of clbench itself, Xcode and pyvkfft-benchmark
    assert {flag for text in texts for flag in re.findall(f" ({FLAG})", text)} - others <= ours


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(Path("gpu.jsonl"), [fft(backend="cufft")])
    write(Path("cpu.jsonl"), [fft(backend="fftw", device="CPU")])
    write(Path("planar.jsonl"), [fft(backend="cufft", layout="planar")])
    write(Path("two.jsonl"), [fft(), fft(backend="vkfft"), fft(layout="planar")])
    write(Path("devices.jsonl"), [fft(backend="cufft"), fft(backend="fftw", device="CPU")])
    write(Path("map.jsonl"), [fft(benchmark="transfer", operation="map", bytes=None)])


@pytest.mark.parametrize(
    "words",
    [
        "compare two.jsonl",
        "compare devices.jsonl",
        "compare devices.jsonl --by backend",
        "compare gpu.jsonl planar.jsonl",
        "compare gpu.jsonl cpu.jsonl --by backend",
        "compare gpu.jsonl cpu.jsonl --by layout",
        "compare two.jsonl --by device",
        "plot two.jsonl --by run -o a.svg",
        "plot map.jsonl -o a.svg",
    ],
)
def test_each_suggested_flag_works(files, words):
    suggested = re.findall(rf"(?:Try|or|use) ({FLAG} \w+)", refusal(*words.split()))
    assert suggested
    for flag in suggested:
        assert command(*words.split(), *flag.split())[0] == 0


def test_nothing_is_suggested_that_would_be_refused(files):
    write(Path("double.jsonl"), [fft(backend="fftw", precision="double")])
    for words in ("gpu.jsonl", "gpu.jsonl double.jsonl"):
        assert "--by" not in refusal("compare", *words.split())


def pasted(message):
    (line,) = re.findall(r"`clbench ([^`]*)`", message)
    return shlex.split(line)


@pytest.mark.parametrize("name", ["my run.csv", "it's.md", "a.svg"])
def test_a_sweep_into_another_format_names_the_command_that_makes_it(files, name):
    words = pasted(refusal("fft", "--sizes", 8, "--backend", "scipy", *QUICK, "-o", name))
    write(Path(name).with_suffix(".jsonl"), [fft()])
    assert command(*words)[0] == 0 and Path(name).exists()


@pytest.mark.parametrize(
    "words", ["advise 8 --results gpu.jsonl", "plot gpu.jsonl --kind transfer -o a.svg"]
)
def test_the_command_that_would_measure_what_is_missing_has_cases(files, words):
    status, out, _ = command(*pasted(refusal(*words.split())), "--dry-run")
    assert status == 0 and "cases to measure" in out

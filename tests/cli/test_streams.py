"""What an error of the system does to standard output."""

import errno
import os
import sys
from pathlib import Path

import pytest
from sweeping import CLBENCH, finish, start

from clbench.cli import reading

RESULTS = str(Path(__file__).parents[1] / "sweep" / "formats" / "1.jsonl")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX pipes")
def test_a_reader_that_has_left_ends_the_command_quietly():
    theirs, ours = os.pipe()
    os.close(theirs)
    with os.fdopen(ours, "wb") as pipe:
        ran = finish(start([*CLBENCH, "show", RESULTS], stdout=pipe))
    assert (ran.status, ran.err) == (141, "")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_output_is_reported_once():
    with Path("/dev/full").open("wb") as full:
        ran = finish(start([*CLBENCH, "show", RESULTS], stdout=full))
    assert ran.status == 1 and ran.err.count("No space left") == 1


def test_any_other_error_leaves_the_output_working(cli, capfd, monkeypatch):
    def run(args):
        print("so far")
        raise OSError(errno.EIO, "the disk is gone")

    monkeypatch.setattr(reading, "run", run)
    ran = cli("show", RESULTS)
    assert (ran.status, ran.out) == (1, "so far\n") and "the disk is gone" in ran.err
    print("the caller's own")
    assert capfd.readouterr().out == "the caller's own\n"

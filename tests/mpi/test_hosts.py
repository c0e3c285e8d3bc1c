"""Jobs across two hosts that share no memory: network namespaces, joined by one virtual cable.

They need root, and `ip` from iproute2. Open MPI's launcher and `fftw-mpi` come from Debian's
`openmpi-bin` and `libfftw3-mpi3`.
"""

import contextlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from sweeping import CLBENCH, MISHAPS, environment, finish, records, start, wait_for

import clbench

pytestmark = pytest.mark.exhaustive

ADDRESSES = "10.77.0.1", "10.77.0.2"
# In place of ssh. Each host has its own name, processes and shared memory.
ENTER = """#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
host=node${1##*.}; shift
exec ip netns exec "$PREFIX$host" unshare --uts --ipc --pid --kill-child --mount-proc \\
    sh -c "hostname $host && mount -t tmpfs none /dev/shm && $*"
"""
LAUNCHERS = {
    "mpich": f"{Path(sys.executable).with_name('mpiexec')} -iface cable -launcher rsh "
    "-launcher-exec $ENTER -hosts {0}:{2},{1}:{2}",
    "openmpi": "env MPI4PY_LIBMPI=libmpi.so.40 mpiexec.openmpi --allow-run-as-root --bind-to none "
    "-x MPI4PY_LIBMPI -x PYTHONPATH --mca plm_rsh_agent $ENTER --host {0}:{2},{1}:{2}",
}


class Hosts:
    def __init__(self, launcher):
        self.launcher, self._prefix = launcher, f"clbench{os.getpid()}"
        self.names = [f"{self._prefix}node{number}" for number in (1, 2)]

    def ip(self, host, words):
        command = ["ip", "-n", self.names[host], *words.split()]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    def is_linked(self):
        return all("state UP" in self.ip(host, "link show cable") for host in (0, 1))

    def start(self, words, each=1):
        # Linux takes up to a second to mark a link as running. Until then, MPICH's UCX ignores it.
        wait_for(self.is_linked)
        line = f"{LAUNCHERS[self.launcher].format(*ADDRESSES, each)} -n {2 * each}"
        enter = str(Path("enter").absolute())
        variables = environment(PREFIX=self._prefix, ENTER=enter, DELAY_S="0.05")
        return start([enter, ADDRESSES[0], line, *CLBENCH, words], env=variables)

    def bytes_sent(self):
        return int(self.ip(1, "-s link show cable").split("TX:")[1].splitlines()[1].split()[0])

    def processes(self, host):
        listed = subprocess.run(["ip", "netns", "pids", self.names[host]], capture_output=True)
        return list(map(int, listed.stdout.split()))

    def has_ranks(self, host):
        with contextlib.suppress(psutil.NoSuchProcess):
            return any(psutil.Process(pid).cmdline()[:3] == CLBENCH for pid in self.processes(host))
        return True

    def remove(self):
        for host, name in enumerate(self.names):
            if pids := self.processes(host):
                subprocess.run(["kill", "-9", *map(str, pids)], capture_output=True)
            subprocess.run(["ip", "netns", "delete", name])


@pytest.fixture(params=LAUNCHERS)
def hosts(request, tmp_path, monkeypatch):
    if not (shutil.which("ip") and os.geteuid() == 0):
        pytest.skip("needs root and iproute2")
    if request.param == "openmpi" and not shutil.which("mpiexec.openmpi"):
        pytest.skip("needs Open MPI")
    monkeypatch.chdir(tmp_path)
    Path("enter").write_text(ENTER)
    Path("enter").chmod(0o755)
    made = Hosts(request.param)
    request.addfinalizer(made.remove)
    for name in made.names:
        subprocess.run(["ip", "netns", "add", name], check=True)
    made.ip(0, f"link add cable type veth peer name cable netns {made.names[1]}")
    for host, address in enumerate(ADDRESSES):
        for words in (f"addr add {address}/24 dev cable", "link set cable up", "link set lo up"):
            made.ip(host, words)
    return made


def test_one_transform_crosses_the_cable(hosts):
    backends = "builtin,scipy" + ",fftw-mpi" * (hosts.launcher == "openmpi")
    words = f"fft --distributed slab,pencil --sizes 48x40x32 --backend {backends} --transform r2c"
    ran = finish(hosts.start(f"{words} --device cpu -o run.jsonl", each=2), 170)
    assert ran.status == 0, ran.err
    timed = [record for record in records() if "only slabs" not in record.message]
    assert {(one.status, one.details["nodes"]) for one in timed} == {("ok", 2)}
    # A quarter of the spectrum leaves each host in every execution.
    assert hosts.bytes_sent() > sum(len(one.samples) for one in timed) * 48 * 40 * 17 * 8 / 4


def test_separate_sweeps_and_transfers(hosts):
    words = "transfer --mpi --operation mpi --sizes 65536 --device cpu --no-peaks -o run.jsonl"
    ran = finish(hosts.start(words), 170)
    frame = clbench.load("run.jsonl")
    assert ran.status == 0 and set(frame["status"]) == {"ok"}, ran.err
    assert set(frame["host"]) == {"node1", "node2"} and hosts.bytes_sent() > 6 * 8 * 65536


@pytest.mark.parametrize("mode", ["--distributed", "--mpi"])
def test_a_cut_link_ends_the_job_which_resumes(hosts, mode):
    words = f"fft {mode} --sizes 8x8..64x64 --backend {MISHAPS} --batch 1 --device cpu --no-peaks"
    words += " --timeout 6 -o run.jsonl"
    job, file = hosts.start(f"{words} 2>log"), Path("run.jsonl")
    wait_for(lambda: job.poll() is not None or (file.exists() and b'"ok"' in file.read_bytes()))
    sent = hosts.bytes_sent()
    wait_for(lambda: mode == "--mpi" or hosts.bytes_sent() > sent + 8000)  # in mid-transform
    hosts.ip(1, "link set cable down")
    # Open MPI's launcher itself goes on waiting for the lost host. So does a lost rank of `--mpi`.
    wait_for(lambda: not hosts.has_ranks(0) and (mode == "--mpi" or not hosts.has_ranks(1)))
    job.kill()
    finish(job)
    said = Path("log").read_text()
    assert "rank 1 on node2 gave no sign of life" in said and "--resume" in said
    before = records()
    assert before[0].status == "ok" and [one.status for one in before].count("timeout") == 1

    hosts.ip(1, "link set cable up")
    finish(hosts.start(f"{words} --resume"))
    assert records()[: len(before)] == before and records()[-1].status == "ok"
    assert len(records()) == (8 if mode == "--mpi" else 4)

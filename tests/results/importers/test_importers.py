import sqlite3
from contextlib import closing

import pytest
from made_up import command, fft, refusal, write

import clbench

METADATA = '; "ClFFT Informations","Device","Card X","Software","1.2","clFFT","2.12"\n; "T", 1\n'
CASE = '"library","inplace","complex","precision","nx","ny","nz"'
TIMES = '"Time_PlanInitFwd [ms]","Time_PlanInitInv [ms]","Time_FFT [ms]","Time_iFFT [ms]"'
GEARSHIFFT = f"""{METADATA}{CASE},"success",{TIMES}
"ClFFT","Outplace","Complex","float",64,0,0,"Warmup",9,9,900,900
"ClFFT","Outplace","Complex","float",64,0,0,"Success",5,6,1,10
"ClFFT","Outplace","Complex","float",64,0,0,"Success",5,6,3,30
"ClFFT","Outplace","Complex","float",64,0,0,"Success",5,6,2,20
"ClFFT","Inplace","Real","double",4,8,0,"Success",5,6,4,8
"ClFFT","Inplace","Real","float",19,0,0,"Unsupported lengths.",0,0,0,0
"ClFFT","Inplace","Real","float",19,0,0,"Skipped",0,0,0,0
"ClFFT","Inplace","Real","float",20,0,0,"Success",1,1,1,1
"ClFFT","Inplace","Real","float",20,0,0,"failed in f(a, b)",0,0,0,0
"""


def test_gearshifft(tmp_path):
    (tmp_path / "g.csv").write_text(GEARSHIFFT)
    frame = clbench.load(tmp_path / "g.csv")
    good = frame[frame["status"] == "ok"]
    columns = ["shape", "transform", "direction", "precision", "placement", "time_s", "plan_s"]
    assert good[columns].to_numpy().tolist() == [
        ["64", "c2c", "forward", "single", "out", 0.002, 0.005],
        ["64", "c2c", "inverse", "single", "out", 0.02, 0.006],
        ["4x8", "r2c", "forward", "double", "in", 0.004, 0.005],
        ["4x8", "c2r", "inverse", "double", "in", 0.008, 0.006],
    ]
    assert list(good["bytes"]) == [1024, 1024, 576, 576]
    assert list(good["flops"]) == [1920, 1920, 400, 400]
    assert list(frame["status"][4:]) == ["unsupported", "unsupported", "error", "error"]
    assert frame["message"].iloc[-1] == "failed in f(a, b)"
    assert {*good["device"], *good["timer"], *good["batch"]} == {"Card X", "host", 1}
    assert frame["error"].isna().all()
    assert "host-timed and not verified" in command("show", tmp_path / "g.csv")[1]


def test_gearshifft_after_a_spreadsheet(tmp_path):
    (tmp_path / "g.csv").write_text(
        "sep=;\n" + GEARSHIFFT.replace(",", ";").replace(";3;", ";1,5;")
    )
    row = clbench.load(tmp_path / "g.csv").iloc[0]
    assert (row["device"], row["time_s"]) == ("Card X", 0.0015)


def test_gearshifft_columns_are_read_by_name(tmp_path):
    (tmp_path / "old.csv").write_text(
        f'; "SupportedThreads",4\n{TIMES},"0",{CASE},"success"\n'
        '1,1,7,8,0,"Fftw","Inplace","Complex","float",2,3,5,"Success"\n'
    )
    row = clbench.load(tmp_path / "old.csv").iloc[0]
    assert (row["backend"], row["shape"], row["time_s"]) == ("fftw", "2x3x5", 0.007)
    assert row["device"] == "unnamed device of old"


def test_a_comma_in_a_quoted_heading_shifts_no_column(tmp_path):
    (tmp_path / "g.csv").write_text(
        f'{CASE},"success","Mine, added",{TIMES},"Time_Total [ms]"\n'
        '"Fftw","Inplace","Complex","float",8,0,0,"Success",0,1,1,7,8,17\n'
    )
    assert list(clbench.load(tmp_path / "g.csv")["time_s"]) == [0.007, 0.008]


@pytest.mark.parametrize(
    ("old", "new"), [(",3,30", ",fast,30"), (",3,30", ",,30"), ("5,6,3,30", "5,6,3,30,4")]
)
def test_a_damaged_gearshifft_row_is_named(tmp_path, old, new):
    (tmp_path / "g.csv").write_text(GEARSHIFFT.replace(old, new))
    assert "line 6" in refusal("show", tmp_path / "g.csv")


def one_benchmark(path, library="Fftw", metadata='"T",1', precision="float", success="Success"):
    row = f'"{library}","Outplace","Complex","{precision}",64,0,0,"{success}",1,1,1,1'
    path.write_text(f'; {metadata}\n{CASE},"success",{TIMES}\n{row}\n')
    return clbench.load(path).iloc[0]


@pytest.mark.parametrize(
    ("library", "metadata", "params"),
    [
        ("Fftw", '"PlanRigor","estimate"', "fftw.effort=estimate"),
        ("Fftw", '"PlanRigor","patient"', "fftw.effort=patient"),
        ("Fftw", '"PlanRigor","wisdom"', "fftw.effort=wisdom"),
        ("Fftw", '"PlanFlags","FFTW_ESTIMATE"', "fftw.effort=estimate"),
        ("Fftw", '"PlanFlags","FFTW_WISDOM_ONLY"', "fftw.effort=wisdom"),
        ("Fftw_mklwrapper", '"PlanRigor","estimate"', ""),
    ],
)
def test_gearshifft_says_how_fftw_planned(tmp_path, library, metadata, params):
    assert one_benchmark(tmp_path / "g.csv", library, metadata)["params"] == params


def test_only_a_measured_plan_matches_clbenchs_default(tmp_path):
    ours = write(tmp_path / "ours.jsonl", [fft(64, 2e-3, "fftw", batch=1)])
    row = one_benchmark(tmp_path / "m.csv", metadata='"PlanRigor","measure"')
    assert '"effort":"measure"' in row["details"]
    assert clbench.compare(ours, tmp_path / "m.csv").cases["speedup"].item() == pytest.approx(2)
    one_benchmark(tmp_path / "e.csv", metadata='"PlanRigor","estimate"')
    assert "fftw.effort=estimate" in refusal(
        "compare", ours, tmp_path / "e.csv", "--fail-if-slower", "10%"
    )
    assert "fftw (effort=estimate) against fftw" in str(clbench.compare(ours, tmp_path / "e.csv"))


@pytest.mark.parametrize(
    ("used", "limit", "threads", "notes"),
    [(24, 600, 24, ["planning limited: to 600 s"]), (0, '"None"', 1, [])],
)
def test_gearshifft_threads_and_planning_limit(tmp_path, used, limit, threads, notes):
    metadata = f'"UsedThreads",{used},"PlanRigor","measure","PlanTimeLimit [s]",{limit}'
    row = one_benchmark(tmp_path / "g.csv", metadata=metadata)
    assert (row["threads"], row["notes"].split("; ")[1:]) == (threads, notes)


@pytest.mark.parametrize(
    ("message", "status"),
    [
        ("Not enough GPU memory available. 1<2 (bytes)", "unsupported"),
        ("FFT plan + data are exceeding [global] memory. 1<2 (bytes)", "unsupported"),
        ("FFT data exceeds physical memory. 1<2 (bytes)", "unsupported"),
        ("CUDA error  out of memory [2] cufft.hpp:1 cudaMalloc(&p, n)", "unsupported"),
        ("CUDA error cufft CUFFT_ALLOC_FAILED [2]", "unsupported"),
        ("HIP error  hipErrorMemoryAllocation [1002]", "unsupported"),
        ("OpenCL error CL_MEM_OBJECT_ALLOCATION_FAILURE [-4]", "unsupported"),
        ("OpenCL error CL_OUT_OF_HOST_MEMORY [-6]", "unsupported"),
        ("CUDA error  an illegal memory access was encountered [77] cudaMalloc(&p, n)", "error"),
        ("Results mismatch: deviation=1 [1e-05]", "wrong"),
    ],
)
def test_gearshifft_out_of_memory_is_unsupported(tmp_path, message, status):
    row = one_benchmark(tmp_path / "g.csv", success=message)
    assert (row["status"], row["message"]) == (status, message)


def test_gearshifft_times_cufft_by_events_and_half_precision_moves_half(tmp_path):
    row = one_benchmark(tmp_path / "g.csv", "CuFFT", '"Card", "CC", 6.1', "float16")
    assert (row["device"], row["timer"], row["bytes"]) == ("Card", "cuda", 2 * 64 * 4)
    assert "timed by CUDA events" in row["notes"]


def database(path, rows, transform="c2c", backend="opencl", **settings):
    config = {"backend": backend, "transform": transform, "precision": "single", "gpu": "Card"}
    config |= {"inplace": 1, **settings}
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(f"CREATE TABLE config ({', '.join(config)})")
        db.execute(
            f"INSERT INTO config VALUES ({', '.join('?' * len(config))})", [*config.values()]
        )
        db.execute("CREATE TABLE benchmark (epoch, ndim, shape, gbps)")
        db.executemany("INSERT INTO benchmark VALUES (0, ?, ?, ?)", rows)
    return path


def test_pyvkfft(tmp_path):
    # 1 GiB of input and two axes: 8 GiB of traffic for the pair, here in one second.
    rows = [(2, "128x1024x1024", 8.0), (1, "100x323", 0.0), (3, "8x8x8", 1.0), (3, "8x8x8", 1.1)]
    frame = clbench.load(database(tmp_path / "a #1%.sql", rows))
    assert frame[["shape", "batch", "status", "rounds"]].to_numpy().tolist() == [
        ["1024x1024", 128, "ok", 1],
        ["323", 100, "error", 1],
        ["8x8x8", 1, "ok", 2],
    ]
    first = frame.iloc[0]
    assert (first["backend"], first["placement"], first["time_s"]) == ("vkfft", "in", 0.5)
    assert first["gbps"] == pytest.approx(2**31 / 0.5e9)
    assert first["notes"].startswith("imported")


def test_pyvkfft_real_transforms_count_their_padding(tmp_path):
    row = clbench.load(database(tmp_path / "r.sql", [(1, "1024x1022", 1 / 64)], "r2c")).iloc[0]
    assert (row["transform"], row["time_s"]) == ("r2c", 0.5)


def test_a_pyvkfft_dct_meets_one_of_our_own(tmp_path):
    theirs = database(tmp_path / "d.sql", [(1, "1024x1024", 1 / 64)], "dct2")
    row = clbench.load(theirs).iloc[0]
    assert (row["time_s"], row["flops"], row["bytes"]) == (0.5, 2.5 * 10 * 2**20, 8 * 2**20)
    record = fft(1024, 0.25, "vkfft", batch=1024, transform="dct2", placement="in")
    status, out, _ = command("compare", theirs, write(tmp_path / "ours.jsonl", [record]))
    assert status == 0 and "2.00x" in out


@pytest.mark.parametrize(
    ("backend", "inplace", "ran"),
    [
        ("opencl", 0, ["vkfft", "out", 128, "host"]),
        ("cuda", 0, ["vkfft-cuda", "out", 128, "cuda"]),
        ("cupy", 0, ["cufft", "in", 128, "cuda"]),
        ("skcuda", 0, ["cufft", "in", 128, "cuda"]),
        ("gpyfft", 0, ["clfft", "in", 128, "host"]),
        ("scipy", 0, ["scipy", "in", 12, "host"]),
        ("pyfftw", 1, ["fftw", "out", 12, "host"]),
    ],
)
def test_pyvkfft_rows_say_what_ran(tmp_path, backend, inplace, ran):
    path = database(tmp_path / "c.sql", [(2, "128x1024x1024", 8)], "c2c", backend, inplace=inplace)
    row = clbench.load(path).iloc[0]
    assert list(row[["backend", "placement", "batch", "timer"]]) == ran
    assert row["time_s"] / row["batch"] == pytest.approx(0.5 / 128)


def test_pyvkfft_cpu_libraries_shrink_the_first_axis_whatever_it_is(tmp_path):
    rows = [(3, "256x256x256", 1), (2, "4x64x64", 1)]
    frame = clbench.load(database(tmp_path / "c.sql", rows, backend="scipy"))
    assert frame[["shape", "batch"]].to_numpy().tolist() == [["25x256x256", 1], ["64x64", 1]]


def test_pyvkfft_options_and_transforms_reach_only_vkfft(tmp_path):
    def row(backend):
        options = {"aimThreads": -99, "useLUT": 0, "warpSize": -1, "batchedGroup": "2x2x2"}
        path = database(tmp_path / f"{backend}.sql", [(1, "4x8", 1)], "r2c", backend, **options)
        return clbench.load(path).iloc[0]

    vkfft, peer = row("opencl"), row("cupy")
    assert (vkfft["transform"], vkfft["params"]) == ("r2c", "vkfft.aimThreads=auto vkfft.useLUT=0")
    assert (peer["transform"], peer["params"]) == ("c2c", "")
    assert ["tuned" in one["notes"] for one in (vkfft, peer)] == [True, False]


def test_an_unknown_pyvkfft_backend_is_not_taken_for_vkfft(tmp_path):
    assert "'hip'" in refusal("show", database(tmp_path / "h.sql", [(1, "4x8", 1)], backend="hip"))


def test_a_damaged_database_is_refused(tmp_path):
    assert "4x8" in refusal("show", database(tmp_path / "bad.sql", [(3, "4x8", 1)]))

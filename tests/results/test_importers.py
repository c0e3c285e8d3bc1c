import sqlite3
from contextlib import closing

import pytest
from made_up import command, refusal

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


@pytest.mark.parametrize(
    ("old", "new"), [(",3,30", ",fast,30"), (",3,30", ",,30"), ("5,6,3,30", "5,6,3,30,4")]
)
def test_a_damaged_gearshifft_row_is_named(tmp_path, old, new):
    (tmp_path / "g.csv").write_text(GEARSHIFFT.replace(old, new))
    assert "line 6" in refusal("show", tmp_path / "g.csv")


def database(path, rows, transform="c2c", backend="opencl"):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE config (backend, transform, precision, inplace, gpu)")
        db.execute("INSERT INTO config VALUES (?, ?, 'single', 1, 'Card')", (backend, transform))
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


def test_pyvkfft_names_the_library_that_ran(tmp_path):
    frame = clbench.load(database(tmp_path / "c.sql", [(1, "4x8", 1)], backend="cupy"))
    assert list(frame["backend"]) == ["cufft"]


def test_a_damaged_database_is_refused(tmp_path):
    assert "4x8" in refusal("show", database(tmp_path / "bad.sql", [(3, "4x8", 1)]))

import csv
import io
import json
import re

import pandas as pd
import pytest
from made_up import TRICKY, command, fft, refusal, rounds, write

import clbench
from clbench.results.record import KernelTime


@pytest.fixture
def results(tmp_path):
    kernels = (KernelTime("pass", 1e-4, 5.0, 6.0),)
    records = [
        *rounds([1.25e-4, 1.5e-4, 1.234e-4], kernels=kernels, details={"passes": 1}),
        fft((8, 9), 1.234, batch=7, params=(("axes", "0"),), notes=("fits in cache: 1,5 MiB",)),
        *(
            fft(status="error", device=text, message=text)
            for text in (*TRICKY, "'=quoted", "-1", "@x", 'µ; "two",\nlines', "NA")
        ),
    ]
    return write(tmp_path / "run.jsonl", records, label="2026")


def exported(results, suffix):
    path = results.with_name(f"out{suffix}")
    assert command("export", results, "-o", path)[0] == 0
    return path


def cells(path):
    return list(csv.reader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="")))


def test_csv_loads_again(results):
    pd.testing.assert_frame_equal(clbench.load(exported(results, ".csv")), clbench.load(results))


@pytest.mark.parametrize(
    ("separator", "encoding", "above"),
    [(";", "cp1252", ""), (";", "utf-8-sig", "sep=;\r\n"), ("\t", "utf-16", "Title\r\n\r\n")],
)
def test_csv_loads_after_a_spreadsheet_saved_it(results, separator, encoding, above):
    def localised(cell):
        return cell.replace(".", ",").upper() if re.fullmatch(r"[\d.e-]+", cell) else cell

    path = exported(results, ".csv")
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(map(localised, row) for row in cells(path))
    path.write_bytes((above + text.getvalue() + separator * 9).encode(encoding))
    pd.testing.assert_frame_equal(clbench.load(path), clbench.load(results))


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("fft;a;8;ok;1,234", "line 2 .* time_s '1,234'"),  # a fraction, or thousands?
        ("fft;a;8;ok;0,000", "all its digits"),
        ("fft;a;8;fine;0,1", "status 'fine'"),
        ("fft;a;1,05E+06;ok;0,1", "shape"),
        ("fft;a;8;ok;0,1\nfft;a;9;ok;0.1", "line 3"),
    ],
)
def test_a_doubtful_cell_is_named(tmp_path, row, said):
    (tmp_path / "t.csv").write_text(f"benchmark;backend;shape;status;time_s\n{row}\n")
    assert re.search(said, refusal("show", tmp_path / "t.csv"))


def test_a_table_with_few_columns_is_enough(tmp_path):
    for name, time in (("a", 0.2), ("b", 0.1)):
        text = f"Benchmark,Backend,Shape,Status,time_s\nfft,mine,8,OK,{time}\n"
        (tmp_path / f"{name}.csv").write_text(text)
    assert "200 ms" in command("show", tmp_path / "a.csv")[1]
    assert "2.00x" in command("compare", tmp_path / "a.csv", tmp_path / "b.csv")[1]
    assert command("report", tmp_path / "a.csv", "-o", tmp_path / "a.html")[0] == 0


def test_no_cell_is_a_formula(results):
    every = [cell for row in cells(exported(results, ".csv")) for cell in row]
    assert "'=1+1" in every
    assert not [cell for cell in every if cell.startswith(("=", "+", "-", "@"))]


def test_markdown_keeps_text_as_text(results):
    from markdown_it import MarkdownIt  # rich depends on it

    text = exported(results, ".md").read_text(encoding="utf-8")
    tokens = MarkdownIt().enable("table").parse(text)
    inline = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for children in inline for child in children} == {"text"}
    assert set(TRICKY) <= {"".join(child.content for child in children) for children in inline}
    assert r"\$x_1\$" in text


def test_json_and_parquet(results):
    frame = clbench.load(results)
    cases = json.loads(exported(results, ".json").read_text(), parse_constant=pytest.fail)
    assert (cases[0]["time_s"], cases[0]["batch"], cases[-1]["time_s"]) == (1.25e-4, 100, None)
    pd.testing.assert_frame_equal(pd.read_parquet(exported(results, ".parquet")), frame)


def test_where_filters_an_export(results, tmp_path):
    command(
        "export", results, "--where", "ndim=1", "--where", "status=ok", "-o", tmp_path / "o.csv"
    )
    assert list(pd.read_csv(tmp_path / "o.csv")["shape"]) == ["1024", "8x9"]


def test_a_bad_output_costs_nothing(results, tmp_path):
    table = exported(results, ".csv")
    before = table.read_bytes(), results.read_bytes()
    assert "also an input" in refusal("export", table, "-o", table)
    assert ".csv or" in refusal("export", table, "-o", results)
    assert "cannot write" in refusal("export", results, "-o", results / "below.csv")
    assert "cannot read" in refusal("export", tmp_path / "missing.jsonl", "-o", table)
    assert (table.read_bytes(), results.read_bytes()) == before

"""`compare -o OUT.md`."""

import pytest
from made_up import TRICKY, command, fft, rounds, write


def steady(time, shape, **fields):
    return rounds([time * factor for factor in (1.0, 1.004, 0.997, 1.002, 0.996)], shape, **fields)


@pytest.fixture
def comment(tmp_path):
    def of(before, after, *words, label=""):
        old = write(tmp_path / "old.jsonl", before)
        new = write(tmp_path / "new.jsonl", after, label=label)
        status, out, err = command("compare", old, new, "-o", "-", *words)
        assert command("compare", old, new, "-o", tmp_path / "c.md", *words)[0] == status
        assert (out, err) == ((tmp_path / "c.md").read_text("utf-8"), "")
        return status, out

    return of


BEFORE = [row for shape in (16, 32, 64, 128, 256) for row in steady(1, shape)]
AFTER = [*steady(1.2, 16), *steady(0.3, 32), *steady(2, 64), *steady(1, 128)]
WRONG = fft(256, status="wrong", message="far off")


def test_the_verdict_leads_then_the_worst_regressions_and_the_rest_is_folded(comment):
    status, text = comment(BEFORE, [*AFTER, WRONG], "--fail-if-slower", "10%")
    shown, folded = text.split("<details>")
    assert (status, shown.splitlines()[0]) == (1, "## The 10% gate tripped")
    assert shown.index("is now wrong: far off") < shown.index("at 64 ") < shown.index("at 16 ")
    assert "| builtin at 64 | 10 ms | 20 ms | 0.500x |" in shown
    for rest in ("at 32 ", "at 128 ", "geometric mean"):
        assert rest in folded and rest not in shown


@pytest.mark.parametrize(
    ("after", "words", "verdict"),
    [
        (BEFORE, ["--fail-if-slower", "10%"], "The 10% gate passed"),
        (BEFORE, [], "No regression"),
        ([fft(16, 1)], [], "No regression is proven"),
        ([*AFTER, WRONG], [], "3 regressions"),
    ],
)
def test_each_verdict(comment, after, words, verdict):
    status, text = comment(BEFORE, after, *words)
    assert (status, text.splitlines()[0]) == (0, f"## {verdict}")
    assert ("### Regressions" in text) == verdict.endswith("regressions")


def test_users_text_is_no_markup_and_pings_nobody(comment):
    name = " ".join([*TRICKY, "</details>", "@team", "#12"])
    _, text = comment(steady(1, 16, backend=name), steady(2, 16, backend=name), label=name)
    for markup in ("<script>", "[bold]", "a|b", "$x_1$", "@team", "#12"):
        assert markup not in text
    assert "alert(1)" in text and text.count("</details>") == text.count("<details>")


def test_a_large_comparison_still_fits_a_comment(comment):
    before = [fft(shape, 1) for shape in range(2, 1500)]
    _, text = comment(before, [fft(shape, 20 if shape % 2 else 1) for shape in range(2, 1500)])
    assert len(text) < 65_536 and text.count("more are left out.") == 2

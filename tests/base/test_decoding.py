import pytest

from clbench.base.decoding import text_of_bytes


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize(
    "text", ["", "×", "# coding: latin-1 µ\n8", "8\n" * 200_000 + "“é” – €"], ids=len
)
def test_text_is_read_as_editors_save_it(text, encoding):
    assert text_of_bytes(text.encode(encoding)) == text

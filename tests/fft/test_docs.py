import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.docs
@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    ["README.md", *(f"docs/{name}.md" for name in ("fft-library", "pipelines", "spectrograms"))],
)
def test_the_examples_run(page):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert examples
    for example in examples:
        exec(example, {})

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.docs
@pytest.mark.slow
@pytest.mark.parametrize("page", ["README.md", "docs/fft-library.md", "docs/pipelines.md"])
def test_the_examples_run(page):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert examples
    for example in examples:
        exec(example, {})

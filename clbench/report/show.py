"""`show`: results as text."""

from clbench.report.text.breakdown import kernel_lines, leg_lines
from clbench.report.text.caveats import same_model
from clbench.report.text.sections import section_lines
from clbench.report.text.terminal import joined, wrap
from clbench.results.frame.where import Where
from clbench.results.load import Source, results_of


def show(*sources: Source, where: Where = None, kernels: bool = False) -> None:
    """Print the table of `clbench show`. With `kernels`, also each kernel's share of the time."""
    cases = results_of(sources, where).cases
    lines = [*section_lines(cases), *(kernel_lines if kernels else leg_lines)(cases)]
    print(joined([*lines, *(line for text in same_model(cases) for line in ("", *wrap(text)))]))

"""`show`: results as text."""

from clbench.report.scaling import scaling_lines
from clbench.report.text.breakdown import kernel_lines, leg_lines
from clbench.report.text.caveats import same_model
from clbench.report.text.checks import check_lines
from clbench.report.text.sections import section_lines
from clbench.report.text.terminal import joined, wrap
from clbench.results.frame.checked import is_check
from clbench.results.frame.where import Where
from clbench.results.load import Source, results_of


def show(*sources: Source, where: Where = None, kernels: bool = False) -> None:
    """Print the table of `clbench show`. With `kernels`, also each kernel's share of the time."""
    cases = results_of(sources, where).cases
    timed = [row for row in cases if not is_check(row)]
    lines = [*check_lines([*filter(is_check, cases)]), *section_lines(timed)]
    lines += (kernel_lines if kernels else leg_lines)(timed)
    lines += scaling_lines(timed)
    print(joined([*lines, *(line for text in same_model(cases) for line in ("", *wrap(text)))]))

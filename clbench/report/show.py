"""`show`: results as text."""

from clbench.report.text.breakdown import kernel_lines, leg_lines
from clbench.report.text.sections import table_lines
from clbench.report.text.words import wrap
from clbench.results.frame.columns import rows
from clbench.results.frame.where import Where
from clbench.results.load import Source, load_some


def show(*sources: Source, where: Where = None, kernels: bool = False) -> None:
    """Print the table of `clbench show`. With `kernels`, also each kernel's share of the time."""
    cases = rows(load_some(sources, where))
    lines = table_lines(cases) + (kernel_lines(cases) if kernels else leg_lines(cases))
    if len({row.device for row in cases}) > 1:
        # It brings in SciPy, which the table at the end of a one-device run can do without.
        from clbench.report.same_model import same_model_sentences

        lines += [line for text in same_model_sentences(cases) for line in ("", *wrap(text))]
    print("\n".join(line.rstrip() for line in lines).rstrip())

"""The options of `rerun`."""

from pathlib import Path
from typing import Any

from clbench.api.options import values
from clbench.api.options.option import Option, Section
from clbench.api.options.shared import METHOD, RUN, MpiOptions

_SWEEP = Section(0, "the sweep", "All that is not given is as in FILE.")
_KERNEL = Section(
    1,
    "for a run of `clbench kernel`",
    "No file is loaded unless it is named here. These are as in `clbench kernel`.",
)


class RerunOptions(MpiOptions):
    command = "rerun"

    file: Path = _SWEEP.value(Path, None, "FILE", "a result file", nargs=1, positional=True)
    backend: tuple[str, ...] = _SWEEP.values(
        values.text, (), "NAME,...", "in place of the file's; a plug-in runs only if it is named"
    )
    files: tuple[Path, ...] = _KERNEL.repeated(
        Path, (), "FILE.cl", "the kernel's source", nargs="*", positional=True
    )
    check: tuple[str, ...] = _KERNEL.repeated(values.text, (), "CHECK", "if the run had one")
    arg: tuple[str, ...] = _KERNEL.repeated(values.text, (), "ARG", "all, if any names a file")
    global_size: str = _KERNEL.value(values.text, "", "ARITHMETIC,...", "", flags=("--global",))
    flops: str = _KERNEL.value(values.text, "", "ARITHMETIC", "")
    bytes: str = _KERNEL.value(values.text, "", "ARITHMETIC", "")
    output: Path | None = RUN.value(
        Path, None, "OUT", "default: a new file in results/", flags=("-o",)
    )
    resume: bool = RUN.switch("measure only what OUT lacks")
    overwrite: bool = RUN.switch("replace OUT", excludes=("resume",))
    rounds: int = 0
    timeout: float = 0

    @classmethod
    def declared(cls) -> dict[str, Option]:
        """With another method it would be another sweep."""
        return {name: one for name, one in super().declared().items() if one.section != METHOD}

    def own(self) -> dict[str, Any]:
        """What the user gave for the repeated command."""
        return {name: getattr(self, name) for name in self.given if name != "file"}

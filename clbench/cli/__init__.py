"""Private: the command line. One module a command, which only parses and prints."""

from clbench.cli._main import main

__all__ = ["main"]

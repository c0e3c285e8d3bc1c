"""The command line. One module a command, which only parses and prints."""

from clbench.cli.entry import main

__all__ = ["main"]

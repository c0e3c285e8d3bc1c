"""Readers of all that is no result file: our exports, and other tools' files."""

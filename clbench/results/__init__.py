"""The record, the result file, the DataFrame, and readers of other files."""

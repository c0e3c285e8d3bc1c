"""The record, the result file, DataFrames, statistics and comparison."""

"""The cases of `transfer --mpi` that move an array, or a face of it, from each rank to the next."""

from clbench.results.case import Case

OPERATION = "mpi"
ONE_ELEMENT = (1,)  # its time is the latency


def is_pair(case: Case | None) -> bool:
    return case is not None and (case.benchmark, case.operation) == ("transfer", OPERATION)

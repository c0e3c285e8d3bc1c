"""One FFT that is spread over the ranks of an MPI communicator, with any backend."""

"""CuPy's and PyTorch's arrays, and the CUDA devices that hold them."""

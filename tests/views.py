"""Random views, made alike of a NumPy array and of an array on a device."""

import numpy as np


def counting(shape, dtype="c8"):
    values = np.arange(np.prod(shape, dtype=int)).reshape(shape)
    data = values - 1j * (values + 0.5) if np.dtype(dtype).kind == "c" else values
    return np.asarray(data).astype(dtype)


def random_index(rng, shape):
    parts = []
    for length in shape:
        first, last = sorted(rng.integers(length, size=2).tolist())
        step = int(rng.integers(1, 4))
        choices = [
            *[slice(None)] * 3,
            slice(None, None, -1),
            slice(first, last + 1, step),
            slice(last, None, -step),
            slice(last + 1),
            first - length,
        ]
        parts.append(choices[rng.integers(len(choices))])
    gap = rng.integers(len(parts) + 1)
    parts[gap : gap + rng.integers(2)] = [...]  # with it, NumPy never gives a scalar
    if rng.random() < 0.3:
        parts.insert(rng.integers(len(parts) + 1), None)
    return tuple(parts)


def random_shape(rng, size):
    shape = []
    for _ in range(rng.integers(4)):
        shape.append(int(rng.choice([n for n in range(1, size + 1) if size % n == 0])))
        size //= shape[-1]
    shape.insert(rng.integers(len(shape) + 1), -1)
    return shape


def random_views(rng, data, array):
    """The two after one chain of indexing, transposes and reshapes."""
    for kind in rng.integers(3, size=rng.integers(1, 5)):
        if kind == 0:
            index = random_index(rng, data.shape)
            data, array = data[index], array[index]
        elif kind == 1:
            axes = rng.permutation(data.ndim) - data.ndim * rng.integers(2)
            data, array = data.transpose(axes), array.transpose(axes)
        else:
            shape = random_shape(rng, data.size)
            data, array = data.reshape(shape), array.reshape(*shape)
    return data, array

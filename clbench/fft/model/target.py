"""What the planner knows of a device, and the knobs that steer it. Both are plain data."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    family: str  # `gpu` or `cpu`
    compute_units: int
    max_work_group: int
    local_memory: int  # bytes
    vector_width: int  # in floats
    simd_width: int = 32  # work-items that run in step
    # The rest is what probes have found beyond the OpenCL standard.
    registers: int = 0  # 32-bit ones in a compute unit, if a build can cap their use
    shared_cache: int = 0  # bytes, if work-groups may wait for earlier ones and share data there
    ptx: bool = False  # inline PTX builds
    clang_builtins: bool = False  # prefetches and streaming stores build
    system_calls: bool = False  # a work-item that waits for another can give up its CPU core
    discards: bool = False  # a line can be dropped from the shared cache unwritten
    volatile_barriers: bool = False  # only memory keeps a work-item's values across a barrier
    short_loops: bool = False  # a work-item may make only some ten thousand turns of its loops
    dialect: str = "opencl"  # or `cuda`


@dataclass(frozen=True)
class Knobs:
    """Each family has rules for these, and `clbench tune` searches around them."""

    radix: int  # the largest one, apart from primes
    longest: int  # no pass is longer
    longest_column: int  # nor any that reads or writes its lines side by side
    run: int  # bytes of such lines that a tile should cover
    fused_block: int  # bytes; passes over independent blocks up to this size share a kernel
    largest_prime: int = 31  # a factor up to this may be one stage of a pass
    largest_butterfly: int = 31  # GPU: the stage of a larger prime is shared by several work-items
    largest_image: int = 0  # points; the last axes of a complex transform share a pass up to this
    rows_first_from: int = 0  # the least width of an image whose inverse starts with its rows
    gridded_from: int = 0  # if set, a lone odd signal this long is worth a grid's second launch
    signals_per_line: int = 1  # that are interpolated with one set of weights
    splits_even_reals: bool = False  # a long, even R2C goes by `real_split`, which saves a pass
    skew: int = 0  # a split's first pass is about 2^skew times as long as its last
    points: int = 0  # GPU: the most that a work-item holds
    group: int = 0  # GPU: the work-group size to aim for
    fused_group: int = 0  # GPU: the same for a kernel of several passes
    spare_registers: int = 0  # GPU: a work-item's, beyond its points, in percent of them
    split_exchange: bool = False  # GPU: real and imaginary parts take turns in local memory
    staged_below: int = 0  # GPU: shorter runs, in bytes, are gathered in local memory first
    lead: int = 0  # GPU: bytes by which a fused pass runs ahead of the next; 0 if data is little
    prefetch: bool = False
    streaming: bool = False  # data that is not needed again bypasses the cache
    strip: int = 0  # bytes of neighbouring columns that make a block, if all are too many

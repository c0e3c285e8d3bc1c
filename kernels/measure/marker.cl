// One side of a timing bracket. Markers and barriers have no usable timestamps on several drivers.
__kernel void mark(__global int *flag) { *flag = 1; }

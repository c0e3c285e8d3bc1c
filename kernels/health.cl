// The least that a usable device builds and runs.
__kernel void square(__global float *x) {
    size_t i = get_global_id(0);
    x[i] *= x[i];
}

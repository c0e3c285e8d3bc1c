// An example for `clbench kernel`: out = gain * x * conj(y), in any layout and precision.
#ifndef STEPS
#define STEPS 1  // elements for each work-item, a work-group apart
#endif

__kernel void cross_spectrum(CPLX_OUT(out), CPLX_IN(x), CPLX_IN(y), real gain, ulong n)
{
    size_t i = get_group_id(0) * get_local_size(0) * STEPS + get_local_id(0);
    for (int step = 0; step < STEPS; step++, i += get_local_size(0)) {
        if (i < n) {
            const cplx a = CPLX_LOAD(x, i), b = CPLX_LOAD(y, i);
            CPLX_STORE(out, i, gain * (cplx)(a.x * b.x + a.y * b.y, a.y * b.x - a.x * b.y));
        }
    }
}

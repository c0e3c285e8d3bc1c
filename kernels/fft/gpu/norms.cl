{# The norms of two sequences, of which a work-item sees n points. #}
#define PARTS(loop, visit) FOR(k, n) { visit(x, z[k].x); visit(y, z[k].y); }
INLINE cplx norms_of(const cplx *z, int n) { RETURN_NORMS(PARTS) }

// z[k] is point j + k stride of a line that has both half spectra at frequency 0, then the first up
// to `middle`, and then the second.
#define SPECTRA(loop, visit) FOR(k, n) {                                  \
        const uint at = j + k * stride;                                     \
        const cplx both = at == 0 ? WEIGHT_OF_ZERO * z[k] : z[k];         \
        if (at > middle) visit(y, both.x); else visit(x, both.x);         \
        if (at > middle || at == 0) visit(y, both.y); else visit(x, both.y); \
    }
INLINE cplx spectrum_norms(const cplx *z, int n, uint j, uint stride, uint middle) { RETURN_NORMS(SPECTRA) }

// Of the norms j + k stride before `end`. Reading them again spares the registers that hold points.
#define NORMS(loop, visit) loop(k, n) {                                   \
        const cplx both = j + k * stride < end ? z[j + k * stride] : 0;       \
        visit(x, both.x); visit(y, both.y);                               \
    }
INLINE cplx joined_norms(__local const cplx *z, int n, uint j, uint stride, uint end) { RETURN_NORMS(NORMS) }

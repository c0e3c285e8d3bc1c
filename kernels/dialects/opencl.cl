{# The few things that OpenCL C and CUDA spell differently, as OpenCL C has them. #}
#define INLINE static inline __attribute__((always_inline))
#define LOCAL_ARRAY(type, name, size) __local type name[size]
#define LOCAL_VARIABLE __local
#define cplx(x, y) ((cplx)((x), (y)))
#define OF_PARTS(type, x, y) ((type){x, y})

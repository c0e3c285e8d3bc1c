// Work-groups hand a chunk from one pass to the next through a counter. A group waits only for
// groups with lower numbers, so this needs a device that starts them in order.

{% if target.ptx %}
#define DEVICE_FENCE() asm volatile("fence.acq_rel.gpu;" ::: "memory")
{% else %}
#define DEVICE_FENCE() mem_fence(CLK_GLOBAL_MEM_FENCE)
{% endif %}

INLINE void announce(volatile __global uint *counter)
{
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        DEVICE_FENCE();
        atomic_inc(counter);
    }
}

INLINE void await(volatile __global uint *counter, uint writers)
{
    if (get_local_id(0) == 0 && counter) {
{% if target.ptx %}
        uint seen;
        do
            asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
        while (seen < writers);
{% else %}
        while (*counter < writers) {}
        DEVICE_FENCE();
{% endif %}
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
}

// Readers count on, and the last one leaves zero for the next execution.
INLINE void retire(volatile __global uint *counter, uint users)
{
{% if target.ptx %}
    if (get_local_id(0) == 0) // this increment wraps round, and nobody waits for its result
        asm volatile("red.global.inc.u32 [%0], %1;" :: "l"(counter), "r"(users - 1) : "memory");
{% else %}
    if (get_local_id(0) == 0 && atomic_inc(counter) == users - 1)
        *counter = 0;
{% endif %}
}
{% if target.discards %}

// Drops a line from the shared cache without writing it back.
INLINE void discard(__global real *line)
{
    asm volatile("discard.global.L2 [%0], 128;" :: "l"(line) : "memory");
}
{% endif %}

{# Needs: words, and the `Abilities` that it uses. #}
{% if uses.system_calls %}
{% include "system_calls.cl" %}

{% endif %}
// Each item sums words that other items wrote, so all of the local array must be there.
__kernel void probe(__global uint *sums)
{
    __local uint shared[{{ words }}];
    const uint item = get_local_id(0), items = get_local_size(0);
    for (uint i = item; i < {{ words }}; i += items)
        shared[i] = i + get_group_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    uint sum = 0;
    for (uint i = items - 1 - item; i < {{ words }}; i += items)
        sum += shared[i];
    __global uint *out = sums + get_global_id(0);
{% if uses.discards %}
    if (item % 32 == 0)
        asm volatile("discard.global.L2 [%0], 128;" :: "l"(out) : "memory");
    barrier(CLK_GLOBAL_MEM_FENCE);
{% endif %}
{% if uses.ptx %}
    asm volatile("st.global.cs.u32 [%0], %1;" :: "l"(out), "r"(sum - 1) : "memory");
    asm volatile("fence.acq_rel.gpu;" ::: "memory");
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(sum) : "l"(out) : "memory");
    *out = sum + 1;
{% elif uses.clang_builtins %}
    __builtin_prefetch((const void *)(size_t)out);
    __builtin_nontemporal_store(__builtin_shufflevector((uint2)(0), (uint2)(0, sum), 3, 0).x, out);
{% else %}
    *out = sum;
{% endif %}
{% if uses.system_calls %}
    __sync_fetch_and_add(out, 1);
    if (get_global_id(0) < 2)
        give_way(get_global_id(0));
    __sync_fetch_and_add(out, -1);
{% endif %}
}

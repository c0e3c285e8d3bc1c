// Work-groups hand a chunk from one pass to the next through a counter. A group waits only for
// groups with earlier tickets, which have started, whatever the order of their numbers.
//
// `progress` is the ticket, and then two sets of counters. Executions use them in turn, and each
// clears the other set for the next.
#define TICKET_WORDS {{ order.ticket_words }}

{% if target.ptx %}
#define DEVICE_FENCE() asm volatile("fence.acq_rel.gpu;" ::: "memory")
#define ACQUIRE(value, counter) asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(counter) : "memory")
#define ABORT() asm volatile("trap;")
{% else %}
#define DEVICE_FENCE() mem_fence(CLK_GLOBAL_MEM_FENCE)
#define ACQUIRE(value, counter) (value = atomic_add(counter, 0), DEVICE_FENCE())
#define ABORT() __builtin_trap()
{% endif %}
// These take seconds, where a real wait takes microseconds. A clock would run on during preemption.
#define MOST_POLLS (1 << 24)

// The group's place in the order of starting. `*progress` moves to this execution's counters.
INLINE uint take_ticket(volatile __global uint **progress, __local uint *ticket, uint groups, uint counters)
{
    if (get_local_id(0) == 0) {
        const uint drawn = *ticket = atomic_inc(*progress), own = drawn < groups ? drawn : drawn - groups;
        if (drawn == 2 * groups - 1)
            atomic_xchg(*progress, 0);
        if (own < counters)
            (*progress)[TICKET_WORDS + (drawn < groups ? counters : 0) + own] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const bool second = *ticket >= groups;
    *progress += TICKET_WORDS + (second ? counters : 0);
    return *ticket - (second ? groups : 0);
}

// A release: all that the group has read and written comes before the count.
INLINE void announce(volatile __global uint *counter)
{
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        DEVICE_FENCE();
        atomic_inc(counter);
    }
}

// The matching acquire. A count that never comes ends the kernel, which the driver reports.
INLINE void await(volatile __global uint *counter, uint tiles)
{
    if (get_local_id(0) == 0 && counter) {
        uint seen, polls = 0;
        do {
            if (++polls == MOST_POLLS)
                ABORT();
            ACQUIRE(seen, counter);
        } while (seen < tiles);
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
}
{% if target.discards %}

// Drops a line from the shared cache without writing it back.
INLINE void discard(__global real *line)
{
    asm volatile("discard.global.L2 [%0], 128;" :: "l"(line) : "memory");
}
{% endif %}

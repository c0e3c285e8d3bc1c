{% include "system_calls.cl" %}

// Several supersteps in one launch. A worker draws lots from its own part of a superstep, then from
// the others' parts, and then waits until all are done. So it waits only for work that has started.
//
// `progress` has the counters, far enough apart that the hardware fetches each by itself.
#define WORKERS ((count)get_global_size(0))
#define COUNTER(number) (progress + (number) * {{ kernel.counter_words }})
#define LEFT COUNTER(0)
#define DONE(superstep) COUNTER(1 + (superstep) * (WORKERS + 1))
#define DRAWN(superstep, owner) COUNTER(2 + (superstep) * (WORKERS + 1) + (owner))
// Unlike OpenCL's own, this orders all other accesses too.
#define ADD(counter, number) __sync_fetch_and_add(counter, number)
#define YIELDS 150 // before a wait turns to sleeping. They last about as long as the shortest sleep

// The next lot, of up to `share` units. `*owner` counts on from this worker, round all the parts.
INLINE bool draw(volatile __global uint *progress, int superstep, count units, count share, count *owner, count *begin, count *end)
{
    const count part = (units - 1) / WORKERS + 1;
    for (; *owner < (count)get_global_id(0) + WORKERS; ++*owner) {
        const count number = *owner % WORKERS, start = number * part, stop = least(start + part, units);
        volatile __global uint *drawn = DRAWN(superstep, number);
        if (start + (count)*drawn < stop && (*begin = start + ADD(drawn, share)) < stop) {
            *end = least(*begin + share, stop);
            return true;
        }
    }
    return false;
}

// On a busy machine, the worker that this one waits for may need this very core.
INLINE void await(volatile __global uint *done, count units)
{
    for (int turns = 0; *done != units; turns = least(turns + 1, YIELDS))
        give_way(turns == YIELDS);
    __sync_synchronize();
}

// The last worker to leave clears the counters for the next execution.
INLINE void leave(volatile __global uint *progress)
{
    if (ADD(LEFT, 1) == WORKERS - 1)
        for (count i = 0; i <= {{ kernel.supersteps | length }} * (WORKERS + 1); i++)
            *COUNTER(i) = 0;
}

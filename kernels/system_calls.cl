// PoCL runs a kernel as ordinary code in a thread of the process, so the kernel can call Linux.
#if !defined(__linux__) || !defined(__x86_64__)
#error "these are the system calls of Linux on x86-64"
#endif

// Another thread may have the core: `sched_yield`, or with `sleeps`, the shortest `nanosleep`.
static inline __attribute__((always_inline)) void give_way(bool sleeps)
{
    long call = sleeps ? 35 : 24, duration[2] = {0, 1};
    __asm__ volatile("syscall" : "+a"(call) : "D"(duration), "S"(0L) : "rcx", "r11", "memory");
}

// A tile's rows wait here as they will lie in memory, and the next tile's sweeps stream them out a
// few at a time. In one burst, the core would stand idle while memory takes them.
typedef struct { __local cplxv *from; __global real *to; count left; } Outbox;

INLINE void send(Outbox *outbox, int slots)
{
    if (outbox->left < slots)
        return;
    FOR(k, slots)
        store_pair(outbox->to + 2 * LANES * k, outbox->from[k].x, outbox->from[k].y, true);
    outbox->from += slots, outbox->to += 2 * LANES * slots, outbox->left -= slots;
}

INLINE void send_all(Outbox *outbox)
{
    while (outbox->left)
        send(outbox, 1);
}

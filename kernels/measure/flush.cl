// Reads a buffer of ones. The store never happens, but the compiler cannot know that.
__kernel void flush(__global uint16 *ones)
{
    const size_t i = get_global_id(0);
    if (any(ones[i] == (uint16)0))
        ones[i] = (uint16)1;
}

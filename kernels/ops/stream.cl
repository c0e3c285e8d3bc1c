{# Needs: stream. Goes before layout_lanes.cl. #}
{% if stream %}
// An ordinary store first reads the cache line that it is about to replace. A non-temporal one
// does not, which pays once the output cannot stay in cache. It needs an aligned address.
#ifdef __has_builtin
#if __has_builtin(__builtin_nontemporal_store)
#define STORE_LANES(pointer, value) __builtin_nontemporal_store(value, (__global realv *)(pointer))
#endif
#endif
{% endif %}

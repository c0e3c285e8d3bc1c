{# A user's step for each lane. The compiler makes vectors of it again where it can. #}
{% for step in steps %}
INLINE cplxv {{ step.name }}_steps(BUFFERS, cplxv z, long signal, long position)
{
    if (!with_steps)
        return z;
{% for lane in range(lanes) %}
    const cplx z{{ lane }} = {{ step.call("(cplx)(z.x.s%x, z.y.s%x)" % (lane, lane), "1, signal, position + %d" % lane) }};
{% endfor %}
    return POINT((realv)(z{{ range(lanes) | join(".x, z") }}.x), (realv)(z{{ range(lanes) | join(".y, z") }}.y));
}
{% endfor %}

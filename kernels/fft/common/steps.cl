{# Users' steps, from their `StepCode`. They come first, so that they meet none of the kernel's names. #}
{% for step in steps %}
INLINE {{ step.type }} {{ step.name }}_step({{ step.type }} z, const int with_steps, const long signal, const long position{% for type, name in step.parameters %}, {{ type }} {{ name }}{% endfor %})
{
    if (!with_steps)
        return z;
{% if step.indices %}
    const long index[] = {{ "{" ~ step.indices | join(", ") ~ "}" }};
{% endif %}
    { // a scope of its own, so that the code may declare an `index` too
#line 1 "{{ step.name }} step"
{{ step.code }}
#line 1 "after the {{ step.name }} step"
    }
    return z;
}
{% endfor %}

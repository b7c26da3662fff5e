/* One value from all the invocations of a workgroup, for each of them. */

/* One for each subgroup, which has at least four invocations. */
shared vec4 subgroup_values[IBL_GPU_GROUP / 4];

/* Put a barrier between one call and the next. */
vec4 group_sum(vec4 value)
{
    value = subgroupAdd(value);
    if (subgroupElect())
        subgroup_values[gl_SubgroupID] = value;
    barrier();
    vec4 sum = vec4(0);
    for (uint i = 0; i < gl_NumSubgroups; i++)
        sum += subgroup_values[i];
    return sum;
}

/* Likewise. */
float group_min(float value)
{
    value = subgroupMin(value);
    if (subgroupElect())
        subgroup_values[gl_SubgroupID].x = value;
    barrier();
    for (uint i = 0; i < gl_NumSubgroups; i++)
        value = min(value, subgroup_values[i].x);
    return value;
}

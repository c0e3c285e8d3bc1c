// The least work that still shows that it ran.
__kernel void mark(__global float *flag, float value) { *flag = value; }

# One workgroup barrier, for the gfx9 family, RDNA2 and RDNA3.
add:     v_add_f32 v0, v0, v1
barrier: s_barrier
mul:     v_mul_f32 v0, v0, v1
done:    s_endpgm

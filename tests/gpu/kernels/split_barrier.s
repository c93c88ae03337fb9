# RDNA4's barrier is a signal and a wait.
add:    v_add_f32 v0, v0, v1
signal: s_barrier_signal -1
hold:   s_barrier_wait -1
move:   s_mov_b32 s0, 0
mul:    v_mul_f32 v0, v0, v1
done:   s_endpgm

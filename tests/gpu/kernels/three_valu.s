# Straight-line arithmetic. Assembles for every chip.
add:  v_add_f32 v0, v0, v1
sub:  v_sub_f32 v0, v0, v1
mul:  v_mul_f32 v0, v0, v1
done: s_endpgm

# Two calls of one helper. Assembles for every chip.
first:  s_mov_b32 s0, 0
call1:  s_swappc_b64 s[30:31], s[4:5]
back1:  v_add_f32 v0, v0, v1
call2:  s_swappc_b64 s[30:31], s[4:5]
back2:  v_sub_f32 v0, v0, v1
done:   s_endpgm

function helper
mul:    v_mul_f32 v0, v0, v1
return: s_setpc_b64 s[30:31]

/* What each family of opcodes does. */
#ifndef GPU_CODE_HELP_OPCODES_H
#define GPU_CODE_HELP_OPCODES_H

/* The first row that matches decides. A list ends with a row without patterns.
 *
 * A purpose calls an instruction's sources A, B and C, and can hold these marks:
 *   {in}, {out}   the last and the first type in the mnemonic, as in "32-bit floats"
 *   {is}          a comparison's relation, as in "A < B"
 *   {bytes}       the size of an access
 *   {from}        the memory that it goes to, and how it is addressed
 *   {shape}       the three matrices of a matrix instruction
 * A row does not match a mnemonic that lacks what one of its marks needs. */
struct amdgpu_opcodes {
    const char *patterns; /* for fnmatch(), separated by '|'. Each list says what they leave out of a mnemonic */
    const char *purpose;
};

/* Without "s_". */
extern const struct amdgpu_opcodes amdgpu_scalar_opcodes[];
/* Without "v_", "v_dual_" or "v_pk_", and without an encoding such as "_e32". */
extern const struct amdgpu_opcodes amdgpu_vector_opcodes[];
/* Without "s_" or "v_": what both kinds of instruction can do. */
extern const struct amdgpu_opcodes amdgpu_arithmetic_opcodes[];
/* Without "ds_". */
extern const struct amdgpu_opcodes amdgpu_lds_opcodes[];
/* Without "global_", "buffer_", "flat_" or "scratch_". */
extern const struct amdgpu_opcodes amdgpu_memory_opcodes[];
/* Whole mnemonics. */
extern const struct amdgpu_opcodes amdgpu_other_opcodes[];

#endif

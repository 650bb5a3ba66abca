// Turns callers' formulas into the end of a program (kernels/field.cl).
#ifndef MJCL_SDF_FORMULAS_H_
#define MJCL_SDF_FORMULAS_H_

#include "sdf/state.h"

// Refuses the mistakes that compile: a formula with no result, or one that reads past its params.
mjcl_status mjcl_formula_check(const mjcl_sdf* sdf, mjcl_error* error);

// Whether the two entries have the same formula, or both have none.
bool mjcl_formula_is_same(const mjcl_filling_entry* a, const mjcl_filling_entry* b);

// Numbers the state's formulas, and makes its text from them. With `compiles`, only if that does.
mjcl_status mjcl_formulas_update(mjcl_sdf_state* state, mjcl_renderer* renderer, bool compiles,
                                 mjcl_error* error);

#endif  // MJCL_SDF_FORMULAS_H_

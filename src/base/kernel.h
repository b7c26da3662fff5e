/* Run-time choice between the builds of a kernel.
 *
 * A file named *_kernel.c is compiled once for each instruction set. Its header declares
 *     IBL_DECLARE_KERNEL(void, ibl_scale, (float *values, size_t count));
 * the file defines
 *     void IBL_KERNEL(ibl_scale)(float *values, size_t count) { ... }
 * and callers write
 *     IBL_DISPATCH(context, ibl_scale)(values, count);
 */
#ifndef IBL_BASE_KERNEL_H
#define IBL_BASE_KERNEL_H

#include "base/context.h"

#ifndef IBL_ISA
#define IBL_ISA baseline
#endif

#define IBL_JOIN_EXPANDED(name, isa) name##_##isa
#define IBL_JOIN(name, isa) IBL_JOIN_EXPANDED(name, isa)
#define IBL_KERNEL(name) IBL_JOIN(name, IBL_ISA)

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and a parameter list */
#ifdef IBL_X86_KERNELS
#define IBL_DECLARE_KERNEL(result, name, parameters)                                               \
    result name##_baseline parameters;                                                             \
    result name##_avx2 parameters;                                                                 \
    result name##_avx512 parameters
#define IBL_DISPATCH(context, name)                                                                \
    ((context)->options.simd == IBL_SIMD_AVX512 ? name##_avx512                                    \
     : (context)->options.simd == IBL_SIMD_AVX2 ? name##_avx2                                      \
                                                : name##_baseline)
#else
#define IBL_DECLARE_KERNEL(result, name, parameters) result name##_baseline parameters
#define IBL_DISPATCH(context, name) ((void)(context), name##_baseline)
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

#endif

#pragma once

#include <cstddef>  // Defines __GLIBC__ where it applies.

// Has GCC compile a function's plain loops for each vector width, and choose one at load time.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && \
    !defined(__SANITIZE_THREAD__)
#define IFC_WIDE_LOOPS __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define IFC_WIDE_LOOPS
#endif

// Traps a kernel that does what CUDA leaves undefined. The host would give a plausible result, and
// NVRTC another: it makes 1 << 33 zero, and x + 1 > x true. GCC's -fsanitize checks call these.
#include "stand_in.h"

// What the first argument of every handler starts with.
typedef struct {
  const char *file;
  unsigned line;
} Place;

#define HANDLER(check, what)                                                                       \
  void __ubsan_handle_##check(void *data) {                                                        \
    const Place *place = data;                                                                     \
    fprintf(stderr, "CUDA stand-in: %s:%u: %s\n", place->file, place->line, what);                 \
    stand_in_trap();                                                                               \
  }

HANDLER(add_overflow, "a signed sum overflows")
HANDLER(sub_overflow, "a signed difference overflows")
HANDLER(mul_overflow, "a signed product overflows")
HANDLER(negate_overflow, "a signed negation overflows")
HANDLER(divrem_overflow, "an integer is divided by zero, or the quotient overflows")
HANDLER(shift_out_of_bounds, "a shift is negative, or by the type's width or more")
HANDLER(float_cast_overflow, "a floating value does not fit the integer that it is cast to")
HANDLER(type_mismatch_v1, "an access is misaligned")

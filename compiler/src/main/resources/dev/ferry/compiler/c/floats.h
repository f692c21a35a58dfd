// Java's floating steps where C's may differ. JAVA_OPERATOR_TYPE(r, a, ...) is a statement that sets r.
// Each operand is a name or a constant. The exact forms work on bits, and so on any device.

// OpenCL may flush subnormal floats, and divide roughly, unless the backend says otherwise.
#if !JAVA_OPENCL || defined(FERRY_FP32_DENORMALS)
#define JAVA_SUBNORMALS 1
#if !JAVA_OPENCL || defined(FERRY_EXACT_FP32_DIVIDE_SQRT)
#define JAVA_DIVIDES_EXACTLY 1
#endif
#endif

// A finite float's magnitude is JAVA_DIGITS times two to the JAVA_POWER.
#define JAVA_INFINITY 0x7f800000u
#define JAVA_NAN 0x7fc00000u
#define JAVA_SIGN(a) (JAVA_FLOAT_BITS(a) & 0x80000000u)
#define JAVA_MAGNITUDE(a) (JAVA_FLOAT_BITS(a) & 0x7fffffffu)
#define JAVA_DIGITS(x) (x >> 23 == 0 ? x : (x & 0x7fffffu) | 0x800000u)
#define JAVA_POWER(x) (x >> 23 == 0 ? -149 : (int32_t) (x >> 23) - 150)

// Declares the digits and the power of a magnitude, with bit 23 of the digits set unless all are 0.
#define JAVA_NORMALISED(x) \
  uint64_t x##_digits = JAVA_DIGITS(x); \
  int32_t x##_shift = JAVA_ZEROS_INT(x##_digits) - 8, x##_power = JAVA_POWER(x) - x##_shift; \
  x##_digits <<= x##_shift

// Sets r to the float nearest to digits times two to the power, and to the even one in a tie.
#define JAVA_ROUND(r, sign, digits, power) { \
  int32_t zeros = JAVA_ZEROS_LONG(digits), field = power + 189 - zeros; \
  uint64_t full = digits << (zeros & 63); \
  uint32_t kept = (uint32_t) (full >> 33) | (full << 31 != 0); \
  int32_t lost = field >= 0 ? 0 : field < -31 ? 31 : -field; \
  kept = kept >> lost | ((kept & ((1u << lost) - 1)) != 0); \
  kept = (kept + 0x3f + (kept >> 7 & 1)) >> 7; \
  r = JAVA_FLOAT(sign | (field > 253 && kept != 0 ? JAVA_INFINITY \
      : field > 0 && kept != 0 ? ((uint32_t) field << 23) + kept : kept)); }

// Beside a float of 2^-100 or more, a subnormal one makes no difference, and none results.
#if JAVA_SUBNORMALS
#define JAVA_ADD_FLOAT(r, a, b) r = a + b
#define JAVA_SUBTRACT_FLOAT(r, a, b) r = a - b
#else
#define JAVA_ADD_FLOAT(r, a, b) { \
  uint32_t x = JAVA_MAGNITUDE(a), y = JAVA_MAGNITUDE(b); \
  if (x >= 27u << 23 || y >= 27u << 23) { \
    r = a + b; \
  } else { \
    uint64_t p = (uint64_t) JAVA_DIGITS(x) << (JAVA_POWER(x) + 149); \
    uint64_t q = (uint64_t) JAVA_DIGITS(y) << (JAVA_POWER(y) + 149); \
    uint64_t sum = JAVA_SIGN(a) == JAVA_SIGN(b) ? p + q : x > y ? p - q : q - p; \
    uint32_t sign = x == y ? JAVA_SIGN(a) & JAVA_SIGN(b) : x > y ? JAVA_SIGN(a) : JAVA_SIGN(b); \
    JAVA_ROUND(r, sign, sum, -149) } }
#define JAVA_SUBTRACT_FLOAT(r, a, b) { \
  float opposite = JAVA_FLOAT(JAVA_FLOAT_BITS(b) ^ 0x80000000u); \
  JAVA_ADD_FLOAT(r, a, opposite) }
#endif

// A finite product above the least normal float had no subnormal in it flushed.
#if JAVA_SUBNORMALS
#define JAVA_MULTIPLY_FLOAT(r, a, b) r = a * b
#else
#define JAVA_MULTIPLY_FLOAT(r, a, b) { \
  r = a * b; \
  if (JAVA_MAGNITUDE(r) - 0x800001u >= JAVA_INFINITY - 0x800001u) { \
    uint32_t x = JAVA_MAGNITUDE(a), y = JAVA_MAGNITUDE(b), sign = JAVA_SIGN(a) ^ JAVA_SIGN(b); \
    uint64_t product = (uint64_t) JAVA_DIGITS(x) * JAVA_DIGITS(y); \
    JAVA_ROUND(r, sign, product, JAVA_POWER(x) + JAVA_POWER(y)) \
    if (x >= JAVA_INFINITY || y >= JAVA_INFINITY) \
      r = JAVA_FLOAT(x - 1 >= JAVA_INFINITY || y - 1 >= JAVA_INFINITY ? JAVA_NAN : sign | JAVA_INFINITY); } }
#endif

#if JAVA_DIVIDES_EXACTLY
#define JAVA_DIVIDE_FLOAT(r, a, b) r = a / b
#else
#define JAVA_DIVIDE_FLOAT(r, a, b) { \
  uint32_t x = JAVA_MAGNITUDE(a), y = JAVA_MAGNITUDE(b), sign = JAVA_SIGN(a) ^ JAVA_SIGN(b); \
  if (x >= JAVA_INFINITY || y >= JAVA_INFINITY || y == 0) { \
    r = JAVA_FLOAT(x > JAVA_INFINITY || y > JAVA_INFINITY || x == y ? JAVA_NAN \
        : y == JAVA_INFINITY ? sign : sign | JAVA_INFINITY); \
  } else { \
    JAVA_NORMALISED(x); \
    JAVA_NORMALISED(y); \
    uint64_t quotient = (x_digits << 32) / y_digits; \
    quotient |= quotient * y_digits != x_digits << 32; \
    JAVA_ROUND(r, sign, quotient, x_power - y_power - 32) } }
#endif

// One step of Newton's method takes the device's rough root to the whole root, or to one above it.
#if JAVA_DIVIDES_EXACTLY
#define JAVA_SQRT_FLOAT(r, a) r = JAVA_MATH_FLOAT(sqrt)(a)
#else
#define JAVA_SQRT_FLOAT(r, a) { \
  uint32_t x = JAVA_FLOAT_BITS(a); \
  if (x - 1 >= JAVA_INFINITY - 1) { \
    r = JAVA_FLOAT(x > 0x80000000u ? JAVA_NAN : x); \
  } else { \
    JAVA_NORMALISED(x); \
    int32_t scale = 28 + (x_power & 1); \
    uint64_t square = x_digits << scale, root = (uint32_t) sqrt((float) square); \
    root = (root + square / root) >> 1; \
    root -= root * root > square; \
    root = root << 1 | (root * root != square); \
    JAVA_ROUND(r, 0, root, (x_power - scale) / 2 - 1) } }
#endif

// The bits that aligning the terms drops are far below the result's, and leave one to stand for them.
#if JAVA_SUBNORMALS
#define JAVA_FMA_FLOAT(r, a, b, c) r = JAVA_MATH_FLOAT(fma)(a, b, c)
#else
#define JAVA_ALIGNED(digits, by) \
  (by > 63 ? digits != 0 : digits >> (by & 63) | (digits >> (by & 63) << (by & 63) != digits))
#define JAVA_FMA_FLOAT(r, a, b, c) { \
  uint32_t x = JAVA_MAGNITUDE(a), y = JAVA_MAGNITUDE(b), z = JAVA_MAGNITUDE(c); \
  uint32_t sign = JAVA_SIGN(a) ^ JAVA_SIGN(b); \
  if (x >= JAVA_INFINITY || y >= JAVA_INFINITY) { \
    r = JAVA_FLOAT(x - 1 >= JAVA_INFINITY || y - 1 >= JAVA_INFINITY || z > JAVA_INFINITY \
        || (z == JAVA_INFINITY && sign != JAVA_SIGN(c)) ? JAVA_NAN : sign | JAVA_INFINITY); \
  } else if (x == 0 || y == 0 || z >= JAVA_INFINITY) { \
    r = JAVA_FLOAT(z == 0 ? sign & JAVA_SIGN(c) : JAVA_FLOAT_BITS(c)); \
  } else { \
    JAVA_NORMALISED(x); \
    JAVA_NORMALISED(y); \
    JAVA_NORMALISED(z); \
    uint64_t p = x_digits * y_digits << 13, q = z_digits << 37; \
    int32_t p_power = x_power + y_power - 13, q_power = z == 0 ? p_power : z_power - 37; \
    int32_t top = p_power > q_power ? p_power : q_power, p_by = top - p_power, q_by = top - q_power; \
    p = JAVA_ALIGNED(p, p_by); \
    q = JAVA_ALIGNED(q, q_by); \
    uint64_t sum = sign == JAVA_SIGN(c) ? p + q : p > q ? p - q : q - p; \
    sign = sum == 0 ? 0 : p > q ? sign : JAVA_SIGN(c); \
    JAVA_ROUND(r, sign, sum, top) } }
#endif

// Long division of magnitudes whose fraction has so many bits. Some drivers' fmod is not exact.
#define JAVA_REMAINDER(bits, a, b, fraction, infinity, sign) \
  uint64_t x = a & ~(sign), y = b & ~(sign), one = (uint64_t) 1 << fraction, bits = a; \
  if (x >= infinity || y > infinity || y == 0) { \
    bits = infinity | one >> 1; \
  } else if (x >= y) { \
    int32_t x_field = x < one ? 0 : (int32_t) (x >> fraction) - 1; \
    int32_t y_field = y < one ? 0 : (int32_t) (y >> fraction) - 1; \
    int32_t left = x_field - y_field, by = 0; \
    x -= (uint64_t) x_field << fraction; \
    y -= (uint64_t) y_field << fraction; \
    do { \
      by = left < 63 - fraction ? left : 63 - fraction; \
      x = (x << by) % y; \
      left -= by; \
    } while (left > 0); \
    by = JAVA_ZEROS_LONG(x) - (63 - fraction); \
    by = by < y_field ? by : y_field; \
    bits = (bits & (sign)) | (x == 0 ? 0 : ((uint64_t) (y_field - by) << fraction) + (x << by)); }

#define JAVA_REMAINDER_FLOAT(r, a, b) { \
  JAVA_REMAINDER(rest, JAVA_FLOAT_BITS(a), JAVA_FLOAT_BITS(b), 23, JAVA_INFINITY, 0x80000000u) \
  r = JAVA_FLOAT(rest); }

#define JAVA_REMAINDER_DOUBLE(r, a, b) { \
  JAVA_REMAINDER(rest, JAVA_DOUBLE_BITS(a), JAVA_DOUBLE_BITS(b), 52, (uint64_t) 0x7ff << 52, (uint64_t) 1 << 63) \
  r = JAVA_DOUBLE(rest); }

// JAVA_RANK orders floats as integers, with the two zeros equal.
#if JAVA_SUBNORMALS
#define JAVA_COMPARE(a, relation, b) (a relation b)
#else
#define JAVA_RANK(a) (JAVA_SIGN(a) ? 0x80000000u - JAVA_MAGNITUDE(a) : 0x80000000u + JAVA_MAGNITUDE(a))
#define JAVA_COMPARE(a, relation, b) ((JAVA_MAGNITUDE(a) <= JAVA_INFINITY) \
    & (JAVA_MAGNITUDE(b) <= JAVA_INFINITY) & (JAVA_RANK(a) relation JAVA_RANK(b)))
#endif
#define JAVA_EQUAL_FLOAT(r, a, b) r = JAVA_COMPARE(a, ==, b)
#define JAVA_LESS_FLOAT(r, a, b) r = JAVA_COMPARE(a, <, b)
#define JAVA_LESS_OR_EQUAL_FLOAT(r, a, b) r = JAVA_COMPARE(a, <=, b)

// A NaN wins, and -0 is less than 0.
#define JAVA_MIN_FLOAT(r, a, b) r = JAVA_COMPARE(a, <, b) ? a : JAVA_COMPARE(b, <, a) ? b \
    : JAVA_FLOAT(JAVA_FLOAT_BITS(a) | JAVA_FLOAT_BITS(b))
#define JAVA_MAX_FLOAT(r, a, b) r = JAVA_COMPARE(b, <, a) ? a : JAVA_COMPARE(a, <, b) ? b \
    : JAVA_FLOAT(JAVA_MAGNITUDE(a) | JAVA_MAGNITUDE(b) | (JAVA_SIGN(a) & JAVA_SIGN(b)))

#define JAVA_MIN_DOUBLE(r, a, b) r = a < b ? a : b < a ? b \
    : JAVA_DOUBLE(JAVA_DOUBLE_BITS(a) | JAVA_DOUBLE_BITS(b))
#define JAVA_MAX_DOUBLE(r, a, b) r = b < a ? a : a < b ? b \
    : -JAVA_DOUBLE(JAVA_DOUBLE_BITS(-a) | JAVA_DOUBLE_BITS(-b))

#if JAVA_SUBNORMALS
#define JAVA_NEGATE_FLOAT(r, a) r = -a
#define JAVA_ABS_FLOAT(r, a) r = JAVA_MATH_FLOAT(fabs)(a)
#else
#define JAVA_NEGATE_FLOAT(r, a) r = JAVA_FLOAT(JAVA_FLOAT_BITS(a) ^ 0x80000000u)
#define JAVA_ABS_FLOAT(r, a) r = JAVA_FLOAT(JAVA_MAGNITUDE(a))
#endif

// A small normal float rounds to the same whole number as a subnormal one.
#if JAVA_SUBNORMALS
#define JAVA_UNFLUSHED(a) a
#else
#define JAVA_UNFLUSHED(a) \
  (JAVA_MAGNITUDE(a) - 1 < 0x7fffffu ? JAVA_FLOAT(JAVA_SIGN(a) | 0x800000u) : a)
#endif
#define JAVA_FLOOR_FLOAT(r, a) r = JAVA_MATH_FLOAT(floor)(JAVA_UNFLUSHED(a))
#define JAVA_CEIL_FLOAT(r, a) r = JAVA_MATH_FLOAT(ceil)(JAVA_UNFLUSHED(a))

// The casts to integers saturate, and take NaN to 0.
#define JAVA_SATURATED(type, a, limit, most) \
  (a >= limit ? most : a > -limit ? (type) a : a < 0 ? -most - 1 : 0)
#define JAVA_CAST_FLOAT_INT(r, a) r = JAVA_SATURATED(int32_t, a, 2147483648.0f, 0x7fffffff)
#define JAVA_CAST_DOUBLE_INT(r, a) r = JAVA_SATURATED(int32_t, a, 2147483648.0, 0x7fffffff)
#define JAVA_CAST_FLOAT_LONG(r, a) r = JAVA_SATURATED(int64_t, a, 9223372036854775808.0f, 0x7fffffffffffffff)
#define JAVA_CAST_DOUBLE_LONG(r, a) r = JAVA_SATURATED(int64_t, a, 9223372036854775808.0, 0x7fffffffffffffff)

#if JAVA_SUBNORMALS
#define JAVA_CAST_FLOAT_DOUBLE(r, a) r = (double) a
#define JAVA_CAST_DOUBLE_FLOAT(r, a) r = (float) a
#else
#define JAVA_CAST_FLOAT_DOUBLE(r, a) r = JAVA_MAGNITUDE(a) >> 23 != 0 ? (double) a \
    : (double) JAVA_MAGNITUDE(a) * (JAVA_SIGN(a) ? -0x1p-149 : 0x1p-149)
#define JAVA_CAST_DOUBLE_FLOAT(r, a) r = !(fabs(a) < 0x1p-126) ? (float) a \
    : JAVA_FLOAT((uint32_t) (JAVA_DOUBLE_BITS(a) >> 63) << 31 | (uint32_t) rint(fabs(a) * 0x1p149))
#endif

// For a driver that converts by way of double: one bit stands for those that a double would lose.
#define JAVA_ROUND_ONCE(a) \
  ((uint64_t) ((a >> 53) + 1) <= 1 ? a : (a | ((a & 0x7ff) + 0x7ff)) & ~(int64_t) 0x7ff)

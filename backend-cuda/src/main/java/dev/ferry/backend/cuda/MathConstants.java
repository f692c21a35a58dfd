package dev.ferry.backend.cuda;

import static java.util.stream.Collectors.joining;

import java.util.stream.Stream;

/** Constants that OpenCL C and nvcc both have, and that NVRTC lacks since it has no headers. */
final class MathConstants {
  static final String DEFINITIONS =
      Stream.of(
              define("INFINITY", "__int_as_float(0x7f800000)"),
              define("NAN", "__int_as_float(0x7fffffff)"),
              define("M_PI", Math.PI),
              define("M_PI_2", Math.PI / 2),
              define("M_PI_4", Math.PI / 4),
              define("M_E", Math.E),
              define("M_LN2", StrictMath.log(2)),
              define("M_LN10", StrictMath.log(10)),
              define("M_SQRT2", Math.sqrt(2)),
              define("FLT_MAX", Float.MAX_VALUE + "f"),
              define("FLT_MIN", Float.MIN_NORMAL + "f"),
              define("FLT_EPSILON", Math.ulp(1f) + "f"),
              define("DBL_MAX", Double.MAX_VALUE),
              define("DBL_MIN", Double.MIN_NORMAL),
              define("DBL_EPSILON", Math.ulp(1.0)),
              define("INT_MAX", Integer.MAX_VALUE),
              define("INT_MIN", "-0x7fffffff - 1"),
              define("UINT_MAX", "0xffffffffu"),
              define("LONG_MAX", "(int64_t) 0x7fffffffffffffff"),
              define("LONG_MIN", "(int64_t) -0x7fffffffffffffff - 1"),
              define("ULONG_MAX", "(uint64_t) -1"))
          .collect(joining());

  private MathConstants() {}

  /** It replaces any other definition, so that every compiler gives the same value. */
  private static String define(String name, Object value) {
    return "#undef %1$s\n#define %1$s (%2$s)\n".formatted(name, value);
  }
}

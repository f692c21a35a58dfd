package dev.ferry.spi;

import java.util.LinkedHashMap;
import java.util.Map;

/** The macros of math.h, float.h, limits.h and stdint.h. NVRTC has none, and OpenCL has some. */
final class CConstants {
  private static final Map<String, String> VALUES = new LinkedHashMap<>();

  /** What OpenCL has, in forms of its own. */
  private static final Map<String, String> CUDA_VALUES = new LinkedHashMap<>();

  static {
    real("M_E", Math.E);
    real("M_LOG2E", 1.4426950408889634);
    real("M_LOG10E", 0.4342944819032518);
    real("M_LN2", 0.6931471805599453);
    real("M_LN10", 2.302585092994046);
    real("M_PI", Math.PI);
    real("M_PI_2", Math.PI / 2);
    real("M_PI_4", Math.PI / 4);
    real("M_1_PI", 0.3183098861837907);
    real("M_2_PI", 0.6366197723675814);
    real("M_2_SQRTPI", 1.1283791670955126);
    real("M_SQRT2", Math.sqrt(2));
    real("M_SQRT1_2", Math.sqrt(0.5));
    VALUES.put("FLT_MAX", Float.MAX_VALUE + "f");
    VALUES.put("MAXFLOAT", Float.MAX_VALUE + "f");
    VALUES.put("FLT_MIN", Float.MIN_NORMAL + "f");
    VALUES.put("FLT_EPSILON", Math.ulp(1f) + "f");
    VALUES.put("DBL_MAX", Double.toString(Double.MAX_VALUE));
    VALUES.put("DBL_MIN", Double.toString(Double.MIN_NORMAL));
    VALUES.put("DBL_EPSILON", Double.toString(Math.ulp(1.0)));
    VALUES.put("CHAR_BIT", "8");
    // With no suffix, a number takes the first type that holds it, and that is the right one.
    limits("0x7f", "0xff", "CHAR", "INT8");
    limits("0x7fff", "0xffff", "SHRT", "INT16");
    limits("0x7fffffff", "0xffffffff", "INT", "INT32");
    limits("0x7fffffffffffffff", "0xffffffffffffffff", "LONG", "LLONG", "INT64");
    VALUES.put("SCHAR_MAX", "0x7f");
    VALUES.put("SCHAR_MIN", "-0x80");
    CUDA_VALUES.put("INFINITY", "__int_as_float(0x7f800000)");
    CUDA_VALUES.put("HUGE_VALF", "__int_as_float(0x7f800000)");
    CUDA_VALUES.put("HUGE_VAL", "(double) __int_as_float(0x7f800000)");
    CUDA_VALUES.put("NAN", "__int_as_float(0x7fffffff)");
  }

  private CConstants() {}

  private static void real(String name, double value) {
    VALUES.put(name, Double.toString(value));
    VALUES.put(name + "_F", (float) value + "f");
  }

  private static void limits(String signedMax, String unsignedMax, String... types) {
    for (String type : types) {
      VALUES.put(type + "_MAX", signedMax);
      VALUES.put(type + "_MIN", "-" + signedMax + " - 1");
      VALUES.put("U" + type + "_MAX", unsignedMax);
    }
  }

  /** Defines those that {@code body} may use, and does not declare for itself. */
  static String definitions(CBody body, CLanguage language) {
    StringBuilder text = new StringBuilder();
    VALUES.forEach((name, value) -> define(text, body, name, " (" + value + ")"));
    if (language == CLanguage.CUDA) {
      CUDA_VALUES.forEach((name, value) -> define(text, body, name, " (" + value + ")"));
    }
    String wide = language == CLanguage.CUDA ? "LL" : "L";
    define(text, body, "INT32_C", "(n) n");
    define(text, body, "UINT32_C", "(n) n##U");
    define(text, body, "INT64_C", "(n) n##" + wide);
    define(text, body, "UINT64_C", "(n) n##U" + wide);
    return text.toString();
  }

  /** It replaces any other definition, so that every compiler gives the same value. */
  private static void define(StringBuilder text, CBody body, String name, String definition) {
    if ((body.mentions(name) || body.mentions("##")) && !body.declaresValue(name)) {
      text.append("#undef %1$s\n#define %1$s%2$s\n".formatted(name, definition));
    }
  }
}

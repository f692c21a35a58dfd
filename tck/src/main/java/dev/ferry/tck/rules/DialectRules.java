package dev.ferry.tck.rules;

import static dev.ferry.Capability.FLOAT64_KERNELS;
import static dev.ferry.Capability.KERNELS;
import static java.util.stream.Collectors.joining;

import dev.ferry.tck.rig.Rig;
import java.util.List;
import java.util.stream.Stream;

/** Each thing that docs/c-kernels.md calls portable. */
final class DialectRules {
  private record Constant(String name, double value) {}

  private static final List<Constant> CONSTANTS =
      List.of(
          new Constant("M_E", 0x1.5bf0a8b145769p1),
          new Constant("M_LOG2E", 0x1.71547652b82fep0),
          new Constant("M_LOG10E", 0x1.bcb7b1526e50ep-2),
          new Constant("M_LN2", 0x1.62e42fefa39efp-1),
          new Constant("M_LN10", 0x1.26bb1bbb55516p1),
          new Constant("M_PI", 0x1.921fb54442d18p1),
          new Constant("M_PI_2", 0x1.921fb54442d18p0),
          new Constant("M_PI_4", 0x1.921fb54442d18p-1),
          new Constant("M_1_PI", 0x1.45f306dc9c883p-2),
          new Constant("M_2_PI", 0x1.45f306dc9c883p-1),
          new Constant("M_2_SQRTPI", 0x1.20dd750429b6dp0),
          new Constant("M_SQRT2", 0x1.6a09e667f3bcdp0),
          new Constant("M_SQRT1_2", 0x1.6a09e667f3bcdp-1));

  /** A function of C's, and what it gives for arguments that are written for {@code x = 0.5}. */
  private record Call(String name, String arguments, double result) {}

  private static final List<Call> CALLS =
      List.of(
          new Call("acos", "x", Math.acos(0.5)),
          new Call("acosh", "x + 1", Math.log(1.5 + Math.sqrt(1.25))),
          new Call("asin", "x", Math.asin(0.5)),
          new Call("asinh", "x", Math.log(0.5 + Math.sqrt(1.25))),
          new Call("atan", "x", Math.atan(0.5)),
          new Call("atan2", "x, n", Math.atan2(0.5, -3)),
          new Call("atanh", "x", Math.log(3) / 2),
          new Call("cbrt", "x", Math.cbrt(0.5)),
          new Call("ceil", "x", 1),
          new Call("copysign", "x, n", -0.5),
          new Call("cos", "x", Math.cos(0.5)),
          new Call("cosh", "x", Math.cosh(0.5)),
          new Call("erf", "x", 0.5204998778130465),
          new Call("erfc", "x", 0.4795001221869535),
          new Call("exp", "x", Math.exp(0.5)),
          new Call("exp2", "x", Math.sqrt(2)),
          new Call("exp10", "x", Math.sqrt(10)),
          new Call("expm1", "x", Math.expm1(0.5)),
          new Call("fabs", "-x", 0.5),
          new Call("fdim", "x, n", 3.5),
          new Call("floor", "-x", -1),
          new Call("fma", "x, x, x", 0.75),
          new Call("fmax", "x, n", 0.5),
          new Call("fmin", "x, n", -3),
          new Call("fmod", "x + 5, n", 2.5),
          new Call("hypot", "x, n", Math.hypot(0.5, 3)),
          new Call("ldexp", "x, n", 0.0625),
          new Call("lgamma", "x", Math.log(Math.PI) / 2),
          new Call("llrint", "x + 2", 2),
          new Call("llround", "x + 2", 3),
          new Call("log", "x", Math.log(0.5)),
          new Call("log2", "x", -1),
          new Call("log10", "x", Math.log10(0.5)),
          new Call("log1p", "x", Math.log1p(0.5)),
          new Call("lrint", "x + 2", 2),
          new Call("lround", "x + 2", 3),
          new Call("nearbyint", "x + 2", 2),
          new Call("nextafter", "x, n", 0.5),
          new Call("pow", "x, n", 8),
          new Call("remainder", "x + 5, n", -0.5),
          new Call("rint", "x + 2", 2),
          new Call("round", "x + 2", 3),
          new Call("rsqrt", "x", Math.sqrt(2)),
          new Call("sin", "x", Math.sin(0.5)),
          new Call("sinh", "x", Math.sinh(0.5)),
          new Call("sqrt", "x", Math.sqrt(0.5)),
          new Call("tan", "x", Math.tan(0.5)),
          new Call("tanh", "x", Math.tanh(0.5)),
          new Call("tgamma", "x", Math.sqrt(Math.PI)),
          new Call("trunc", "x + n", -2));

  @Rule(value = "KERNEL-3", needs = KERNELS)
  void integersWrapDivideShiftAndConvertAsInC(Rig rig) {
    CFacts.assertInPlainC(
        rig,
        """
        (uint32_t) n + 5 == 2 && (uint32_t) n * (uint32_t) n == 9
        (uint64_t) w * (uint64_t) w == 0 && (uint64_t) n + 5 == 2
        7 / n == -2 && n / 2 == -1 && n % 2 == -1 && 7 % n == 1
        w / n == 366503875925 && w % n == -1
        n >> 1 == -2 && w >> 41 == -1 && (uint32_t) n >> 31 == 1 && (uint64_t) w >> 63 == 1
        (uint32_t) n << 31 == 0x80000000 && (uint64_t) n << 63 >> 32 == 0x80000000
        (n & 6) == 4 && (n | 2) == -1 && (n ^ 1) == -4 && ~n == 2
        (int8_t) (n + 203) == -56 && (uint8_t) n == 253 && (int16_t) (n + 32771) == -32768
        (uint16_t) n == 65535 - 2 && (int32_t) (w + 7) == 7 && (int64_t) (uint32_t) n > 0
        (int32_t) (n - h) == -3 && (int64_t) (w * h) == w / 2 && (uint32_t) (3 + h) == 3
        (float) (16777214 - n) == 16777216.0f && (float) (16777216 - n) == 16777220.0f
        h + 16777216.0f == 16777216.0f && h * n - h == -2.0f
        """);
  }

  @Rule(value = "KERNEL-3", needs = KERNELS)
  void typesLimitsAndIntegerFunctionsAreTheDialects(Rig rig) {
    CFacts.assertInDialect(
        rig,
        """
        \uFEFF#define WIDE(digits) digits##ULL\r
        unsigned long long big\u00A0=\u200B n; // not long long, and no " here\r
        long /* long */ int long signedBig = w;
        int count = 0, lost = 0;
        // The next line is part of this comment. \\\s
        lost = 1;
        __global int32_t *last = y + 1;
        float2 z = make_float2(h, 2);
        int vLL = 4, vL = 5, shadowed;
        #define CORNER(v) v##LL
        { int min = 6, abs = 7; shadowed = min + abs; }
        """,
        """
        abs(n) - 5 < 0 && abs(n) == 3 && abs(w) - 2 * abs(w) < 0 && abs(w) == -w
        abs(n - 0x7ffffffd) == INT_MIN && abs(w * 0x800000) == LONG_MIN
        abs((int8_t) (n - 125)) == 128 && abs((uint32_t) n) == 0xfffffffd && abs(-h) == h
        labs(w) + 2 * w < 0 && llabs(w) == -w && llabs(n) - 5 < 0
        max(i - 1, 0) == 0 && min(i - 1, 0) == -1 && min(w, n) == w && max(n, w) == n
        max(n, 0L) == 0 && min(n, 0L) == n && min(w, 1LL) == w
        max(sizeof n, 1) == 4 && max((uint32_t) n, w) == 0xfffffffd
        min((uint8_t) n, (int8_t) n) == -3 && max(n, 1u) == 0xfffffffd
        max(h, 0) == h && min(h, n) == -3 && max(w, h) == h && sizeof max(w, h) == 4
        min(h, NAN) == h && min(NAN, h) == h && max(h, NAN) == h && max(NAN, h) == h
        max(count++, n) == 0 && abs(count++) == 1 && clamp(count++, 0, 9) == 2 && count == 3
        clamp(n, 0, 9) == 0 && clamp(i + 10, 0, 9) == 9 && clamp(h, 0, 1) == h
        sqrt(1 - n) == 2 && fabs(n) == 3 && floor(i) == 0 && fabs(pow(2, i - n) - 8) < 0.001f
        pow(h, n + 3) == 1 && pow(-h, 4 - n) == -0x1p-7f && fabs(pow(4 * h, 8) - 256) < 0.01f
        fmax(h, 0.0) == h && fmin(w, 0) == w && fabsf(n) == 3 && sizeof sqrtf(n) == 4
        sizeof big == 8 && sizeof signedBig == 8 && big + 3 == 0 && sizeof(long long) == 8
        sizeof 1LL == 8 && sizeof 1ull == 8 && sizeof 1LLU == 8 && sizeof WIDE(1) == 8
        -n * 0x9E3779B97F4A7C15ULL >> 60 == 13 && (n + 5) * 14695981039346656037 >> 60 == 9
        sizeof INT64_C(1) == 8 && UINT64_C(0) + n > 0 && UINT32_C(0) + n > 0 && INT32_C(0) + n < 0
        sizeof "long long 1LL" == 14 && 'L' == 76 && CORNER(v) == 4 && lost == 0
        (char) n < 0 && sizeof(short) == 2 && sizeof(int) == 4 && sizeof i == 8
        (uchar) n == 253 && (ushort) n == 65533 && (uint) n == 0xfffffffd && (ulong) w >> 63 == 1
        (size_t) n / 2 > 9 && (ptrdiff_t) n / 2 == -1 && (intptr_t) n / 3 == -1 && (uintptr_t) n > 9
        (bool) n == true && !false && last - y == 1 && z.x == h && z.y == 2
        shadowed == 13
        CHAR_BIT == 8 && SCHAR_MIN == -128 && SCHAR_MAX == 127
        sizeof INT_MIN == 4 && sizeof INT64_MIN == 8 && UINT_MAX + 1 == 0 && ULLONG_MAX + 1 == 0
        FLT_MAX == 0x1.fffffep127f && FLT_MIN == 0x1p-126f && FLT_EPSILON == 0x1p-23f
        MAXFLOAT == FLT_MAX && isinf(INFINITY * h) && isinf(HUGE_VALF) && isnan(NAN * h)
        isfinite(h) && !isnan(h) && signbit(-h) && !signbit(h)
        """
            + limits(8, "CHAR", "INT8")
            + limits(16, "SHRT", "INT16")
            + limits(32, "INT", "INT32")
            + limits(64, "LONG", "LLONG", "INT64")
            + CONSTANTS.stream()
                .map(c -> "%s_F == %sf\n".formatted(c.name, Float.toHexString((float) c.value)))
                .collect(joining()));
  }

  @Rule(
      value = "KERNEL-3",
      needs = {KERNELS, FLOAT64_KERNELS})
  void doublesAreTheDialects(Rig rig) {
    CFacts.assertInDialect(
        rig,
        "double d = h + 0x1p-40; long double e = d; double2 z = make_double2(d, 2);",
        """
        abs(-d) == d && max(h, d) == d && min(d, 1) == d && max(w, d) == d && clamp(d, 0, 1) == d
        fmax(h, d) == d && sizeof pow(h, 2.0) == 8 && sizeof pow(h, 2) == 4 && sizeof sqrt(n) == 8
        sizeof e == 8 && sizeof 1.0L == 8 && sizeof 0x1p0l == 8 && z.x == d && z.y == 2
        DBL_MAX == 0x1.fffffffffffffp1023 && DBL_MIN == 0x1p-1022 && DBL_EPSILON == 0x1p-52
        isinf(HUGE_VAL * d) && (float) d == h && (int64_t) (d * w) == w / 2 - 1
        """
            + CONSTANTS.stream()
                .map(c -> "%s == %s\n".formatted(c.name, Double.toHexString(c.value)))
                .collect(joining()));
  }

  @Rule(value = "KERNEL-3", needs = KERNELS, thorough = true)
  void everyMathsFunctionTakesFloatsUnderBothNames(Rig rig) {
    CFacts.assertInDialect(
        rig,
        "float x = h;",
        CALLS.stream()
            .flatMap(
                call ->
                    Stream.of("", "f")
                        .map(suffix -> near(call, suffix, (float) call.result + "f", "1e-4f")))
            .collect(joining()));
  }

  @Rule(
      value = "KERNEL-3",
      needs = {KERNELS, FLOAT64_KERNELS},
      thorough = true)
  void everyMathsFunctionTakesDoubles(Rig rig) {
    CFacts.assertInDialect(
        rig,
        "double x = h;",
        CALLS.stream()
            .map(call -> near(call, "", Double.toString(call.result), "1e-12"))
            .collect(joining()));
  }

  private static String limits(int bits, String... types) {
    long most = Long.MAX_VALUE >> (Long.SIZE - bits);
    return Stream.of(types)
        .map(
            type ->
                "%1$s_MAX == %2$s && %1$s_MIN + %2$s == -1 && U%1$s_MAX == %3$sU\n"
                    .formatted(type, most, Long.toUnsignedString(2 * most + 1)))
        .collect(joining());
  }

  private static String near(Call call, String suffix, String result, String tolerance) {
    return "fabs(%s%s(%s) - %s) < %s\n"
        .formatted(call.name, suffix, call.arguments, result, tolerance);
  }
}

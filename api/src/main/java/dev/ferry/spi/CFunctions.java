package dev.ferry.spi;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * The functions that one language lacks, or types differently, or finds ambiguous for mixed
 * arguments. Each that a body mentions becomes a set of overloads called {@code ferry_c_NAME}, and
 * a macro renames it. Unlike a macro with parameters, that leaves alone a variable of the same
 * name, and evaluates each argument once.
 */
final class CFunctions {
  private static final List<String> UNARY =
      words(
          """
          acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 exp10 expm1 fabs
          floor lgamma log log2 log10 log1p rint round rsqrt sin sinh sqrt tan tanh tgamma trunc
          """);
  private static final List<String> BINARY =
      words("atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder");
  private static final List<String> SIGNED_LANES = words("char short int long");
  private static final List<String> WIDTHS = words("2 3 4 8 16");
  private static final Pattern HALF = Pattern.compile("((as|convert)_)?half\\d*(_rt.)?");

  /** Keeps {@code pow(x, 2)} cheap. CUDA has such an overload, but NVRTC 12.0 cannot link it. */
  private static final String SMALL_POWER =
      "b >= 0 && b < 8 ? (b & 1 ? a : 1) * (b & 2 ? a * a : 1) * (b & 4 ? a * a * (a * a) : 1)";

  private final CBody body;
  private final CLanguage language;
  private final List<String> integers = new ArrayList<>();
  private final List<String> scalars = new ArrayList<>();
  private final StringBuilder narrow = new StringBuilder();
  private final StringBuilder needingDouble = new StringBuilder();
  private final StringBuilder macros = new StringBuilder();
  private final Set<String> defined = new HashSet<>();

  private CFunctions(CBody body, CLanguage language) {
    this.body = body;
    this.language = language;
    language.signedTypes().forEach(type -> integers.addAll(List.of(type, "unsigned " + type)));
    scalars.addAll(integers);
    scalars.addAll(List.of("float", "double"));
  }

  /** Defines those that {@code body} mentions, and does not define for itself. */
  static String definitions(CBody body, CLanguage language) {
    return new CFunctions(body, language).write();
  }

  private String write() {
    offer("min", this::extreme);
    offer("max", this::extreme);
    offer("clamp", _ -> clamp());
    offer("abs", this::abs);
    for (String name : List.of("labs", "llabs")) {
      offer(name, _ -> magnitude(name, "int64_t", "uint64_t"));
    }
    UNARY.forEach(name -> offer(name, this::unary));
    BINARY.forEach(name -> offer(name, this::binary));
    if (language == CLanguage.CUDA) {
      return narrow.append(needingDouble).append(macros).toString();
    }
    offerWhatOpenClLacks();
    if (defined.isEmpty()) {
      return "";
    }
    String half =
        body.mentionsAny(HALF)
            ? "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif\n"
            : "";
    return half + narrow + "#ifdef cl_khr_fp64\n" + needingDouble + "#endif\n" + macros;
  }

  private void offer(String name, Consumer<String> definition) {
    if (body.mentions(name) && !body.declaresFunction(name)) {
      defineOnce(name, definition);
      macros.append("#undef %1$s\n#define %1$s ferry_c_%1$s\n".formatted(name));
    }
  }

  private void defineOnce(String name, Consumer<String> definition) {
    if (defined.add(name)) {
      definition.accept(name);
    }
  }

  /** Converts as {@code a + b} would. Of a NaN and a number, it takes the number. */
  private void extreme(String name) {
    for (String a : scalars) {
      for (String b : scalars) {
        if (integers.contains(a) && integers.contains(b)) {
          converting("FERRY_C_TYPE((%s) 0 + (%s) 0)".formatted(a, b), name, name, a, b);
        } else {
          converting(real(a, b), name, "f" + name, a, b);
        }
      }
    }
    for (String lane : SIGNED_LANES) {
      vectors(lane, lane, name, 2);
      vectors("u" + lane, "u" + lane, name, 2);
    }
    realVectors(name, 2);
  }

  private void clamp() {
    defineOnce("min", this::extreme);
    defineOnce("max", this::extreme);
    String value = "ferry_c_min(ferry_c_max(a, b), c)";
    macros.append(
        language == CLanguage.OPENCL
            ? "#define ferry_c_clamp(a, b, c) " + value + "\n"
            : """
              template <class ferry_A, class ferry_B, class ferry_C> FERRY_C_FUNCTION
              auto ferry_c_clamp(ferry_A a, ferry_B b, ferry_C c) -> decltype(a + b + c) {
                return %s;
              }
              """
                .formatted(value));
  }

  /** Keeps its argument's type, where OpenCL's own gives the unsigned one. */
  private void abs(String name) {
    for (String type : language.signedTypes()) {
      magnitude(name, type, "unsigned " + type);
      overload("unsigned " + type, name, "unsigned " + type + " a", "a");
    }
    overload("float", name, "float a", "fabs(a)");
    overload("double", name, "double a", "fabs(a)");
    for (String lane : SIGNED_LANES) {
      vectors("u" + lane, lane, name, 1);
      vectors("u" + lane, "u" + lane, name, 1);
    }
  }

  /** The least value is its own magnitude, as in Java. Built-in functions leave that undefined. */
  private void magnitude(String name, String type, String unsigned) {
    overload(type, name, type + " a", "max(a, (%s) (0 - (%s) a))".formatted(type, unsigned));
  }

  private void unary(String name) {
    for (String a : scalars) {
      String real = real(a, a);
      overload(real, name, a + " a", "%s((%s) a)".formatted(name, real));
    }
    realVectors(name, 1);
  }

  private void binary(String name) {
    for (String a : scalars) {
      for (String b : scalars) {
        if (name.equals("pow") && !integers.contains(a) && b.equals("int")) {
          overload(a, name, a + " a, int b", SMALL_POWER + " : pow(a, (" + a + ") b)");
        } else {
          converting(real(a, b), name, name, a, b);
        }
      }
    }
    realVectors(name, 2);
  }

  private void converting(String type, String name, String builtIn, String a, String b) {
    overload(type, name, a + " a, " + b + " b", "%s((%2$s) a, (%2$s) b)".formatted(builtIn, type));
  }

  private static String real(String a, String b) {
    List<String> types = List.of(a, b);
    return types.contains("double") ? "double" : types.contains("float") ? "float" : "ferry_c_real";
  }

  private void offerWhatOpenClLacks() {
    UNARY.forEach(name -> offerAs("float", name + "f", "float a", name + "(a)"));
    BINARY.forEach(name -> offerAs("float", name + "f", "float a, float b", name + "(a, b)"));
    offerAs("float", "fmaf", "float a, float b, float c", "fma(a, b, c)");
    offerAs("float", "ldexpf", "float a, int b", "ldexp(a, b)");
    offerAs("float", "nearbyintf", "float a", "rint(a)");
    offer("nearbyint", name -> forBothReals("", name, "rint(a)"));
    for (String rounding : List.of("round", "rint")) {
      for (String name : List.of("l" + rounding, "ll" + rounding)) {
        offer(name, _ -> forBothReals("long", name, rounding + "(a)"));
        offerAs("long", name + "f", "float a", rounding + "(a)");
      }
    }
    offerAs("float2", "make_float2", "float a, float b", "(float2) (a, b)");
    offerAs("double2", "make_double2", "double a, double b", "(double2) (a, b)");
  }

  private void offerAs(String result, String name, String parameters, String value) {
    offer(name, _ -> overload(result, name, parameters, value));
  }

  /** An empty {@code result} stands for the argument's type. */
  private void forBothReals(String result, String name, String value) {
    for (String real : List.of("float", "double")) {
      overload(result.isEmpty() ? real : result, name, real + " a", value);
    }
  }

  private void realVectors(String name, int arity) {
    vectors("float", "float", name, arity);
    vectors("double", "double", name, arity);
    if (language == CLanguage.OPENCL && body.mentionsAny(HALF)) {
      narrow.append("#ifdef cl_khr_fp16\n");
      forward("half", "half", name, arity);
      vectors("half", "half", name, arity);
      narrow.append("#endif\n");
    }
  }

  /** OpenCL's vectors are not portable, but a body that uses them gets the built-in function. */
  private void vectors(String resultLane, String lane, String name, int arity) {
    if (language == CLanguage.OPENCL) {
      WIDTHS.forEach(width -> forward(resultLane + width, lane + width, name, arity));
    }
  }

  private void forward(String result, String type, String name, int arity) {
    if (arity == 1) {
      overload(result, name, type + " a", name + "(a)");
    } else {
      overload(result, name, type + " a, " + type + " b", name + "(a, b)");
    }
  }

  private void overload(String result, String name, String parameters, String value) {
    (parameters.contains("double") ? needingDouble : narrow)
        .append(
            "FERRY_C_FUNCTION %s ferry_c_%s(%s) { return %s; }\n"
                .formatted(result, name, parameters, value));
  }

  private static List<String> words(String text) {
    return List.of(text.strip().split("\\s+"));
  }
}

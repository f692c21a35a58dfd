package dev.ferry.spi;

import dev.ferry.DataType;
import dev.ferry.Kernel;
import dev.ferry.Kernel.Parameter;

/**
 * Writes the source around a kernel's C body, so that the body means the same to every compiler
 * ({@link dev.ferry.spec.Rules#KERNEL_3 KERNEL-3}). A backend supplies only the entry point, which
 * calls {@code ferry_item} once for each item, with the 64-bit index and then the kernel's
 * arguments.
 *
 * {@snippet :
 * String source = CDialect.OPENCL_C.source(kernel, """
 *     kernel void run(float a, global float *y) { ferry_item(get_global_id(0), a, y); }
 *     """);
 * }
 *
 * <p>The body is a function of its own, so that {@code return} ends one item. It comes last, inside
 * two pairs of braces, so that no name or macro in it can disturb the rest. Its lines are numbered
 * from 1, in a file called {@code body}. The source defines the macro {@code FERRY_C_DIALECT}.
 */
public final class CDialect {
  /** For a compiler of OpenCL C 1.2 or later that has Clang's {@code overloadable} attribute. */
  public static final CDialect OPENCL_C = new CDialect(CLanguage.OPENCL);

  /** For a compiler of CUDA C++, which must be told not to fuse: {@code --fmad=false}. */
  public static final CDialect CUDA_C = new CDialect(CLanguage.CUDA);

  private final CLanguage language;

  private CDialect(CLanguage language) {
    this.language = language;
  }

  /**
   * Returns a whole program.
   *
   * @param entry the backend's own code, which sees {@code ferry_item} and {@code int8_t} to {@code
   *     uint64_t}. No parameter of a kernel has a name that starts with {@code ferry_}; those that
   *     start with {@code ferry_c_} are this class's.
   * @throws java.util.NoSuchElementException if the kernel has no C body
   */
  public String source(Kernel kernel, String entry) {
    CBody body = new CBody(kernel.cBody().orElseThrow(), language);
    StringBuilder types = new StringBuilder();
    StringBuilder named = new StringBuilder();
    StringBuilder freed = new StringBuilder();
    for (Parameter parameter : kernel.parameters()) {
      types.append(", ").append(typeOf(parameter));
      named.append(", ").append(typeOf(parameter)).append(' ').append(parameter.name());
      // Each compiler has macros of its own, and a parameter may be called NAN or min.
      if (!parameter.name().equals("defined")) {
        freed.append("#undef ").append(parameter.name()).append('\n');
      }
    }
    // The blank line ends a last comment, even one whose own line ends with a backslash.
    return """
        #define FERRY_C_DIALECT 1
        %1$s%2$s ferry_item(int64_t%3$s);
        %4$s
        %5$s%6$s%7$s%2$s ferry_item(int64_t i%8$s) { {
        #line 1 "body"
        %9$s

        } }
        """
        .formatted(
            language.prelude(),
            language.itemFunction(),
            types,
            entry,
            CFunctions.definitions(body, language),
            CConstants.definitions(body, language),
            freed,
            named,
            body.text());
  }

  /** Returns the type in which {@code ferry_item} takes a parameter: a value, or a pointer. */
  public String typeOf(Parameter parameter) {
    String element = typeOf(parameter.type());
    return switch (parameter.role()) {
      case SCALAR -> element;
      case IN -> language.arraySpace() + "const " + element + " *";
      case OUT, IN_OUT -> language.arraySpace() + element + " *";
    };
  }

  private static String typeOf(DataType<?> type) {
    return switch (type.name()) {
      case "INT8" -> "int8_t";
      case "UINT8", "BOOL" -> "uint8_t";
      case "INT16" -> "int16_t";
      case "INT32" -> "int32_t";
      case "INT64" -> "int64_t";
      case "UINT16", "FLOAT16", "BFLOAT16" -> "uint16_t";
      case "UINT32" -> "uint32_t";
      case "UINT64" -> "uint64_t";
      case "FLOAT32" -> "float";
      case "FLOAT64" -> "double";
      case "COMPLEX64" -> "float2";
      case "COMPLEX128" -> "double2";
      default -> throw new IllegalArgumentException("C kernels have no type for " + type);
    };
  }
}

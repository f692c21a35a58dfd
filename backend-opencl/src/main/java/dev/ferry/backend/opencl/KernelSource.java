package dev.ferry.backend.opencl;

import static dev.ferry.spi.CDialect.OPENCL_C;

import dev.ferry.Kernel;
import dev.ferry.Kernel.Parameter;
import dev.ferry.Kernel.Role;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** Writes a kernel's whole source, whose entry point unpacks the arguments for one item. */
final class KernelSource {
  /**
   * PoCL vectorises a group only if its items take no branch, so whole groups skip the test. The
   * launch without work that comes first on PoCL returns at once.
   */
  @SuppressWarnings("InlineFormatString") // It reads better as a page of C.
  private static final String TEMPLATE =
      """
      kernel void %s(%s) {
        long ferry_first = ferry_words0.s0, ferry_end = ferry_words0.s1;
        long i = ferry_first + get_global_id(0);
      #define FERRY_ITEM ferry_item(i%s)
      #ifdef POCL_DEVICE_ADDRESS_BITS
        if (ferry_first == ferry_end) return;
        if ((get_group_id(0) + 1) * get_local_size(0) <= ferry_end - ferry_first) FERRY_ITEM; else
      #endif
        if (i < ferry_end) FERRY_ITEM;
      #undef FERRY_ITEM
      }
      """;

  private static final Pattern SOURCE_LINE = Pattern.compile("(?m)^input\\.cl:(\\d{1,9}):");

  private KernelSource() {}

  static String of(Kernel kernel) {
    Packing packing = new Packing(kernel);
    StringJoiner entry = new StringJoiner(", ");
    for (int vector = 0; vector < packing.vectors(); vector++) {
      entry.add("long4 ferry_words" + vector);
    }
    StringBuilder call = new StringBuilder();
    int count = 0;
    for (Parameter parameter : kernel.parameters()) {
      String passed = "ferry_" + count;
      int word = packing.firstWord(count++);
      String type = OPENCL_C.typeOf(parameter);
      if (parameter.role() == Role.SCALAR) {
        call.append(", ").append(unpack(type, word));
      } else {
        entry.add("global uchar *" + passed);
        call.append(", (%s) (%s + %s)".formatted(type, passed, word(word)));
      }
    }
    return OPENCL_C.source(kernel, TEMPLATE.formatted(Compiler.ENTRY, entry, call));
  }

  /** Does for the log of {@code source} what {@code #line} should have: Oclgrind ignores it. */
  static String inBodyLines(String log, String source) {
    long before = source.lines().takeWhile(line -> !line.startsWith("#line")).count() + 1;
    return SOURCE_LINE
        .matcher(log)
        .replaceAll(
            place -> {
              long line = Long.parseLong(place.group(1)) - before;
              return line > 0 ? "body:" + line + ":" : place.group();
            });
  }

  /** Returns the scalar that {@link Packing} put in the words from {@code first} on. */
  private static String unpack(String type, int first) {
    return switch (type) {
      case "float" -> "as_float((int) %s)".formatted(word(first));
      case "double", "float2" -> "as_%s(%s)".formatted(type, word(first));
      case "double2" -> "as_double2((long2) (%s, %s))".formatted(word(first), word(first + 1));
      default -> "(%s) %s".formatted(type, word(first));
    };
  }

  private static String word(int index) {
    return "ferry_words%s.s%s".formatted(index / 4, index % 4);
  }
}

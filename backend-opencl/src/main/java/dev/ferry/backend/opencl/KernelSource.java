package dev.ferry.backend.opencl;

import dev.ferry.DataType;
import dev.ferry.Kernel;
import dev.ferry.Kernel.Parameter;
import dev.ferry.Kernel.Role;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/**
 * Writes the OpenCL C around a kernel's body. The body is a function of its own, so that {@code
 * return} ends one item, and comes last, so that no name or macro in it can disturb the rest.
 */
final class KernelSource {
  /** PoCL vectorises a group only if its items take no branch, so whole groups skip the test. */
  @SuppressWarnings("InlineFormatString") // It reads better as a page of C.
  private static final String TEMPLATE =
      """
      #pragma OPENCL FP_CONTRACT OFF
      #ifdef cl_khr_fp64
      #pragma OPENCL EXTENSION cl_khr_fp64 : enable
      #endif
      typedef char int8_t;
      typedef uchar uint8_t;
      typedef short int16_t;
      typedef ushort uint16_t;
      typedef int int32_t;
      typedef uint uint32_t;
      typedef long int64_t;
      typedef ulong uint64_t;
      void ferry_item(long%s);
      kernel void %s(%s) {
        long ferry_first = ferry_words0.s0, ferry_end = ferry_words0.s1;
        long i = ferry_first + get_global_id(0);
      #define FERRY_ITEM ferry_item(i%s)
      #ifdef POCL_DEVICE_ADDRESS_BITS
        if ((get_group_id(0) + 1) * get_local_size(0) <= ferry_end - ferry_first) FERRY_ITEM; else
      #endif
        if (i < ferry_end) FERRY_ITEM;
      #undef FERRY_ITEM
      }
      %svoid ferry_item(long i%s) { {
      #line 1 "body"
      %s

      } }
      """;

  private static final Pattern SOURCE_LINE = Pattern.compile("(?m)^input\\.cl:(\\d{1,9}):");

  private KernelSource() {}

  static String of(Kernel kernel) {
    StringBuilder prototype = new StringBuilder();
    Packing packing = new Packing(kernel);
    StringJoiner entry = new StringJoiner(", ");
    for (int vector = 0; vector < packing.vectors(); vector++) {
      entry.add("long4 ferry_words" + vector);
    }
    StringBuilder call = new StringBuilder();
    StringBuilder macros = new StringBuilder();
    StringBuilder item = new StringBuilder();
    int count = 0;
    for (Parameter parameter : kernel.parameters()) {
      String passed = "ferry_" + count;
      int word = packing.firstWord(count++);
      String type = typeName(parameter.type());
      if (parameter.role() == Role.SCALAR) {
        call.append(", ").append(unpack(type, word));
      } else {
        String pointer = parameter.role() == Role.IN ? "global const %s *" : "global %s *";
        type = pointer.formatted(type);
        entry.add("global uchar *" + passed);
        call.append(", (%s) (%s + %s)".formatted(type, passed, word(word)));
      }
      prototype.append(", ").append(type);
      item.append(", %s %s".formatted(type, parameter.name()));
      // Each driver defines macros of its own, and a parameter may be called M_PI or NAN.
      if (!parameter.name().equals("defined")) {
        macros.append("#undef ").append(parameter.name()).append('\n');
      }
    }
    return TEMPLATE.formatted(
        prototype, Compiler.ENTRY, entry, call, macros, item, kernel.cBody().orElseThrow());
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

  private static String typeName(DataType<?> type) {
    return switch (type.name()) {
      case "INT8" -> "char";
      case "UINT8" -> "uchar";
      case "INT16" -> "short";
      case "INT32" -> "int";
      case "INT64" -> "long";
      case "FLOAT16", "BFLOAT16" -> "ushort";
      case "FLOAT32" -> "float";
      case "FLOAT64" -> "double";
      case "COMPLEX64" -> "float2";
      case "COMPLEX128" -> "double2";
      default -> throw new IllegalArgumentException("OpenCL kernels have no type for " + type);
    };
  }
}

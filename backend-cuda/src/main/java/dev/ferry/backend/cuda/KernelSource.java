package dev.ferry.backend.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.ferry.DataType;
import dev.ferry.Kernel;
import dev.ferry.Kernel.Parameter;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/**
 * The CUDA C around a kernel's body. The body is a function of its own, so that {@code return} ends
 * one item, and comes last, so that no name or macro in it can disturb the rest.
 *
 * @param entry the kernel's name in the source: a hash of the source, never the user's text
 */
record KernelSource(String entry, String text) {
  private static final String DUMP_VARIABLE = "FERRY_CUDA_DUMP";

  // Where long has 64 bits the types are OpenCL's, so that overloads such as min(i, 5L) resolve.
  private static final String TEMPLATE =
      """
      typedef signed char int8_t;
      typedef unsigned char uint8_t, uchar;
      typedef short int16_t;
      typedef unsigned short uint16_t, ushort;
      typedef int int32_t;
      typedef unsigned int uint32_t, uint;
      #ifdef __LP64__
      typedef long int64_t;
      typedef unsigned long uint64_t, ulong;
      #else
      typedef long long int64_t;
      typedef unsigned long long uint64_t, ulong;
      #endif
      static __device__ __forceinline__ void ferry_item(int64_t%2$s);
      extern "C" __global__ void %1$s(uint64_t ferry_count%2$s) {
        const uint64_t step = (uint64_t) gridDim.x * blockDim.x;
        for (uint64_t i = (uint64_t) blockIdx.x * blockDim.x + threadIdx.x; i < ferry_count; i += step)
          ferry_item((int64_t) i%3$s);
      }
      %4$sstatic __device__ __forceinline__ void ferry_item(int64_t i%5$s) { {
      #line 1 "body"
      %6$s

      } }
      """;

  static KernelSource of(Kernel kernel) {
    StringBuilder declared = new StringBuilder();
    StringBuilder passed = new StringBuilder();
    StringBuilder macros = new StringBuilder(MathConstants.DEFINITIONS);
    StringBuilder named = new StringBuilder();
    int count = 0;
    for (Parameter parameter : kernel.parameters()) {
      String type = declaration(parameter);
      declared.append(", ").append(type).append("ferry_").append(count);
      passed.append(", ferry_").append(count++);
      named.append(", ").append(type).append(parameter.name());
      // The compiler has macros of its own, and a parameter may share a name with one.
      if (!parameter.name().equals("defined")) {
        macros.append("#undef ").append(parameter.name()).append('\n');
      }
    }
    String body = kernel.cBody().orElseThrow();
    String unnamed = TEMPLATE.formatted("", declared, passed, macros, named, body);
    String entry =
        "ferry_" + Hashing.sha256().hashString(unnamed, UTF_8).toString().substring(0, 24);
    return new KernelSource(
        entry, TEMPLATE.formatted(entry, declared, passed, macros, named, body));
  }

  private static String declaration(Parameter parameter) {
    String type = typeName(parameter.type());
    return switch (parameter.role()) {
      case SCALAR -> type + " ";
      case IN -> "const " + type + " *";
      case OUT, IN_OUT -> type + " *";
    };
  }

  private static String typeName(DataType<?> type) {
    return switch (type.name()) {
      case "INT8" -> "int8_t";
      case "UINT8" -> "uint8_t";
      case "INT16" -> "int16_t";
      case "INT32" -> "int32_t";
      case "INT64" -> "int64_t";
      case "FLOAT16", "BFLOAT16" -> "uint16_t";
      case "FLOAT32" -> "float";
      case "FLOAT64" -> "double";
      case "COMPLEX64" -> "float2";
      case "COMPLEX128" -> "double2";
      default -> throw new IllegalArgumentException("CUDA kernels have no type for " + type);
    };
  }

  String fileName() {
    return entry + ".cu";
  }

  /** Writes the source into the folder that the user names, to match with a profiler's names. */
  void dumpIfAsked() {
    String folder = System.getenv().getOrDefault(DUMP_VARIABLE, "");
    if (folder.isBlank()) {
      return;
    }
    try {
      // Other processes may be reading or writing the same file.
      Path draft = Files.createTempFile(Files.createDirectories(Path.of(folder)), entry, ".draft");
      Files.write(draft, text.getBytes(UTF_8));
      Files.move(draft, draft.resolveSibling(fileName()), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException | InvalidPathException e) {
      System.getLogger("dev.ferry")
          .log(
              Level.WARNING, DUMP_VARIABLE + " is '" + folder + "', which cannot be written: " + e);
    }
  }
}

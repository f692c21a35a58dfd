package plain;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ferry.Kernel;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.KernelArgument;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * A C body as a shared library, whose one function takes a count and a pointer to each argument.
 */
record PlainKernel(Arena library, MethodHandle entry) implements CompiledKernel {
  private static final Map<String, String> TYPES =
      Map.ofEntries(
          Map.entry("INT8", "int8_t"),
          Map.entry("UINT8", "uint8_t"),
          Map.entry("INT16", "int16_t"),
          Map.entry("INT32", "int32_t"),
          Map.entry("INT64", "int64_t"),
          Map.entry("FLOAT16", "uint16_t"),
          Map.entry("BFLOAT16", "uint16_t"),
          Map.entry("FLOAT32", "float"),
          Map.entry("FLOAT64", "double"),
          Map.entry("COMPLEX64", "float2"),
          Map.entry("COMPLEX128", "double2"));

  private static final String SOURCE =
      """
      #include <float.h>
      #include <limits.h>
      #include <math.h>
      #include <stdbool.h>
      #include <stdint.h>
      typedef uint8_t uchar;
      typedef uint16_t ushort;
      typedef uint32_t uint;
      typedef uint64_t ulong;
      typedef struct { float x, y; } float2;
      typedef struct { double x, y; } double2;
      #define min(a, b) ({ __auto_type a_ = (a); __auto_type b_ = (b); a_ < b_ ? a_ : b_; })
      #define max(a, b) ({ __auto_type c_ = (a); __auto_type d_ = (b); c_ > d_ ? c_ : d_; })
      #define abs(a) ({ __auto_type e_ = (a); e_ < 0 ? -e_ : e_; })
      %sstatic void plain_item(int64_t i%s) { {
      %s

      } }
      void plain_run(int64_t count, void **arguments) {
        for (int64_t i = 0; i < count; i++) plain_item(i%s);
      }
      """;

  static PlainKernel compile(Kernel kernel) {
    try {
      Path file = Files.createTempFile("plain", ".so");
      try {
        build(source(kernel), file);
        Arena library = Arena.ofShared();
        return new PlainKernel(
            library,
            Linker.nativeLinker()
                .downcallHandle(
                    SymbolLookup.libraryLookup(file, library).findOrThrow("plain_run"),
                    FunctionDescriptor.ofVoid(JAVA_LONG, ADDRESS)));
      } finally {
        Files.deleteIfExists(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String source(Kernel kernel) {
    StringBuilder macros = new StringBuilder();
    StringBuilder declared = new StringBuilder();
    StringBuilder passed = new StringBuilder();
    int index = 0;
    for (Kernel.Parameter parameter : kernel.parameters()) {
      String type = TYPES.get(parameter.type().name());
      boolean scalar = parameter.role() == Kernel.Role.SCALAR;
      String constant = parameter.role() == Kernel.Role.IN ? "const " : "";
      if (!parameter.name().equals("defined")) {
        macros.append("#undef " + parameter.name() + "\n");
      }
      declared.append(", " + constant + type + (scalar ? " " : " *") + parameter.name());
      passed.append(", " + (scalar ? "*" : "") + "(" + type + " *) arguments[" + index++ + "]");
    }
    return SOURCE.formatted(macros, declared, kernel.cBody().orElseThrow(), passed);
  }

  private static void build(String source, Path file) throws IOException {
    String flags = "-O1 -ffp-contract=off -fno-strict-aliasing -Werror=implicit -shared -fPIC";
    Process cc =
        new ProcessBuilder("sh", "-c", "cc " + flags + " -xc - -lm -o \"$0\"", file.toString())
            .redirectErrorStream(true)
            .start();
    try (OutputStream input = cc.getOutputStream()) {
      input.write(source.getBytes(UTF_8));
    }
    String log = new String(cc.getInputStream().readAllBytes(), UTF_8);
    if (cc.onExit().join().exitValue() != 0) {
      throw new IllegalArgumentException(log);
    }
  }

  void run(long workItems, List<KernelArgument> arguments) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment pointers = arena.allocate(ADDRESS, arguments.size());
      for (int index = 0; index < arguments.size(); index++) {
        pointers.setAtIndex(
            ADDRESS,
            index,
            switch (arguments.get(index)) {
              case KernelArgument.Scalar scalar -> arena.allocate(16, 16).copyFrom(scalar.bytes());
              case KernelArgument.Array array ->
                  ((PlainDriver.Block) array.memory()).bytes().asSlice(array.byteOffset());
            });
      }
      entry.invokeExact(workItems, pointers);
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() {
    library.close();
  }
}

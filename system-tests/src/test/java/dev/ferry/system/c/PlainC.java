package dev.ferry.system.c;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Kernel;
import dev.ferry.Kernel.Parameter;
import dev.ferry.Kernel.Role;
import dev.ferry.tck.runner.Required;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/**
 * Runs a body as a backend of a third party might: as C99 with nothing but {@code stdint.h}, and
 * with the last work item first.
 */
final class PlainC implements AutoCloseable {
  private static final String COMPILE =
      "cc -std=c99 -O0 -w -shared -fPIC -ffp-contract=off -fsanitize=undefined,float-cast-overflow"
          + " -fsanitize-undefined-trap-on-error -x c - -lm -o";

  private final Arena loaded = Arena.ofConfined();
  private final MethodHandle entry;

  @SuppressWarnings("restricted") // It loads what it has just compiled.
  PlainC(Kernel kernel) {
    Path library = compile(source(kernel));
    entry =
        Linker.nativeLinker()
            .downcallHandle(
                SymbolLookup.libraryLookup(library, loaded).findOrThrow("run"),
                FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG, ADDRESS));
    assertTrue(library.toFile().delete());
  }

  /** Runs some work items. Each argument is a Long, or the {@code long[]} with an array's bytes. */
  void run(long from, long to, List<Object> arguments) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment words = arena.allocate(JAVA_LONG, arguments.size());
      MemorySegment[] copies = new MemorySegment[arguments.size()];
      for (int i = 0; i < copies.length; i++) {
        if (arguments.get(i) instanceof long[] array) {
          copies[i] = arena.allocateFrom(JAVA_LONG, array);
        }
        words.setAtIndex(
            JAVA_LONG, i, copies[i] == null ? (Long) arguments.get(i) : copies[i].address());
      }
      entry.invokeExact(from, to, words);
      for (int i = 0; i < copies.length; i++) {
        if (arguments.get(i) instanceof long[] array) {
          MemorySegment.ofArray(array).copyFrom(copies[i]);
        }
      }
    } catch (Throwable e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public void close() {
    loaded.close();
  }

  private static String source(Kernel kernel) {
    StringBuilder declared = new StringBuilder();
    StringBuilder passed = new StringBuilder();
    int index = 0;
    for (Parameter parameter : kernel.parameters()) {
      String type =
          switch (parameter.type().name()) {
            case "FLOAT32" -> "float";
            case "FLOAT64" -> "double";
            default -> parameter.type().name().toLowerCase(Locale.ROOT) + "_t";
          };
      type += parameter.role() == Role.SCALAR ? "" : " *";
      declared.append(", %s %s".formatted(type, parameter.name()));
      passed.append(", (%s) words[%s]".formatted(type, index++));
    }
    return """
        #include <stdint.h>
        static void item(int64_t i%s) { %s }
        void run(int64_t from, int64_t to, const int64_t *words) { while (to-- > from) item(to%s); }
        """
        .formatted(declared, kernel.cBody().orElseThrow(), passed);
  }

  private static Path compile(String source) {
    try {
      Path library = Files.createTempFile("ferry-plain", ".so");
      ProcessBuilder command = new ProcessBuilder(COMPILE.split(" ", -1)).redirectErrorStream(true);
      command.command().add(library.toString());
      Process compiler = command.start();
      try (var input = compiler.getOutputStream()) {
        input.write(source.getBytes(UTF_8));
      }
      String log = new String(compiler.getInputStream().readAllBytes(), UTF_8);
      assertEquals(0, compiler.onExit().join().exitValue(), log);
      return library;
    } catch (IOException e) {
      return Required.failOrSkip(
          "cc", e.getMessage() + ". Install a C compiler: apt-get install gcc");
    }
  }
}

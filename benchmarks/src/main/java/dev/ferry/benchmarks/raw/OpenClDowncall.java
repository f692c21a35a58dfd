package dev.ferry.benchmarks.raw;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;

/** {@code clEnqueueWriteBuffer} with no binding in between: the least that Java can pay. */
final class OpenClDowncall {
  private static final MethodHandle WRITE =
      Linker.nativeLinker()
          .downcallHandle(
              SymbolLookup.libraryLookup(library(), Arena.global())
                  .findOrThrow("clEnqueueWriteBuffer"),
              FunctionDescriptor.of(
                  JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG,
                  JAVA_INT, JAVA_LONG, JAVA_LONG));

  private OpenClDowncall() {}

  /** Queues an upload without blocking. */
  static void upload(long queue, long source, long target, long offset, long byteSize) {
    int status;
    try {
      status = (int) WRITE.invokeExact(queue, target, 0, offset, byteSize, source, 0, 0L, 0L);
    } catch (Throwable e) {
      throw new IllegalStateException("The downcall failed", e);
    }
    RawOpenCl.check(status);
  }

  private static String library() {
    String system = System.getProperty("os.name");
    if (system.startsWith("Mac")) {
      return "/System/Library/Frameworks/OpenCL.framework/OpenCL";
    }
    return system.startsWith("Windows") ? "OpenCL.dll" : "libOpenCL.so.1";
  }
}

package dev.ferry.backend.cuda;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/**
 * Passes what native code writes to stderr during a test on to {@code System.err}, which Maven
 * keeps in a file. It is for tests that make the stand-in complain on purpose.
 */
final class NativeErrors implements InvocationInterceptor {
  private static final int STDERR = 2;

  @Override
  public void interceptTestMethod(
      Invocation<Void> test, ReflectiveInvocationContext<Method> method, ExtensionContext context)
      throws Throwable {
    divert(test);
  }

  @Override
  public void interceptTestTemplateMethod(
      Invocation<Void> test, ReflectiveInvocationContext<Method> method, ExtensionContext context)
      throws Throwable {
    divert(test);
  }

  private static void divert(Invocation<Void> test) throws Throwable {
    MethodHandle replace = function("dup2", JAVA_INT, JAVA_INT);
    MethodHandle close = function("close", JAVA_INT);
    Path file = Files.createTempFile("ferry-stderr", ".txt");
    int original = (int) function("dup", JAVA_INT).invoke(STDERR);
    try (Arena arena = Arena.ofConfined()) {
      int diverted =
          (int) function("creat", ADDRESS, JAVA_INT).invoke(arena.allocateFrom(file + ""), 0600);
      replace.invoke(diverted, STDERR);
      close.invoke(diverted);
      test.proceed();
    } finally {
      replace.invoke(original, STDERR);
      close.invoke(original);
      passOn(file);
    }
  }

  private static void passOn(Path file) throws IOException {
    Files.copy(file, System.err);
    Files.delete(file);
  }

  private static MethodHandle function(String name, MemoryLayout... parameters) {
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(
        linker.defaultLookup().findOrThrow(name), FunctionDescriptor.of(JAVA_INT, parameters));
  }
}

package dev.ferry.backend.cuda;

import static java.lang.invoke.MethodType.methodType;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a virtual thread on one OS thread, to which CUDA binds the context. Even code that seems
 * never to block can move it: the JDK takes locks when it compiles a method handle. A thread with a
 * native frame on its stack stays where it is, so the code runs inside an upcall.
 */
final class Carrier {
  private static final ThreadLocal<Carrier> OWN = ThreadLocal.withInitial(Carrier::new);
  private static final MethodHandle THROUGH_NATIVE_FRAME = link();

  private @Nullable Call call;
  private @Nullable Throwable thrown;

  private Carrier() {}

  static int hold(Call call) {
    Carrier carrier = OWN.get();
    carrier.call = call;
    int status = Status.of(() -> (int) THROUGH_NATIVE_FRAME.invokeExact());
    Throwable thrown = carrier.thrown;
    carrier.call = null;
    carrier.thrown = null;
    if (thrown != null) {
      throw Call.rethrow(thrown);
    }
    return status;
  }

  /** An exception that left an upcall would end the JVM. */
  @SuppressWarnings("UnusedMethod") // link() finds it by name
  private static int enter() {
    Carrier carrier = OWN.get();
    try {
      return Status.of(requireNonNull(carrier.call));
    } catch (RuntimeException | Error e) {
      carrier.thrown = e;
      return 0;
    }
  }

  private static MethodHandle link() {
    try {
      Linker linker = Linker.nativeLinker();
      FunctionDescriptor type = FunctionDescriptor.of(ValueLayout.JAVA_INT);
      MethodHandle enter =
          MethodHandles.lookup().findStatic(Carrier.class, "enter", methodType(int.class));
      return linker.downcallHandle(linker.upcallStub(enter, type, Arena.global()), type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }
}

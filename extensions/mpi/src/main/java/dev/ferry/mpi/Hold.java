package dev.ferry.mpi;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a pinned array's memory from being reused while MPI has its address, even if another thread
 * closes it. Only a native call can hold a segment (LIFE-2), and a message takes many. So the whole
 * wait runs inside one native call, whose function is a stub that leads back to Java.
 */
@SuppressWarnings("restricted")
final class Hold {
  private static final ThreadLocal<@Nullable Hold> CURRENT = new ThreadLocal<>();
  private static final MethodHandle CALL_BACK = link();

  private final Runnable action;
  private @Nullable Throwable thrown;

  private Hold(Runnable action) {
    this.action = action;
  }

  /** Runs {@code action} while holding {@code segment}. */
  static void during(MemorySegment segment, Runnable action) {
    Hold hold = new Hold(action);
    CURRENT.set(hold);
    try {
      CALL_BACK.invokeExact(segment);
    } catch (Throwable closed) {
      hold.thrown = closed;
    } finally {
      CURRENT.set(null);
    }
    switch (hold.thrown) {
      case null -> {}
      case RuntimeException e -> throw e;
      case Error e -> throw e;
      case Throwable impossible -> throw new AssertionError(impossible);
    }
  }

  /** An exception that left an upcall would end the JVM. */
  @SuppressWarnings({"UnusedMethod", "UnusedVariable"}) // The stub calls it.
  private static void enter(long address) {
    Hold hold = requireNonNull(CURRENT.get());
    try {
      hold.action.run();
    } catch (Throwable e) {
      hold.thrown = e;
    }
  }

  private static MethodHandle link() {
    MethodHandle enter;
    try {
      enter =
          MethodHandles.lookup()
              .findStatic(Hold.class, "enter", MethodType.methodType(void.class, long.class));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Hold.enter is missing", e);
    }
    Linker linker = Linker.nativeLinker();
    MemorySegment stub =
        linker.upcallStub(enter, FunctionDescriptor.ofVoid(JAVA_LONG), Arena.global());
    return linker.downcallHandle(stub, FunctionDescriptor.ofVoid(ADDRESS));
  }
}

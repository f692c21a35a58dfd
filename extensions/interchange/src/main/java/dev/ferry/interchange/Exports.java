package dev.ferry.interchange;

import static java.lang.System.Logger.Level.WARNING;

import dev.ferry.Loan;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The tensors that other libraries hold, and the one native function that gives them back. */
final class Exports {
  /** Holding {@code struct} keeps its automatic arena, and so the lists it points to, alive. */
  private record Export(MemorySegment struct, Loan loan) {}

  private static final Map<Long, Export> OPEN = new ConcurrentHashMap<>();

  /** It is never freed, since a tensor may outlive its device. */
  static final MemorySegment DELETER = deleter();

  private Exports() {}

  /** Keeps both until {@link #DELETER} is called on {@code struct}. */
  static void add(MemorySegment struct, Loan loan) {
    OPEN.put(struct.address(), new Export(struct, loan));
  }

  /** An exception that left an upcall would end the JVM. */
  @SuppressWarnings("UnusedMethod") // Native code calls it.
  private static void delete(MemorySegment struct) {
    try {
      Export export = OPEN.remove(struct.address());
      if (export != null) {
        export.loan().close();
      }
    } catch (Throwable e) {
      System.getLogger("dev.ferry").log(WARNING, "A DLPack tensor could not be given back", e);
    }
  }

  private static MemorySegment deleter() {
    try {
      return Linker.nativeLinker()
          .upcallStub(
              MethodHandles.lookup()
                  .findStatic(Exports.class, "delete", ManagedTensor.DELETER.toMethodType()),
              ManagedTensor.DELETER,
              Arena.global());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }
}

package dev.ferry.backend.cuda;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferry.BackendUnavailableException;
import dev.ferry.Capability;
import dev.ferry.tck.fork.Jvm;
import dev.ferry.tck.runner.Required;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * The driver that the tests run on. As an extension it skips a test if there is none, and on the
 * stand-in fails one that leaked a driver object or had a call refused.
 */
final class Installed implements BeforeEachCallback, AfterEachCallback {
  private static final List<String> FAULTS =
      List.of(
          "OUT_OF_MEMORY_AT",
          "FAIL_AT",
          "FAILURE",
          "GLITCH_AT",
          "MODULE_BYTES",
          "STACK_BYTES",
          "JIT_STATUS",
          "PITCHED_STATUS",
          "MEMCPY_NODE_STATUS",
          "DROP_WAITS",
          "DROP_EDGES",
          "DROP_CONTEXT_SWITCHES");

  private long objects;
  private long backlog;

  @Override
  public void beforeEach(ExtensionContext context) {
    gpu();
    if (isStandIn()) {
      objects = get("OBJECTS");
      backlog = get("BACKLOG");
      set("REFUSALS", 0);
    }
  }

  @Override
  public void afterEach(ExtensionContext context) {
    if (isStandIn()) {
      heal();
      set("BACKLOG", backlog);
      assertEquals(0, takeRefusals(), "calls that the stand-in refused");
      assertEquals(objects, get("OBJECTS"), "driver objects");
    }
  }

  static Gpu gpu() {
    try {
      return Installation.gpus().getFirst();
    } catch (BackendUnavailableException e) {
      return Required.failOrSkip(
          "cuda", e.getMessage() + " Or install gcc and g++, for the stand-in driver.");
    }
  }

  static void needNvrtc() {
    gpu();
    new CudaBackend()
        .devices()
        .getFirst()
        .unsupportedReason(Capability.KERNELS)
        .ifPresent(reason -> Required.failOrSkip("cuda", reason));
  }

  /** Returns another JVM, for what can happen only once in a process. */
  static Jvm jvm() {
    return Jvm.fresh().options("-Xcheck:jni");
  }

  static boolean isStandIn() {
    return Platform.load(Platform.DRIVER_LIBRARY)
        .flatMap(library -> library.find("stand_in_knob"))
        .isPresent();
  }

  static void needStandIn() {
    gpu();
    assumeTrue(isStandIn(), "This test steers the stand-in driver, and a real one is installed.");
  }

  static void heal() {
    FAULTS.forEach(knob -> set(knob, 0));
  }

  /** Returns the number of refused calls, for a test that provokes them. */
  static long takeRefusals() {
    long refusals = get("REFUSALS");
    set("REFUSALS", 0);
    return refusals;
  }

  static long get(String knob) {
    return knob(knob).get(JAVA_LONG, 0);
  }

  static void set(String knob, long value) {
    knob(knob).set(JAVA_LONG, 0, value);
  }

  private static MemorySegment knob(String name) {
    MemorySegment function =
        Platform.load(Platform.DRIVER_LIBRARY).orElseThrow().findOrThrow("stand_in_knob");
    FunctionDescriptor type = FunctionDescriptor.of(ADDRESS.withTargetLayout(JAVA_LONG), ADDRESS);
    try (Arena arena = Arena.ofConfined()) {
      return (MemorySegment)
          Linker.nativeLinker()
              .downcallHandle(function, type)
              .invokeExact(arena.allocateFrom(name));
    } catch (Throwable e) {
      throw Call.rethrow(e);
    }
  }
}

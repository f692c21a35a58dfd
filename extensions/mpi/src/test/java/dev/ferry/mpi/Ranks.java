package dev.ferry.mpi;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Device;
import dev.ferry.Ferry;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.function.Executable;

/** Runs a job whose ranks are threads. */
final class Ranks {
  /** What one rank does with its device. */
  interface Body {
    void run(World world, Device device) throws Exception;
  }

  static final boolean THOROUGH = Boolean.getBoolean("ferry.tck.thorough");

  /** A hang fails the test. */
  static final Settings BOUNDED = new Settings(Optional.empty(), TimeUnit.MINUTES.toNanos(2));

  /** So short, and so odd, that most messages go in pieces which split elements. */
  private static final int PIECE_BYTES = 4099;

  private Ranks() {}

  static void run(int size, Body body) {
    run(size, () -> Ferry.open("cpu"), body);
  }

  /** Also checks that each rank ends with no array open. */
  static void run(int size, Supplier<Device> devices, Body body) {
    List<Throwable> failures =
        failures(
            InProcess.ranks(size, PIECE_BYTES),
            BOUNDED,
            world -> {
              try (Device device = devices.get()) {
                body.run(world, device);
                assertEquals(0, device.memory().usedBytes());
              }
            });
    if (!failures.isEmpty()) {
      AssertionError failure = new AssertionError(failures.getFirst());
      failures.stream().skip(1).forEach(failure::addSuppressed);
      throw failure;
    }
  }

  static List<Throwable> failures(int size, Mpi.Program<?> program) {
    return failures(InProcess.ranks(size, PIECE_BYTES), BOUNDED, program);
  }

  /** Returns what the ranks threw, with those that were only aborted last. */
  static List<Throwable> failures(
      List<Transport> ranks, Settings settings, Mpi.Program<?> program) {
    Queue<Throwable> thrown = new ConcurrentLinkedQueue<>();
    List<Thread> threads = new ArrayList<>();
    for (Transport rank : ranks) {
      threads.add(
          Thread.ofPlatform()
              .start(
                  () -> {
                    try {
                      Mpi.run(rank, settings, program);
                    } catch (Throwable e) {
                      thrown.add(e);
                    }
                  }));
    }
    for (Thread thread : threads) {
      try {
        thread.join();
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }
    return thrown.stream().sorted((a, b) -> Boolean.compare(wasAborted(a), wasAborted(b))).toList();
  }

  static boolean wasAborted(Throwable thrown) {
    return "The job was aborted".equals(thrown.getMessage());
  }

  static void assertRefused(Class<? extends Throwable> type, Executable call, String... mentions) {
    assertMentions(String.valueOf(assertThrows(type, call).getMessage()), mentions);
  }

  static void assertMentions(String text, String... mentions) {
    for (String mention : mentions) {
      assertTrue(text.contains(mention), () -> "'" + mention + "' is not in: " + text);
    }
  }
}

package dev.ferry.mpi;

import static dev.ferry.DataType.INT64;
import static dev.ferry.mpi.Ranks.assertRefused;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.Stream;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;

/** One process of a real job. Its argument says what the job does. */
final class RankMain {
  static final String SHARED_FILE = "shared file ";

  private static final int SIGKILL = 9;
  private static final int SIGSEGV = 11;

  private RankMain() {}

  public static void main(String[] arguments) throws Exception {
    long handler = segvHandler();
    String task = arguments[0];
    Mpi.run(
        world -> {
          assertEquals(handler, segvHandler(), "The library took the JVM's signal");
          nameSharedFiles();
          try (Device device = Ferry.open("cpu")) {
            world.barrier();
            switch (task) {
              case "cases" -> runCases(world, device);
              case "huge" -> sendHuge(world, device);
              default -> misbehave(task, world, device);
            }
          }
          System.out.print("%s is done with %s%n".formatted(world, world.library()));
        });
    assertRefused(IllegalStateException.class, () -> Mpi.run(_ -> {}), "once");
  }

  private static void runCases(World world, Device device) throws Exception {
    // Every other rank queues its copies, as a GPU does.
    try (Device other = Pretender.open()) {
      for (Cases.Case one : Cases.all()) {
        one.run(world, world.rank() % 2 == 0 ? device : other);
      }
    }
    if (world.size() > 1) {
      world.barrier();
      FaultTest.closeUnderReceive(world, device, false);
    }
  }

  private static void sendHuge(World world, Device device) {
    long length = (1L << 28) + 1001;
    long[] places = {0, (1L << 23) - 1, 1L << 23, 1L << 28, length - 1};
    Stream stream = device.defaultStream();
    if (world.rank() == 0) {
      try (HostPinnedArray<Long> source = device.allocatePinned(INT64, length)) {
        for (long place : places) {
          source.set(place, ~place);
        }
        world.send(stream, source, 1);
      }
    } else {
      try (DeviceArray<Long> target = device.allocate(INT64, length)) {
        world.receive(stream, target, 0);
        for (long place : places) {
          assertEquals(~place, target.get(place));
        }
      }
    }
  }

  /** Rank 0 waits for a message that rank 1 never sends. */
  private static void misbehave(String task, World world, Device device) throws IOException {
    HostArray<Long> cell = HostArray.of(new long[1]).named("cell");
    Stream stream = device.defaultStream();
    if (task.equals("deadlock")) {
      world.send(stream, cell, 1 - world.rank());
    }
    if (world.rank() == 0) {
      world.receive(stream, cell, 1);
      return;
    }
    try (Exchange pending = world.exchange(stream).receive(cell, 0)) {
      pending.start();
      switch (task) {
        case "throw" -> throw new IOException("disk full");
        case "exit" -> System.exit(0);
        case "halt" -> Runtime.getRuntime().halt(0);
        case "kill" -> SharedObject.call(SharedObject.libc("raise"), SIGKILL, 0, 0, 0);
        default -> throw new IllegalArgumentException(task);
      }
    }
  }

  private static long segvHandler() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment action = arena.allocate(JAVA_LONG, 32);
      SharedObject.call(SharedObject.libc("sigaction"), SIGSEGV, 0, action.address(), 0);
      return action.get(JAVA_LONG, 0);
    }
  }

  /** A job that is aborted leaves these behind. */
  private static void nameSharedFiles() throws IOException {
    Files.readAllLines(Path.of("/proc/self/maps")).stream()
        .filter(line -> line.matches(".* /dev/shm/(mpich|vader)\\S*"))
        .map(line -> SHARED_FILE + line.substring(line.indexOf("/dev/shm/")) + "\n")
        .distinct()
        .forEach(System.out::print);
  }
}

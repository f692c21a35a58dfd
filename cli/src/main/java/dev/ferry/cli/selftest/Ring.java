package dev.ferry.cli.selftest;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ferry.BackendUnavailableException;
import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.ExactSum;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.Stream;
import dev.ferry.cli.shell.DeviceFacts;
import dev.ferry.cli.shell.Text;
import dev.ferry.mpi.Exchange;
import dev.ferry.mpi.World;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Each rank sends noise of its own from its device to the next rank's, which checks every bit. */
final class Ring {
  private static final int LINE_BYTES = 512;

  /** What was found. Only rank 0 has the lines, one for each rank. */
  record Result(boolean passed, List<String> lines) {}

  private record Finding(boolean passed, String text) {}

  private Ring() {}

  static Result run(World world, long count) {
    Device device;
    Optional<String> absence = Optional.empty();
    try {
      device = Ferry.open();
    } catch (BackendUnavailableException e) {
      // A node without its GPU is what this check is for, so the others are still listed.
      absence = Optional.of("NO DEVICE: " + e.getMessage());
      device = Ferry.open("cpu");
    }
    try (Device open = device) {
      Finding ring = pass(world, open, count);
      boolean passed = ring.passed() && absence.isEmpty();
      String what = absence.orElse(DeviceFacts.of(open.info()).title() + ", " + ring.text());
      List<String> lines = gather(world, open.defaultStream(), host() + ", " + what);
      return new Result(world.sum(ExactSum.of(passed ? 0 : 1)).equals(ExactSum.ZERO), lines);
    }
  }

  private static Finding pass(World world, Device device, long count) {
    Stream stream = device.defaultStream();
    int previous = Math.floorMod(world.rank() - 1, world.size());
    try (Arena arena = Arena.ofConfined();
        DeviceArray<Float> sent = device.allocate(DataType.FLOAT32, count).named("sent");
        DeviceArray<Float> received = device.allocate(DataType.FLOAT32, count).named("received");
        Exchange ring =
            world
                .exchange(stream)
                .send(sent, (world.rank() + 1) % world.size())
                .receive(received, previous)) {
      MemorySegment bits = arena.allocate(JAVA_INT, count);
      HostArray<Float> host = HostArray.of(DataType.FLOAT32, bits);
      // The first round makes the buffers and the connections, and carries zeros.
      ring.run();
      SplittableRandom own = new SplittableRandom(world.rank());
      for (long k = 0; k < count; k++) {
        bits.setAtIndex(JAVA_INT, k, own.nextInt());
      }
      stream.copy(host, sent);
      bits.fill((byte) 0);
      stream.synchronize();
      world.barrier();
      long start = System.nanoTime();
      ring.run();
      stream.synchronize();
      double rate = (double) bits.byteSize() / Math.max(1, System.nanoTime() - start);

      stream.copy(received, host);
      SplittableRandom theirs = new SplittableRandom(previous);
      for (long k = 0; k < count; k++) {
        if (bits.getAtIndex(JAVA_INT, k) != theirs.nextInt()) {
          return new Finding(false, Text.format("MISMATCH: float %,d from rank %d", k, previous));
        }
      }
      return new Finding(
          true, Text.format("every byte came from rank %d at %.2f GB/s", previous, rate));
    }
  }

  private static List<String> gather(World world, Stream stream, String line) {
    byte[] own = Arrays.copyOf(line.getBytes(UTF_8), LINE_BYTES);
    return world
        .grid(world.size())
        .gather(stream, HostArray.of(own).reshape(1, LINE_BYTES), 0)
        .map(
            all ->
                IntStream.range(0, world.size())
                    .mapToObj(rank -> new String(all.select(0, rank).toByteArray(), UTF_8).trim())
                    .toList())
        .orElse(List.of());
  }

  /** Java's own way asks a name server, which compute nodes often cannot reach. */
  private static String host() {
    try {
      return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    } catch (IOException e) {
      return "an unknown host";
    }
  }
}

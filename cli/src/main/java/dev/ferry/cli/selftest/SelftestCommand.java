package dev.ferry.cli.selftest;

import dev.ferry.Capability;
import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.Ferry;
import dev.ferry.cli.shell.Count;
import dev.ferry.cli.shell.DeviceFacts;
import dev.ferry.cli.shell.Exit;
import dev.ferry.cli.shell.ProgressBar;
import dev.ferry.cli.shell.Text;
import dev.ferry.mpi.Mpi;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code ferry selftest}. */
@Command(name = "selftest", description = "Move data to the device and back, and run a kernel.")
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
public final class SelftestCommand implements Callable<Integer> {
  private static final long DEFAULT_ELEMENTS = 1_000_000;
  private static final long MAX_ELEMENTS = Long.MAX_VALUE / Float.BYTES;

  @Spec private CommandSpec command;
  @Mixin private ProgressBar progress;

  @Option(
      names = "--elements",
      paramLabel = "N",
      converter = Count.class,
      description = "How many floats to move, such as 5000, 1e9 or 20M. Default: a million.")
  private @Nullable Long elements;

  @Option(
      names = "--file",
      paramLabel = "FILE",
      description = "Move this file or pipe instead; - is stdin.")
  private @Nullable Path file;

  @Option(
      names = "--cluster",
      description =
          "Under mpirun or srun: list each rank's host and device, and pass the floats round a"
              + " ring of the ranks instead.")
  private boolean isCluster;

  private final StringBuilder report = new StringBuilder();

  /** Bytes to move, of which {@code expectedBytes} are expected, or 0 if that is unknown. */
  private record Input(
      String name, DataType<?> type, ReadableByteChannel channel, long expectedBytes) {}

  @Override
  public Integer call() throws IOException {
    if (isCluster) {
      return checkCluster();
    }
    Input input = file == null ? noise() : open(file);
    boolean passed;
    try (ReadableByteChannel _ = input.channel();
        Device device = Ferry.open()) {
      line("device", DeviceFacts.of(device.info()).title());
      line("driver", device.info().driver());
      line("placement", device.placement().toString());
      boolean moved = move(device, input);
      passed = compute(device) && moved;
    } catch (IOException e) {
      throw new IOException("Cannot read '" + input.name() + "': " + Text.describe(e), e);
    } finally {
      progress.clear();
    }
    line("result", passed ? "PASSED" : "FAILED");
    // One write, so that the lines of several ranks do not interleave.
    command.commandLine().getOut().append(report).flush();
    return passed ? Exit.OK : Exit.FAILED;
  }

  private int checkCluster() {
    if (file != null) {
      throw new IllegalArgumentException("Give either --cluster or --file, not both.");
    }
    long count = elementCount();
    AtomicBoolean passed = new AtomicBoolean();
    Mpi.run(
        world -> {
          Ring.Result ring = Ring.run(world, count);
          passed.set(ring.passed());
          if (world.rank() == 0) {
            line("library", world.library());
            for (int rank = 0; rank < world.size(); rank++) {
              line("rank " + rank, ring.lines().get(rank));
            }
            line("ring", Text.format("%,d floats from each rank to the next", count));
            line("result", ring.passed() ? "PASSED" : "FAILED");
            command.commandLine().getOut().append(report).flush();
          }
        });
    return passed.get() ? Exit.OK : Exit.FAILED;
  }

  private long elementCount() {
    long count = elements == null ? DEFAULT_ELEMENTS : elements;
    if (count > MAX_ELEMENTS) {
      throw new IllegalArgumentException(
          Text.format("--elements is %,d, but can be at most %,d.", count, MAX_ELEMENTS));
    }
    return count;
  }

  private Input noise() {
    long count = elementCount();
    return new Input(
        Text.format("%,d floats", count), DataType.FLOAT32, new Noise(count), count * Float.BYTES);
  }

  private Input open(Path path) throws IOException {
    if (elements != null) {
      throw new IllegalArgumentException("Give either --elements or --file, not both.");
    }
    if (path.toString().equals("-")) {
      return new Input("stdin", DataType.UINT8, Channels.newChannel(System.in), 0);
    }
    if (Files.isDirectory(path)) {
      throw new IllegalArgumentException("'" + path + "' is a folder, but --file needs a file.");
    }
    long size = Files.size(path);
    return new Input(path.toString(), DataType.UINT8, Files.newByteChannel(path), size);
  }

  private boolean move(Device device, Input input) throws IOException {
    long total = input.expectedBytes();
    RoundTrip.Result trip =
        RoundTrip.run(
            device,
            input.type(),
            input.channel(),
            total,
            done -> progress.show(done, total, Text.byteSize(done)));
    line("data", Text.format("%s, %,d bytes", input.name(), trip.byteSize()));
    line("upload", rate(trip.byteSize(), trip.upload()));
    line("download", rate(trip.byteSize(), trip.download()));
    line("sha256", trip.sha256());
    return verdict("round trip", trip.mismatch(), "every byte came back");
  }

  private boolean compute(Device device) {
    Optional<String> obstacle = device.info().unsupportedReason(Capability.KERNELS);
    if (obstacle.isPresent()) {
      line("kernel", "not run: " + obstacle.get());
      return true;
    }
    return verdict(
        "kernel",
        Saxpy.check(device),
        Text.format("y += 2 x is exact on %,d floats", Saxpy.LENGTH));
  }

  private boolean verdict(String check, Optional<String> mismatch, String success) {
    line(check, mismatch.map(text -> "MISMATCH: " + text).orElse(success));
    return mismatch.isEmpty();
  }

  private static String rate(long bytes, Duration time) {
    return time.isPositive()
        ? Text.format("%.2f GB/s", (double) bytes / time.toNanos())
        : "too little data to time";
  }

  private void line(String name, String value) {
    report.append(Text.format("%-11s %s\n", name, Text.oneLine(value)));
  }
}

package dev.ferry.benchmarks.rows;

import static dev.ferry.DataType.INT8;
import static dev.ferry.benchmarks.rows.Rows.KIB;
import static dev.ferry.benchmarks.rows.Rows.MIB;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ferry.Access;
import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.Stream;
import dev.ferry.benchmarks.harness.Contender;
import dev.ferry.benchmarks.harness.Need;
import dev.ferry.benchmarks.harness.Rig;
import dev.ferry.benchmarks.harness.Row;
import dev.ferry.benchmarks.harness.Row.Baseline;
import dev.ferry.benchmarks.harness.Row.Race;
import dev.ferry.benchmarks.raw.RawNumPy;
import dev.ferry.interchange.Npy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/** A cached file to the device, and a loan. Each load makes a new array and closes it. */
final class InterchangeRows {
  private static final int BYTES = 1024 * MIB;
  private static final int LOANS = 1000;

  /** A load is checked by every byte at a multiple of this prime, which costs next to nothing. */
  private static final int SAMPLE_STEP = 65_521;

  private interface Load {
    DeviceArray<Byte> run() throws IOException;
  }

  @SuppressWarnings("ArrayRecordComponent") // It is never compared or printed.
  private record Saved(Path file, int byteSize, byte[] sample) {}

  private InterchangeRows() {}

  static List<Row> all() {
    Need real = Need.real("cpu", "opencl", "cuda");
    Need numPy = real.and(RawNumPy.INSTALLED);
    Baseline load = new Baseline("np.load", 1.3);
    return List.of(
        row("npy-numpy", "pooled", numPy, load, rig -> besideNumPy(rig, () -> {})),
        row("npy-numpy-fresh", "fresh", numPy, load, rig -> besideNumPy(rig, rig.device()::trim)),
        row(
            "npy-mapped",
            "pooled",
            real,
            new Baseline("copyOf a mapped file", 0.8),
            InterchangeRows::besideMapped),
        new Race(
            "loan",
            "lend an idle array and close the loan",
            real,
            0,
            List.of(new Baseline("synchronize", 1.0)),
            InterchangeRows::loans));
  }

  private static Row row(
      String id, String memory, Need need, Baseline baseline, Function<Rig, List<Contender>> race) {
    String work = "a cached 1 GiB .npy to " + memory + " memory";
    return new Race(id, work, need, BYTES, List.of(baseline), race);
  }

  private static List<Contender> besideNumPy(Rig rig, Runnable afterEach) {
    Saved saved = save(rig);
    byte[] name = saved.file().toString().getBytes(UTF_8);
    return List.of(
        loader(saved, () -> Npy.read(rig.stream(), saved.file(), INT8), afterEach),
        RawNumPy.run(
            rig,
            name,
            "int8",
            new long[] {name.length},
            "a[:1].repeat(%s)".formatted(saved.sample().length),
            "target[:] = numpy.load(a.tobytes().decode())[::%s]".formatted(SAMPLE_STEP),
            MemorySegment.ofArray(saved.sample())));
  }

  private static List<Contender> besideMapped(Rig rig) {
    Saved saved = save(rig);
    Load mapped =
        () -> {
          try (Arena arena = Arena.ofShared();
              FileChannel channel = FileChannel.open(saved.file())) {
            long header = channel.size() - saved.byteSize();
            MemorySegment data =
                channel.map(FileChannel.MapMode.READ_ONLY, header, saved.byteSize(), arena);
            return rig.stream().copyOf(HostArray.of(INT8, data));
          }
        };
    return List.of(
        loader(saved, () -> Npy.read(rig.stream(), saved.file(), INT8), () -> {}),
        loader(saved, mapped, () -> {}));
  }

  private static Contender loader(Saved saved, Load load, Runnable afterEach) {
    byte[] sample = new byte[saved.sample().length];
    Runnable work =
        () -> {
          try (DeviceArray<Byte> array = load.run()) {
            array.device().defaultStream().copy(sampleOf(array), HostArray.of(sample));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
          afterEach.run();
        };
    return new Contender(1, work, () -> Rig.expect(saved.sample(), MemorySegment.ofArray(sample)));
  }

  private static DeviceArray<Byte> sampleOf(DeviceArray<Byte> array) {
    return array.slice(0, 0, array.length(), SAMPLE_STEP);
  }

  private static Saved save(Rig rig) {
    int byteSize = rig.size(BYTES, 4 * MIB);
    try (DeviceArray<Byte> array = rig.device().allocate(INT8, byteSize)) {
      Path file = Files.createTempFile("ferry-bench", ".npy");
      rig.own(() -> Files.delete(file));
      for (int start = 0; start < byteSize; start += MIB) {
        rig.stream().copy(HostArray.of(rig.noise(MIB)), array.subBuffer(start, MIB));
      }
      Npy.write(rig.stream(), array, file);
      return new Saved(file, byteSize, sampleOf(array).toByteArray());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<Contender> loans(Rig rig) {
    Stream stream = rig.stream();
    byte[] data = rig.noise(KIB);
    DeviceArray<Byte> lent = rig.onDevice(data, INT8, KIB);
    Runnable lend =
        () -> {
          for (int i = 0; i < LOANS; i++) {
            stream.lend(lent, Access.READ_WRITE).close();
          }
        };
    Runnable synchronize =
        () -> {
          for (int i = 0; i < LOANS; i++) {
            stream.synchronize();
          }
        };
    return List.of(
        rig.contender(LOANS, lend, data, lent),
        rig.contender(LOANS, synchronize, data, rig.onDevice(data, INT8, KIB)));
  }
}

package dev.ferry.benchmarks.rows;

import static dev.ferry.DataType.FLOAT64;
import static dev.ferry.DataType.INT8;
import static dev.ferry.benchmarks.rows.Rows.MIB;

import dev.ferry.DeviceArray;
import dev.ferry.NdArray;
import dev.ferry.benchmarks.harness.Contender;
import dev.ferry.benchmarks.harness.Need;
import dev.ferry.benchmarks.harness.Rig;
import dev.ferry.benchmarks.harness.Row;
import dev.ferry.benchmarks.harness.Row.Baseline;
import dev.ferry.benchmarks.harness.Row.Race;
import dev.ferry.benchmarks.raw.RawCuda;
import dev.ferry.benchmarks.raw.RawNumPy;
import dev.ferry.benchmarks.raw.RawOpenCl;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import org.jocl.CL;
import org.jocl.cl_mem;

/** A strided view of a device array, packed into another. */
final class StridedRows {
  private static final Need NUMPY = Need.backend("cpu").and(RawNumPy.INSTALLED);

  private StridedRows() {}

  static List<Row> all() {
    return List.of(
        new Race(
            "face",
            "Stride-256 face of 256^3 doubles",
            Need.real("opencl"),
            256 * 256 * 8,
            List.of(new Baseline("clEnqueueCopyBufferRect", 1.3)),
            StridedRows::face),
        numPyRow("transpose-4096", "Transpose 4096^2 doubles", 128 * MIB, 5, r -> turn(r, 4096)),
        numPyRow(
            "transpose-4000", "Transpose 4000^2 doubles", 128_000_000, 1.3, r -> turn(r, 4000)),
        numPyRow("planes", "4096x4096x3 bytes to planes", 48 * MIB, 1.5, StridedRows::planes),
        numPyRow(
            "interior", "Interior of 256^3 doubles", 254 * 254 * 254 * 8, 1, StridedRows::interior),
        new Race(
            "gpu-transpose",
            "Transpose 4096^2 doubles",
            Need.real("cuda"),
            128 * MIB,
            List.of(new Baseline("cuMemcpyDtoDAsync", 0.7)),
            StridedRows::gpuTranspose));
  }

  private static Row numPyRow(
      String id,
      String work,
      long bytes,
      double target,
      Function<Rig, List<Contender>> contenders) {
    return new Race(
        id, work, NUMPY, bytes, List.of(new Baseline("NumPy copyto", target)), contenders);
  }

  private static <T> Contender ferry(Rig rig, NdArray<T> view, byte[] expected) {
    DeviceArray<T> target = rig.zeros(view.type(), view.extents());
    return rig.contender(1, () -> rig.stream().copy(view, target), expected, target);
  }

  /** Returns {@code count} elements, of which number i is the source's {@code index(i)}. */
  private static byte[] gather(byte[] source, int width, int count, IntUnaryOperator index) {
    byte[] packed = new byte[count * width];
    for (int i = 0; i < count; i++) {
      System.arraycopy(source, index.applyAsInt(i) * width, packed, i * width, width);
    }
    return packed;
  }

  static byte[] transposed(byte[] data, int n) {
    return gather(data, 8, n * n, i -> i % n * n + i / n);
  }

  private static List<Contender> face(Rig rig) {
    int n = rig.size(256, 16);
    byte[] data = rig.noise(n * n * n * 8);
    byte[] expected = gather(data, 8, n * n, i -> i * n + 1);
    RawOpenCl raw = new RawOpenCl(rig);
    cl_mem source = raw.onDevice(data);
    cl_mem target = raw.allocate(expected.length);
    long[] from = {8, 0, 0};
    long[] to = {0, 0, 0};
    long[] region = {8, (long) n * n, 1};
    Runnable rect =
        () -> {
          RawOpenCl.check(
              CL.clEnqueueCopyBufferRect(
                  raw.queue(), source, target, from, to, region, n * 8L, 0, 8, 0, 0, null, null));
          raw.finish();
        };
    return List.of(
        ferry(rig, rig.onDevice(data, FLOAT64, n, n, n).select(2, 1), expected),
        raw.contender(1, rect, expected, target));
  }

  private static List<Contender> turn(Rig rig, int side) {
    int n = rig.size(side, side / 16);
    byte[] data = rig.noise(n * n * 8);
    byte[] expected = transposed(data, n);
    long[] extents = {n, n};
    return List.of(
        ferry(rig, rig.onDevice(data, FLOAT64, extents).transpose(), expected),
        RawNumPy.copyTo(rig, data, "float64", extents, "a.T", expected));
  }

  private static List<Contender> planes(Rig rig) {
    int n = rig.size(4096, 256);
    byte[] data = rig.noise(n * n * 3);
    byte[] expected = gather(data, 1, data.length, i -> i % (n * n) * 3 + i / (n * n));
    long[] extents = {n, n, 3};
    return List.of(
        ferry(rig, rig.onDevice(data, INT8, extents).permute(2, 0, 1), expected),
        RawNumPy.copyTo(rig, data, "int8", extents, "a.transpose(2, 0, 1)", expected));
  }

  private static List<Contender> interior(Rig rig) {
    int n = rig.size(256, 16);
    int m = n - 2;
    byte[] data = rig.noise(n * n * n * 8);
    byte[] expected =
        gather(data, 8, m * m * m, i -> ((i / m / m + 1) * n + i / m % m + 1) * n + i % m + 1);
    long[] extents = {n, n, n};
    NdArray<Double> view = rig.onDevice(data, FLOAT64, extents);
    for (int axis = 0; axis < 3; axis++) {
      view = view.slice(axis, 1, n - 1);
    }
    return List.of(
        ferry(rig, view, expected),
        RawNumPy.copyTo(rig, data, "float64", extents, "a[1:-1, 1:-1, 1:-1]", expected));
  }

  private static List<Contender> gpuTranspose(Rig rig) {
    int n = rig.size(4096, 128);
    byte[] data = rig.noise(n * n * 8);
    return List.of(
        ferry(rig, rig.onDevice(data, FLOAT64, n, n).transpose(), transposed(data, n)),
        BulkRows.rawDeviceCopy(new RawCuda(rig), data));
  }
}

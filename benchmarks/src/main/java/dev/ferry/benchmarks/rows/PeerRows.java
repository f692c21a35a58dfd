package dev.ferry.benchmarks.rows;

import static dev.ferry.DataType.FLOAT64;
import static dev.ferry.benchmarks.rows.Rows.MIB;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;

import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import dev.ferry.benchmarks.harness.Contender;
import dev.ferry.benchmarks.harness.Need;
import dev.ferry.benchmarks.harness.Rig;
import dev.ferry.benchmarks.harness.Row;
import dev.ferry.benchmarks.harness.Row.Baseline;
import dev.ferry.benchmarks.harness.Row.Race;
import dev.ferry.benchmarks.kernels.Stencil;
import dev.ferry.benchmarks.python.Peer;
import dev.ferry.benchmarks.python.Script;
import dev.ferry.blas.Blas;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.ToDoubleBiFunction;

/**
 * Ferry against CuPy and PyTorch. A baseline's code is all here: it works on a source {@code a}
 * and, where it can, writes to a {@code target} that was made beforehand. Both sides queue the same
 * number of operations and then wait.
 */
final class PeerRows {
  private static final int UPLOAD_BYTES = 256 * MIB;
  private static final int SIDE = 4096;
  private static final int CUBE = 202;
  private static final int PRODUCT_SIDE = 2048;
  private static final int TERMS = 1 << 24;

  private static final String SHIFTS =
      """
      centre = a[1:-1, 1:-1, 1:-1]
      sides = [a[:-2, 1:-1, 1:-1], a[2:, 1:-1, 1:-1], a[1:-1, :-2, 1:-1], a[1:-1, 2:, 1:-1],
               a[1:-1, 1:-1, :-2], a[1:-1, 1:-1, 2:]]
      """;

  private static final Code SLICES =
      new Code(
          "slices",
          SHIFTS,
          """
          inner = target[1:-1, 1:-1, 1:-1]
          xp.multiply(centre, 6, out=inner)
          for side in sides:
              inner -= side
          """);

  private static final Code FUSED =
      new Code(
          "fuse",
          SHIFTS
              + """
              @xp.fuse()
              def sweep(out, c, s0, s1, s2, s3, s4, s5):
                  out[...] = 6 * c - (s0 + s1 + s2 + s3 + s4 + s5)
              """,
          "sweep(target[1:-1, 1:-1, 1:-1], centre, *sides)");

  private static final Code SUM = new Code("sum", "", "target = a.sum()\nfloat(target)");

  /** One way to do the work in Python. Only {@code statements} are timed. */
  private record Code(String name, String setUp, String statements) {}

  /** Ferry's contender, with the source and the check for the peer's. */
  private record Task(Contender ferry, HostArray<?> source, Consumer<MemorySegment> check) {}

  private final Peer peer;
  private final Need need;

  private PeerRows(Peer peer, Need need) {
    this.peer = peer;
    this.need = need.and(Need.KERNELS).and(peer.installed());
  }

  static List<Row> all() {
    PeerRows cupy = new PeerRows(Peer.CUPY, Need.backend("cuda").and(Need.NO_STAND_IN));
    PeerRows torch = new PeerRows(Peer.TORCH, Need.backend("cpu", "cuda").and(Need.NO_STAND_IN));
    return List.of(
        cupy.upload(
            new Code("set", "host = fetch(a).copy()", "target.set(host)"),
            new Code("asarray", "host = fetch(a).copy()", "target = xp.asarray(host)")),
        torch.upload(
            new Code("copy_", "host = xp.from_numpy(fetch(a).copy())", "target.copy_(host)")),
        cupy.transpose(new Code("copyto", "", "xp.copyto(target, a.T)")),
        torch.transpose(new Code("copy_", "", "target.copy_(a.T)")),
        cupy.stencil(SLICES, FUSED),
        torch.stencil(SLICES),
        cupy.reduce(),
        torch.reduce(),
        cupy.sum(),
        torch.sum(),
        cupy.gemm(),
        torch.gemm());
  }

  private Row upload(Code... codes) {
    return row(
        "upload",
        "256 MiB up from the heap",
        UPLOAD_BYTES,
        (rig, _) -> {
          byte[] data = rig.noise(rig.size(UPLOAD_BYTES, MIB));
          return copies(rig, 1, HostArray.of(data), HostArray.of(data), data);
        },
        codes);
  }

  private Row transpose(Code... codes) {
    return row(
        "transpose",
        "Transpose 4096^2 doubles",
        8L * SIDE * SIDE,
        (rig, times) -> {
          int n = rig.size(SIDE, 48);
          byte[] data = rig.noise(n * n * 8);
          HostArray<Double> source = HostArray.of(data).reinterpret(FLOAT64).reshape(n, n);
          NdArray<Double> turned = rig.onDevice(source).transpose();
          return copies(rig, times, turned, source, StridedRows.transposed(data, n));
        },
        codes);
  }

  private static <T> Task copies(
      Rig rig, int times, NdArray<T> view, HostArray<T> source, byte[] expected) {
    DeviceArray<T> target = rig.zeros(view.type(), view.extents());
    Stream stream = rig.stream();
    Runnable queue =
        () -> {
          for (int i = 0; i < times; i++) {
            stream.copy(view, target);
          }
        };
    return new Task(
        rig.contender(times, queue, expected, target),
        source,
        arrived -> Rig.expect(expected, arrived));
  }

  private Row stencil(Code... codes) {
    return row(
        "stencil",
        "Stencil, 202^3 doubles",
        16L * (CUBE - 2) * (CUBE - 2) * (CUBE - 2),
        (rig, times) -> {
          Stencil stencil = new Stencil(rig, rig.size(CUBE, 12), times);
          return new Task(
              stencil.lambda(),
              stencil.source(),
              arrived -> Rig.expect(stencil.expected(), arrived));
        },
        codes);
  }

  private Row reduce() {
    return total(
        "reduce",
        "Add 16 Mi doubles by reduce",
        (stream, x) -> stream.reduce(x.length(), i -> x.get(i), 0.0, Double::sum));
  }

  /** The peer's sum rounds at every addition, so it does less than Ferry's. */
  private Row sum() {
    return total(
        "sum",
        "Add 16 Mi doubles by exact sum",
        (stream, x) -> stream.sum(x.length(), i -> x.get(i)).doubleValue());
  }

  /** Both sides bring each total to the host. */
  private Row total(String name, String work, ToDoubleBiFunction<Stream, DeviceArray<Double>> add) {
    return row(
        name,
        work,
        8L * TERMS,
        (rig, times) -> {
          double[] terms = rig.gaussians(rig.size(TERMS, 1001));
          double expected = Arrays.stream(terms).sum();
          DeviceArray<Double> x = rig.onDevice(HostArray.of(terms));
          double[] total = {Double.NaN};
          Runnable ferry =
              () -> {
                for (int i = 0; i < times; i++) {
                  total[0] = add.applyAsDouble(rig.stream(), x);
                }
              };
          Consumer<MemorySegment> check =
              arrived -> Rig.expectNear(new double[] {expected}, arrived, 1e-7);
          return new Task(
              new Contender(times, ferry, () -> check.accept(MemorySegment.ofArray(total))),
              HostArray.of(terms),
              check);
        },
        SUM);
  }

  /** Ferry's side is the vendor's library if there is one, as the peer's is. */
  private Row gemm() {
    return row(
        "gemm",
        "Square a 2048^2 matrix of doubles",
        0,
        (rig, times) -> {
          int n = rig.size(PRODUCT_SIDE, 24);
          double[] matrix = rig.gaussians(n * n);
          HostArray<Double> source = HostArray.of(matrix).reshape(n, n);
          DeviceArray<Double> a = rig.onDevice(source);
          DeviceArray<Double> c = rig.zeros(FLOAT64, n, n);
          Blas blas = Blas.of(rig.device());
          int products = times / 2;
          Runnable ferry =
              () -> {
                for (int i = 0; i < products; i++) {
                  blas.gemm(rig.stream(), 1.0, a, a, 0.0, c);
                }
                rig.stream().synchronize();
              };
          // A product is checked by what it does to a random vector, which takes n^2 steps.
          double[] probe = rig.gaussians(n);
          double[] expected = apply(matrix, apply(matrix, probe));
          Consumer<MemorySegment> check =
              arrived -> {
                double[] applied = apply(arrived.toArray(JAVA_DOUBLE_UNALIGNED), probe);
                Rig.expectNear(expected, MemorySegment.ofArray(applied), 1e-7);
              };
          Runnable checkFerry = () -> check.accept(MemorySegment.ofArray(c.toDoubleArray()));
          return new Task(new Contender(products, ferry, checkFerry), source, check);
        },
        new Code("matmul", "", "xp.matmul(a, a, out=target)"));
  }

  private static double[] apply(double[] matrix, double[] vector) {
    double[] result = new double[vector.length];
    for (int i = 0; i < matrix.length; i++) {
      result[i / vector.length] += matrix[i] * vector[i % vector.length];
    }
    return result;
  }

  /** {@code task} is told how many operations make enough work to hide the cost of asking. */
  private Row row(
      String name, String work, long bytes, BiFunction<Rig, Integer, Task> task, Code... codes) {
    return new Race(
        peer.name().toLowerCase(Locale.ROOT) + "-" + name,
        work,
        need,
        bytes,
        Arrays.stream(codes).map(code -> new Baseline(peer.title() + " " + code.name())).toList(),
        rig -> {
          boolean onGpu = rig.device().info().backend().equals("cuda");
          return contenders(rig, task.apply(rig, rig.size(onGpu ? 100 : 2, 2)), codes);
        });
  }

  private List<Contender> contenders(Rig rig, Task task, Code... codes) {
    List<Contender> contenders = new ArrayList<>(List.of(task.ferry()));
    int times = (int) task.ferry().operations();
    for (Code code : codes) {
      Script script = peer.script(rig).onDevice("a", task.source());
      script.run("target = xp.zeros_like(a)\n" + code.setUp());
      contenders.add(script.contender(times, code.statements(), "target", task.check()));
    }
    return contenders;
  }
}

package dev.ferry.benchmarks.rows;

import com.google.common.math.Quantiles;
import dev.ferry.DeviceInfo;
import dev.ferry.benchmarks.harness.Contender;
import dev.ferry.benchmarks.harness.Need;
import dev.ferry.benchmarks.harness.Rig;
import dev.ferry.benchmarks.harness.Row;
import dev.ferry.benchmarks.harness.Row.Baseline;
import dev.ferry.benchmarks.harness.Row.Gauge;
import dev.ferry.benchmarks.harness.Row.Race;
import dev.ferry.benchmarks.kernels.DotProduct;
import dev.ferry.benchmarks.kernels.FirstLambda;
import dev.ferry.benchmarks.kernels.Saxpy;
import dev.ferry.benchmarks.kernels.Stencil;
import dev.ferry.benchmarks.kernels.Workload;
import dev.ferry.benchmarks.raw.RawNumPy;
import dev.ferry.benchmarks.raw.RawThreads;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** Kernels that are written as lambdas. Every name starts with {@code lambda}. */
final class LambdaRows {
  private static final int DOT_ITEMS = 1_000_000;

  private static final Need CPU = Need.backend("cpu");
  private static final Need ANY = Need.real("cpu", "opencl", "cuda");

  private static final Sweep SAXPY = saxpy("saxpy", "Saxpy, 16 Mi floats", 1 << 24, 4);
  private static final Sweep CACHED_SAXPY = saxpy("saxpy-cached", "Saxpy, 512 Ki", 1 << 19, 100);
  private static final Sweep STENCIL = stencil("stencil", "Stencil, 202^3 doubles", 202, 4);
  private static final Sweep CACHED_STENCIL = stencil("stencil-cached", "Stencil, 66^3", 66, 50);

  /** A workload at one size, of which a launch reads and writes {@code bytes}. */
  private record Sweep(
      String name, String work, Need need, long bytes, Function<Rig, Workload> on) {}

  private LambdaRows() {}

  static List<Row> on(String backend) {
    List<Row> rows = new ArrayList<>();
    for (Sweep sweep : List.of(SAXPY, STENCIL)) {
      rows.add(backend.equals("cpu") ? againstArrays(sweep) : againstC(sweep));
    }
    rows.add(againstArrays(CACHED_SAXPY));
    rows.add(againstArrays(CACHED_STENCIL));
    for (Sweep sweep : List.of(SAXPY, STENCIL, CACHED_SAXPY, CACHED_STENCIL)) {
      rows.add(againstAparapi(sweep));
    }
    rows.add(
        new Race(
            "lambda-numpy",
            STENCIL.work(),
            CPU.and(RawNumPy.INSTALLED),
            STENCIL.bytes(),
            List.of(new Baseline("NumPy, in place", 4)),
            rig -> {
              Stencil stencil = new Stencil(rig, rig.size(202, 12), 1);
              return List.of(stencil.lambda(), stencil.numPy());
            }));
    rows.add(dot("reduce", 1.5, DotProduct::reduce));
    rows.add(dot("sum", 0.33, DotProduct::sum));
    rows.add(
        new Race(
            "lambda-tiny",
            "Launch a small lambda",
            ANY.and(Need.KERNELS),
            0,
            List.of(new Baseline("launch of a Kernel", 0.7)),
            StreamRows::lambdaAndKernel));
    rows.add(
        new Gauge("lambda-first", "A new JVM's first lambda", CPU, "ms", 300, LambdaRows::first));
    return rows;
  }

  private static Sweep saxpy(String name, String work, int n, int sweeps) {
    return new Sweep(
        name,
        work,
        Need.KERNELS,
        12L * n,
        rig -> new Saxpy(rig, rig.size(n, 4096), rig.size(sweeps, 2)));
  }

  private static Sweep stencil(String name, String work, int n, int sweeps) {
    return new Sweep(
        name,
        work,
        Need.KERNELS.and(Need.DOUBLES),
        16L * (n - 2) * (n - 2) * (n - 2),
        rig -> new Stencil(rig, rig.size(n, 29), rig.size(sweeps, 2)));
  }

  private static Row againstC(Sweep sweep) {
    return new Race(
        "lambda-" + sweep.name(),
        sweep.work(),
        Need.real("opencl", "cuda").and(sweep.need()),
        sweep.bytes(),
        List.of(new Baseline("plain C", 0.9), new Baseline("tuned C", 0.9)),
        sweep.on().andThen(it -> List.of(it.lambda(), it.plainC(), it.tunedC())));
  }

  private static Row againstArrays(Sweep sweep) {
    return new Race(
        "lambda-" + sweep.name(),
        sweep.work() + ", vectors",
        CPU.and(Vectors.PRESENT),
        sweep.bytes(),
        List.of(
            new Baseline("arrays, fixed threads", 0.8), new Baseline("arrays, parallel()", 0.8)),
        sweep
            .on()
            .andThen(
                it ->
                    List.of(
                        it.lambda(),
                        it.javaArrays(RawThreads.TEAM),
                        it.javaArrays(RawThreads.STREAM))),
        Vectors.JVM_OPTIONS);
  }

  private static Row againstAparapi(Sweep sweep) {
    return new Race(
        "lambda-aparapi-" + sweep.name(),
        sweep.work(),
        Need.APARAPI
            .and(sweep.need())
            .and(
                Need.that(
                    device -> device.kind() == DeviceInfo.Kind.CPU,
                    "needs a CPU: on a GPU, the baseline is hand-written C")),
        sweep.bytes(),
        List.of(new Baseline("Aparapi", 1.3)),
        sweep.on().andThen(it -> List.of(it.lambda(), it.aparapi())));
  }

  private static Row dot(String method, double target, Function<DotProduct, Contender> ferry) {
    return new Race(
        "lambda-" + method,
        "Dot of 10^6 doubles by " + method,
        ANY.and(Need.KERNELS).and(Need.DOUBLES),
        16L * DOT_ITEMS,
        List.of(new Baseline("a serial loop", target)),
        rig -> {
          DotProduct dot = new DotProduct(rig, rig.size(DOT_ITEMS, 1001));
          return List.of(ferry.apply(dot), dot.serialLoop());
        });
  }

  private static double first(Rig rig) {
    double[] millis = new double[rig.size(5, 1)];
    Arrays.setAll(millis, _ -> FirstLambda.millis(rig.device().info().selector()));
    return Quantiles.median().compute(millis);
  }
}

package dev.ferry.benchmarks.raw;

import static dev.ferry.benchmarks.raw.RawCuda.check;

import dev.ferry.benchmarks.harness.Contender;
import dev.ferry.benchmarks.harness.Masks;
import dev.ferry.benchmarks.harness.Rig;
import java.util.function.IntConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUstreamCaptureMode;
import jcuda.driver.JCudaDriver;

/** One step of tiny launches that is done again and again, by hand. An operation is a step. */
public final class CudaSteps {
  private final Rig rig;
  private final RawCuda raw;
  private final CudaFlip flip;
  private final int items;
  private final int launches;
  private final int steps;

  /** A step has {@code launches} on {@code items} ints, and a wait follows {@code steps}. */
  public CudaSteps(Rig rig, int items, int launches, int steps) {
    this.rig = rig;
    this.items = items;
    this.launches = launches;
    this.steps = steps;
    raw = new RawCuda(rig);
    flip = new CudaFlip(rig, raw, items);
  }

  /** Makes every launch with a bare downcall. */
  public Contender launched() {
    return contender(step -> step);
  }

  /** Captures those launches in a graph beforehand, and launches that. */
  public Contender asAGraph() {
    return contender(this::capture);
  }

  private Runnable capture(Runnable step) {
    CUgraphExec ready = new CUgraphExec();
    raw.inContext(
        () -> {
          CUgraph graph = new CUgraph();
          check(
              JCudaDriver.cuStreamBeginCapture(
                  raw.stream(), CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_GLOBAL));
          try {
            step.run();
          } finally {
            check(JCudaDriver.cuStreamEndCapture(raw.stream(), graph));
          }
          int instantiated = JCudaDriver.cuGraphInstantiate(ready, graph, 0);
          check(JCudaDriver.cuGraphDestroy(graph));
          check(instantiated);
        });
    rig.own(() -> raw.inContext(() -> check(JCudaDriver.cuGraphExecDestroy(ready))));
    return () -> check(JCudaDriver.cuGraphLaunch(ready, raw.stream()));
  }

  private Contender contender(UnaryOperator<Runnable> prepare) {
    Masks masks = new Masks(rig, items);
    int[] each = IntStream.generate(masks::next).limit(launches).toArray();
    CUdeviceptr y = raw.onDevice(masks.data());
    IntConsumer launch = flip.bare(y);
    Runnable step =
        prepare.apply(
            () -> {
              for (int mask : each) {
                launch.accept(mask);
              }
            });
    return Masks.repeating(
        steps,
        count ->
            raw.finish(
                () -> {
                  for (int i = 0; i < count; i++) {
                    step.run();
                  }
                }),
        () -> raw.expect(masks.expected(), y));
  }
}

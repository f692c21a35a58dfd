package dev.ferry.tck.toy;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.Graph;
import dev.ferry.spi.GraphNode;
import dev.ferry.spi.KernelArgument;
import dev.ferry.spi.Region;
import dev.ferry.spi.TimedMarker;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;

/** A correct queue with every optional method. */
public class FullQueue extends ToyQueue {
  public FullQueue(ToyDriver driver) {
    super(driver);
  }

  @Override
  public boolean tryCopy(Region source, Region target) {
    submit(() -> copy(source, source.byteOffset(), target, target.byteOffset(), 0));
    return true;
  }

  private static void copy(Region source, long from, Region target, long to, int axis) {
    if (axis == target.rank()) {
      new Copy(source.memory(), from, target.memory(), to, target.runBytes()).run();
      return;
    }
    for (long k = 0; k < target.extent(axis); k++) {
      copy(
          source,
          from + k * source.byteStride(axis),
          target,
          to + k * target.byteStride(axis),
          axis + 1);
    }
  }

  @Override
  public boolean tryFill(Region target, byte[] pattern) {
    submit(() -> fill(target, target.byteOffset(), 0, pattern));
    return true;
  }

  protected static void fill(Region target, long to, int axis, byte[] pattern) {
    if (axis == target.rank()) {
      MemorySegment bytes = ToyMemory.bytesOf(target.memory());
      for (long at = 0; at < target.runBytes(); at += pattern.length) {
        MemorySegment.copy(pattern, 0, bytes, JAVA_BYTE, to + at, pattern.length);
      }
      return;
    }
    for (long k = 0; k < target.extent(axis); k++) {
      fill(target, to + k * target.byteStride(axis), axis + 1, pattern);
    }
  }

  @Override
  public Optional<TimedMarker> tryRecordTimed() {
    return Optional.of(record());
  }

  @Override
  public void launch(CompiledKernel kernel, long workItems, List<KernelArgument> arguments) {
    submit(() -> ((ToyKernel) kernel).run(workItems, arguments));
  }

  @Override
  public void replay(Graph graph) {
    for (GraphNode node : ((FullDriver.ToyGraph) graph).nodes()) {
      switch (node) {
        case GraphNode.Copy copy -> tryCopy(copy.source(), copy.target());
        case GraphNode.Fill fill -> tryFill(fill.target(), fill.pattern());
        case GraphNode.Launch launch ->
            launch(launch.kernel(), launch.workItems(), launch.arguments());
      }
    }
  }

  @Override
  public void run(Runnable task) {
    submit(task);
  }

  @Override
  public List<Object> nativeHandles() {
    return List.of(0L);
  }
}

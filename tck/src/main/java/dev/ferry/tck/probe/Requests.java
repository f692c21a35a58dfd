package dev.ferry.tck.probe;

import dev.ferry.spi.GraphNode;
import dev.ferry.spi.KernelArgument;
import dev.ferry.spi.Region;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/**
 * Checks commands for a queue or a graph, and returns them in the real driver's objects. It adds
 * the probe's own objects to {@code used}.
 */
record Requests(Watch watch, Collection<Resource> used) {
  GraphNode unwrap(GraphNode node) {
    return switch (node) {
      case GraphNode.Copy copy -> {
        watch.require(
            copy.source().rank() == 0 || !(isPinned(copy.source()) || isPinned(copy.target())),
            () -> "it put a strided copy of pinned memory in a graph");
        yield copy(copy.source(), copy.target());
      }
      case GraphNode.Fill fill ->
          new GraphNode.Fill(fill(fill.target(), fill.pattern()), fill.pattern());
      case GraphNode.Launch launch -> launch(launch);
    };
  }

  GraphNode.Copy copy(Region source, Region target) {
    checkSides((ProbeMemory) source.memory(), (ProbeMemory) target.memory());
    boolean legal = source.rank() == target.rank() && source.runBytes() == target.runBytes();
    for (int axis = 0; legal && axis < target.rank(); axis++) {
      legal =
          source.extent(axis) == target.extent(axis)
              && (axis == 0 || target.byteStride(axis - 1) > target.byteStride(axis));
    }
    if (source.rank() == 0 && source.memory() == target.memory()) {
      legal &= Math.abs(source.byteOffset() - target.byteOffset()) >= source.runBytes();
    }
    watch.require(legal, () -> "it copied " + source + " to " + target);
    return new GraphNode.Copy(region(source), region(target));
  }

  void checkSides(ProbeMemory source, ProbeMemory target) {
    watch.require(
        !source.isPinned() || !target.isPinned(),
        () -> "it asked for a copy from pinned to pinned memory");
  }

  Region fill(Region target, byte[] pattern) {
    watch.require(
        !isPinned(target) && target.alignment() % pattern.length == 0,
        () ->
            "it filled %s of %s with %s bytes".formatted(target, target.memory(), pattern.length));
    return region(target);
  }

  GraphNode.Launch launch(GraphNode.Launch launch) {
    watch.require(launch.workItems() > 0, () -> "it launched " + launch.workItems() + " items");
    ProbeKernel kernel = (ProbeKernel) launch.kernel();
    used.add(kernel);
    List<KernelArgument> unwrapped = new ArrayList<>();
    for (KernelArgument argument : launch.arguments()) {
      if (argument instanceof KernelArgument.Array array) {
        ProbeMemory memory = (ProbeMemory) array.memory();
        used.add(memory);
        unwrapped.add(
            new KernelArgument.Array(memory.unwrap(array.byteOffset(), 1), array.byteOffset()));
      } else {
        unwrapped.add(argument);
      }
    }
    return new GraphNode.Launch(kernel.unwrap(), launch.workItems(), unwrapped);
  }

  private Region region(Region region) {
    ProbeMemory memory = (ProbeMemory) region.memory();
    used.add(memory);
    return memory.unwrap(region);
  }

  private static boolean isPinned(Region region) {
    return ((ProbeMemory) region.memory()).isPinned();
  }

  Resource[] resources() {
    return used.toArray(Resource[]::new);
  }
}

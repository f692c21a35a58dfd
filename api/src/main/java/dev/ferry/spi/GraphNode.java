package dev.ferry.spi;

import java.util.List;

/**
 * One command of a {@link Graph}. {@link Driver#tryBuildGraph} is given these three kinds alone, in
 * later versions too, so a {@code switch} over them needs no default.
 */
public sealed interface GraphNode {
  /**
   * A copy between regions that do not overlap. At rank 0 it means what {@link CommandQueue#copy}
   * does. At any other it means what {@link CommandQueue#tryCopy} does, and both sides are device
   * memory.
   */
  final class Copy implements GraphNode {
    private final Region source;
    private final Region target;

    /** A copy between two regions with the same extents and run size. */
    public Copy(Region source, Region target) {
      this.source = source;
      this.target = target;
    }

    /** Returns the bytes that are read. */
    public Region source() {
      return source;
    }

    /** Returns the bytes that are written. */
    public Region target() {
      return target;
    }
  }

  /** A fill of device memory, as by {@link CommandQueue#tryFill}. */
  final class Fill implements GraphNode {
    private final Region target;
    private final byte[] pattern;

    /** A fill that repeats {@code pattern} over {@code target}. */
    public Fill(Region target, byte[] pattern) {
      this.target = target;
      this.pattern = pattern.clone();
    }

    /** Returns the bytes that are written. */
    public Region target() {
      return target;
    }

    /** Returns a copy of the pattern. */
    public byte[] pattern() {
      return pattern.clone();
    }
  }

  /** A launch, as by {@link CommandQueue#launch}. */
  final class Launch implements GraphNode {
    private final CompiledKernel kernel;
    private final long workItems;
    private final List<KernelArgument> arguments;

    /** A launch of {@code kernel}, with an argument for each of its parameters. */
    public Launch(CompiledKernel kernel, long workItems, List<KernelArgument> arguments) {
      this.kernel = kernel;
      this.workItems = workItems;
      this.arguments = List.copyOf(arguments);
    }

    /** Returns the kernel. */
    public CompiledKernel kernel() {
      return kernel;
    }

    /** Returns the number of items, which is at least 1. */
    public long workItems() {
      return workItems;
    }

    /** Returns the arguments. */
    public List<KernelArgument> arguments() {
      return arguments;
    }
  }
}

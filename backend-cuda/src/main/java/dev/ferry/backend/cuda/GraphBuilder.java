package dev.ferry.backend.cuda;

import static java.lang.foreign.MemoryLayout.paddingLayout;
import static java.lang.foreign.MemoryLayout.structLayout;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_UNIFIED;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_VALUE;
import static jcuda.driver.CUresult.CUDA_ERROR_NOT_SUPPORTED;

import dev.ferry.spi.Graph;
import dev.ferry.spi.GraphNode;
import dev.ferry.spi.Region;
import java.lang.foreign.Arena;
import java.lang.foreign.MemoryLayout.PathElement;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Builds a graph as a chain, node by node. A stream capture would be shorter to write, but while
 * one is open any other thread that synchronizes the context gets an error.
 */
final class GraphBuilder implements AutoCloseable {
  /** A chain of kernels alone starts soonest, so only a large fill is left to the driver's own. */
  private static final long MIN_MEMSET_BYTES = 64 << 10;

  /** {@code CUDA_KERNEL_NODE_PARAMS_v2}. Here and below, fields that stay 0 are padding. */
  private static final StructLayout KERNEL =
      structLayout(
          JAVA_LONG.withName("func"),
          JAVA_INT.withName("gridDimX"),
          JAVA_INT.withName("gridDimY"),
          JAVA_INT.withName("gridDimZ"),
          JAVA_INT.withName("blockDimX"),
          JAVA_INT.withName("blockDimY"),
          JAVA_INT.withName("blockDimZ"),
          paddingLayout(8),
          JAVA_LONG.withName("kernelParams"),
          paddingLayout(24));

  /** Either half of the start of a {@code CUDA_MEMCPY3D}. */
  private static final StructLayout SIDE =
      structLayout(
          paddingLayout(32),
          JAVA_INT.withName("MemoryType"),
          paddingLayout(12),
          JAVA_LONG.withName("Device"),
          paddingLayout(16),
          JAVA_LONG.withName("Pitch"),
          JAVA_LONG.withName("Height"));

  private static final StructLayout MEMCPY =
      structLayout(
          SIDE.withName("src"),
          SIDE.withName("dst"),
          JAVA_LONG.withName("WidthInBytes"),
          JAVA_LONG.withName("Height"),
          JAVA_LONG.withName("Depth"));

  /** {@code CUDA_MEMSET_NODE_PARAMS}. */
  private static final StructLayout MEMSET =
      structLayout(
          JAVA_LONG.withName("dst"),
          paddingLayout(8),
          JAVA_INT.withName("value"),
          JAVA_INT.withName("elementSize"),
          JAVA_LONG.withName("width"),
          JAVA_LONG.withName("height"));

  private final Context context;
  private final StridedKernels kernels;
  private final Launcher launcher;
  private final Arena arena;
  private final MemorySegment result;
  private final long graph;
  private MemorySegment last = MemorySegment.NULL;

  private GraphBuilder(Context context, StridedKernels kernels, Arena arena) {
    this.context = context;
    this.kernels = kernels;
    this.arena = arena;
    launcher = new Launcher(context.gpu(), this::addKernel);
    result = arena.allocate(JAVA_LONG);
    context.create("cuGraphCreate", () -> GraphDowncalls.cuGraphCreate(result));
    graph = result.get(JAVA_LONG, 0);
  }

  /** Returns nothing if the driver will not have one of the copies in a graph. */
  static Optional<Graph> tryBuild(Context context, StridedKernels kernels, List<GraphNode> nodes) {
    try (Arena arena = Arena.ofConfined();
        GraphBuilder builder = new GraphBuilder(context, kernels, arena)) {
      for (GraphNode node : nodes) {
        if (!builder.tryAdd(node)) {
          return Optional.empty();
        }
      }
      return Optional.of(builder.instantiate());
    }
  }

  private boolean tryAdd(GraphNode node) {
    switch (node) {
      case GraphNode.Copy copy when copy.source().rank() == 0 -> {
        return tryAddMemcpy(copy.source(), copy.target());
      }
      case GraphNode.Copy copy -> kernels.copy(launcher, copy.source(), copy.target());
      case GraphNode.Fill fill -> addFill(fill.target(), fill.pattern());
      case GraphNode.Launch launch ->
          launcher.launch((CudaKernel) launch.kernel(), launch.workItems(), launch.arguments());
    }
    return true;
  }

  private void addKernel(long function, int blocks, MemorySegment parameters) {
    MemorySegment node =
        new Struct(arena, KERNEL)
            .set(function, "func")
            .set(blocks, "gridDimX")
            .set(1, "gridDimY")
            .set(1, "gridDimZ")
            .set(Launcher.THREADS, "blockDimX")
            .set(1, "blockDimY")
            .set(1, "blockDimZ")
            .set(parameters.address(), "kernelParams")
            .bytes();
    context.create(
        "cuGraphAddKernelNode",
        () -> GraphDowncalls.cuGraphAddKernelNode(result, graph, last, node));
    advance();
  }

  /** A node is a box of one row. It may be too wide for that, or be of managed memory. */
  private boolean tryAddMemcpy(Region source, Region target) {
    long bytes = source.runBytes();
    Struct box = new Struct(arena, MEMCPY).set(bytes, "WidthInBytes").set(1, "Height");
    box.set(1, "Depth");
    for (String side : List.of("src", "dst")) {
      box.set(CU_MEMORYTYPE_UNIFIED, side, "MemoryType")
          .set(CudaMemory.address(side.equals("src") ? source : target), side, "Device")
          .set(bytes, side, "Pitch")
          .set(1, side, "Height");
    }
    int status =
        context.status(
            () ->
                GraphDowncalls.cuGraphAddMemcpyNode(
                    result, graph, last, box.bytes(), context.handle()));
    if (status == CUDA_ERROR_INVALID_VALUE || status == CUDA_ERROR_NOT_SUPPORTED) {
      return false;
    }
    Status.checkCreated("cuGraphAddMemcpyNode", status);
    advance();
    return true;
  }

  private void addFill(Region target, byte[] pattern) {
    if (target.byteSize() < MIN_MEMSET_BYTES || !Memsets.canFill(target, pattern)) {
      kernels.fill(launcher, target, pattern);
      return;
    }
    int period = Memsets.period(pattern);
    MemorySegment node =
        new Struct(arena, MEMSET)
            .set(CudaMemory.address(target), "dst")
            .set(Memsets.value(pattern), "value")
            .set(period, "elementSize")
            .set(target.runBytes() / period, "width")
            .set(1, "height")
            .bytes();
    context.create(
        "cuGraphAddMemsetNode",
        () -> GraphDowncalls.cuGraphAddMemsetNode(result, graph, last, node, context.handle()));
    advance();
  }

  /** Has the next node follow the one that was just added. */
  private void advance() {
    last = arena.allocateFrom(JAVA_LONG, result.get(JAVA_LONG, 0));
  }

  private Graph instantiate() {
    context.create("cuGraphInstantiate", () -> GraphDowncalls.cuGraphInstantiate(result, graph));
    return new CudaGraph(context, result.get(JAVA_LONG, 0));
  }

  /** The executable graph is a copy, which needs the nodes no more. */
  @Override
  public void close() {
    context.release("cuGraphDestroy", () -> GraphDowncalls.cuGraphDestroy(graph));
  }

  /** A C struct that starts as zeros, whose integer fields are set by name. */
  private record Struct(StructLayout layout, MemorySegment bytes) {
    Struct(Arena arena, StructLayout layout) {
      this(layout, arena.allocate(layout));
    }

    Struct set(long value, String... path) {
      PathElement[] field =
          Arrays.stream(path).map(PathElement::groupElement).toArray(PathElement[]::new);
      if (layout.select(field).byteSize() == Integer.BYTES) {
        bytes.set(JAVA_INT, layout.byteOffset(field), (int) value);
      } else {
        bytes.set(JAVA_LONG, layout.byteOffset(field), value);
      }
      return this;
    }
  }
}

package dev.ferry.backend.cuda;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * The calls about graphs, whose kernels are raw handles that JCuda cannot take. They are linked
 * apart from {@link Downcalls} because most programs never make them.
 */
final class GraphDowncalls {
  private static final MethodHandle CREATE = Downcalls.bind("cuGraphCreate", ADDRESS, JAVA_INT);
  private static final MethodHandle ADD_KERNEL =
      Downcalls.bind("cuGraphAddKernelNode_v2", ADDRESS, JAVA_LONG, ADDRESS, JAVA_LONG, ADDRESS);
  private static final MethodHandle ADD_MEMCPY = bindWithContext("cuGraphAddMemcpyNode");
  private static final MethodHandle ADD_MEMSET = bindWithContext("cuGraphAddMemsetNode");
  private static final MethodHandle INSTANTIATE =
      Downcalls.bind("cuGraphInstantiateWithFlags", ADDRESS, JAVA_LONG, JAVA_LONG);
  private static final MethodHandle DESTROY = Downcalls.bind("cuGraphDestroy", JAVA_LONG);
  private static final MethodHandle LAUNCH = Downcalls.bind("cuGraphLaunch", JAVA_LONG, JAVA_LONG);
  private static final MethodHandle DESTROY_EXEC = Downcalls.bind("cuGraphExecDestroy", JAVA_LONG);

  private GraphDowncalls() {}

  private static MethodHandle bindWithContext(String name) {
    return Downcalls.bind(name, ADDRESS, JAVA_LONG, ADDRESS, JAVA_LONG, ADDRESS, JAVA_LONG);
  }

  static int cuGraphCreate(MemorySegment result) throws Throwable {
    return (int) CREATE.invokeExact(result, 0);
  }

  /** Here and below, {@code after} holds the handles of the nodes that the new one follows. */
  static int cuGraphAddKernelNode(
      MemorySegment result, long graph, MemorySegment after, MemorySegment parameters)
      throws Throwable {
    return (int) ADD_KERNEL.invokeExact(result, graph, after, count(after), parameters);
  }

  static int cuGraphAddMemcpyNode(
      MemorySegment result, long graph, MemorySegment after, MemorySegment parameters, long context)
      throws Throwable {
    return (int) ADD_MEMCPY.invokeExact(result, graph, after, count(after), parameters, context);
  }

  static int cuGraphAddMemsetNode(
      MemorySegment result, long graph, MemorySegment after, MemorySegment parameters, long context)
      throws Throwable {
    return (int) ADD_MEMSET.invokeExact(result, graph, after, count(after), parameters, context);
  }

  private static long count(MemorySegment handles) {
    return handles.byteSize() / Long.BYTES;
  }

  static int cuGraphInstantiate(MemorySegment result, long graph) throws Throwable {
    return (int) INSTANTIATE.invokeExact(result, graph, 0L);
  }

  static int cuGraphDestroy(long graph) throws Throwable {
    return (int) DESTROY.invokeExact(graph);
  }

  static int cuGraphLaunch(long executable, long stream) throws Throwable {
    return (int) LAUNCH.invokeExact(executable, stream);
  }

  static int cuGraphExecDestroy(long executable) throws Throwable {
    return (int) DESTROY_EXEC.invokeExact(executable);
  }
}

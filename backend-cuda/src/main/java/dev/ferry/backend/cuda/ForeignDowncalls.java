package dev.ferry.backend.cuda;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * The calls about other libraries' and other devices' memory, whose pointers and results JCuda
 * hides. They are linked apart from {@link Downcalls} because most programs never make them.
 */
final class ForeignDowncalls {
  private static final MethodHandle ATTRIBUTES =
      Downcalls.bind("cuPointerGetAttributes", JAVA_INT, ADDRESS, ADDRESS, JAVA_LONG);
  private static final MethodHandle REGISTER =
      Downcalls.bind("cuMemHostRegister_v2", JAVA_LONG, JAVA_LONG, JAVA_INT);
  private static final MethodHandle UNREGISTER = Downcalls.bind("cuMemHostUnregister", JAVA_LONG);
  private static final MethodHandle CAN_ACCESS =
      Downcalls.bind("cuDeviceCanAccessPeer", ADDRESS, JAVA_INT, JAVA_INT);
  private static final MethodHandle ENABLE_ACCESS =
      Downcalls.bind("cuCtxEnablePeerAccess", JAVA_LONG, JAVA_INT);

  private ForeignDowncalls() {}

  static int cuPointerGetAttributes(
      int count, MemorySegment attributes, MemorySegment results, long address) throws Throwable {
    return (int) ATTRIBUTES.invokeExact(count, attributes, results, address);
  }

  static int cuMemHostRegister(long address, long byteSize, int flags) throws Throwable {
    return (int) REGISTER.invokeExact(address, byteSize, flags);
  }

  static int cuMemHostUnregister(long address) throws Throwable {
    return (int) UNREGISTER.invokeExact(address);
  }

  static int cuDeviceCanAccessPeer(MemorySegment result, int device, int peer) throws Throwable {
    return (int) CAN_ACCESS.invokeExact(result, device, peer);
  }

  static int cuCtxEnablePeerAccess(long peerContext) throws Throwable {
    return (int) ENABLE_ACCESS.invokeExact(peerContext, 0);
  }
}

package dev.ferry.backend.cuda;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;

/**
 * The driver calls that JCuda does not do well. CUDA is 64-bit only, so handles and addresses pass
 * as {@code long}s, which cost no allocation.
 */
final class Downcalls {
  private static final SymbolLookup DRIVER = Platform.load(Platform.DRIVER_LIBRARY).orElseThrow();

  // These are needed before JCuda is loaded, to learn whether it should be.
  private static final MethodHandle INIT = bind("cuInit", JAVA_INT);
  private static final MethodHandle VERSION = bind("cuDriverGetVersion", ADDRESS);
  private static final MethodHandle ERROR_NAME = bind("cuGetErrorName", JAVA_INT, ADDRESS);
  private static final MethodHandle ERROR_STRING = bind("cuGetErrorString", JAVA_INT, ADDRESS);

  // These are made for each command or poll, where JNI and JCuda's pointer objects cost too much.
  private static final MethodHandle PUSH = bind("cuCtxPushCurrent_v2", JAVA_LONG);
  private static final MethodHandle POP = bind("cuCtxPopCurrent_v2", JAVA_LONG);
  private static final MethodHandle CAPTURE_MODE =
      bind("cuThreadExchangeStreamCaptureMode", ADDRESS);
  private static final MethodHandle QUERY = bind("cuEventQuery", JAVA_LONG);
  private static final MethodHandle RECORD = bind("cuEventRecord", JAVA_LONG, JAVA_LONG);
  private static final MethodHandle WAIT =
      bind("cuStreamWaitEvent", JAVA_LONG, JAVA_LONG, JAVA_INT);
  private static final MethodHandle MEMCPY =
      bind("cuMemcpyAsync", JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG);
  private static final MethodHandle LAUNCH =
      bind(
          "cuLaunchKernel",
          JAVA_LONG,
          JAVA_INT,
          JAVA_INT,
          JAVA_INT,
          JAVA_INT,
          JAVA_INT,
          JAVA_INT,
          JAVA_INT,
          JAVA_LONG,
          ADDRESS,
          JAVA_LONG);

  // JCuda's loses the name under -Xcheck:jni.
  private static final MethodHandle NAME = bind("cuDeviceGetName", ADDRESS, JAVA_INT, JAVA_INT);

  // JCuda's allocation throws from 2 GiB up, and leaks.
  private static final MethodHandle HOST_ALLOC =
      bind("cuMemHostAlloc", ADDRESS, JAVA_LONG, JAVA_INT);
  private static final MethodHandle FREE_HOST = bind("cuMemFreeHost", JAVA_LONG);

  // JCuda's load holds off the garbage collector for as long as the driver compiles.
  private static final MethodHandle LOAD = bind("cuModuleLoadData", ADDRESS, ADDRESS);
  private static final MethodHandle FUNCTION =
      bind("cuModuleGetFunction", ADDRESS, JAVA_LONG, ADDRESS);
  private static final MethodHandle UNLOAD = bind("cuModuleUnload", JAVA_LONG);

  private Downcalls() {}

  static MethodHandle bind(String name, MemoryLayout... parameters) {
    return Platform.bind(DRIVER, name, parameters);
  }

  static int cuInit(int flags) throws Throwable {
    return (int) INIT.invokeExact(flags);
  }

  static int cuDriverGetVersion(MemorySegment result) throws Throwable {
    return (int) VERSION.invokeExact(result);
  }

  static int cuGetErrorName(int status, MemorySegment result) throws Throwable {
    return (int) ERROR_NAME.invokeExact(status, result);
  }

  static int cuGetErrorString(int status, MemorySegment result) throws Throwable {
    return (int) ERROR_STRING.invokeExact(status, result);
  }

  static int cuDeviceGetName(MemorySegment result, int length, int device) throws Throwable {
    return (int) NAME.invokeExact(result, length, device);
  }

  static int cuCtxPushCurrent(long context) {
    try {
      return (int) PUSH.invokeExact(context);
    } catch (Throwable e) {
      throw Call.rethrow(e);
    }
  }

  static int cuCtxPopCurrent(long resultAddress) {
    try {
      return (int) POP.invokeExact(resultAddress);
    } catch (Throwable e) {
      throw Call.rethrow(e);
    }
  }

  static int cuThreadExchangeStreamCaptureMode(MemorySegment mode) throws Throwable {
    return (int) CAPTURE_MODE.invokeExact(mode);
  }

  static int cuEventQuery(long event) throws Throwable {
    return (int) QUERY.invokeExact(event);
  }

  static int cuEventRecord(long event, long stream) throws Throwable {
    return (int) RECORD.invokeExact(event, stream);
  }

  static int cuStreamWaitEvent(long stream, long event) throws Throwable {
    return (int) WAIT.invokeExact(stream, event, 0);
  }

  static int cuMemcpyAsync(long target, long source, long byteSize, long stream) throws Throwable {
    return (int) MEMCPY.invokeExact(target, source, byteSize, stream);
  }

  /** Launches a one-dimensional grid, with no dynamic shared memory. */
  static int cuLaunchKernel(
      long function, int blocks, int threads, long stream, MemorySegment parameters)
      throws Throwable {
    return (int)
        LAUNCH.invokeExact(function, blocks, 1, 1, threads, 1, 1, 0, stream, parameters, 0L);
  }

  static int cuMemHostAlloc(MemorySegment result, long byteSize, int flags) throws Throwable {
    return (int) HOST_ALLOC.invokeExact(result, byteSize, flags);
  }

  static int cuMemFreeHost(long address) throws Throwable {
    return (int) FREE_HOST.invokeExact(address);
  }

  static int cuModuleLoadData(MemorySegment result, MemorySegment image) throws Throwable {
    return (int) LOAD.invokeExact(result, image);
  }

  static int cuModuleGetFunction(MemorySegment result, long module, MemorySegment name)
      throws Throwable {
    return (int) FUNCTION.invokeExact(result, module, name);
  }

  static int cuModuleUnload(long module) throws Throwable {
    return (int) UNLOAD.invokeExact(module);
  }
}

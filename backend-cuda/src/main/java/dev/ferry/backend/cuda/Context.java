package dev.ferry.backend.cuda;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static jcuda.driver.CUresult.CUDA_SUCCESS;

import java.lang.foreign.Arena;
import java.util.List;
import jcuda.driver.CUcontext;
import jcuda.driver.JCudaDriver;

/**
 * A reference to a device's primary context, which other CUDA code in the process shares. It is
 * pushed for each call and popped after it, so every thread keeps the context that it had.
 */
final class Context implements AutoCloseable {
  /** Where pops write the context that nobody reads. cuda.h does not say that null will do. */
  private static final long POPPED = Arena.global().allocate(ADDRESS).address();

  private final Gpu gpu;
  private final CUcontext context = new CUcontext();
  private final long handle;

  Context(Gpu gpu) {
    this.gpu = gpu;
    Status.check(
        "cuDevicePrimaryCtxRetain",
        () -> JCudaDriver.cuDevicePrimaryCtxRetain(context, gpu.device()));
    handle = Handles.raw(context);
  }

  Gpu gpu() {
    return gpu;
  }

  List<Object> nativeHandles() {
    return List.of(handle, context);
  }

  void call(String name, Call call) {
    Status.check(name, status(call));
  }

  /** As {@link #call}, but a shortage leaves the device usable. */
  void create(String name, Call call) {
    Status.checkCreated(name, status(call));
  }

  /** As {@link #call}, but quiet on a device that has failed. */
  void release(String name, Call call) {
    Status.checkReleased(name, status(call));
  }

  int status(Call call) {
    return Thread.currentThread().isVirtual()
        ? Carrier.hold(() -> whileCurrent(call))
        : whileCurrent(call);
  }

  private int whileCurrent(Call call) {
    int status = Downcalls.cuCtxPushCurrent(handle);
    if (status != CUDA_SUCCESS) {
      return status;
    }
    int popped;
    try {
      status = Status.of(call);
    } finally {
      popped = Downcalls.cuCtxPopCurrent(POPPED);
    }
    return status != CUDA_SUCCESS ? status : popped;
  }

  @Override
  public void close() {
    Status.checkReleased(
        "cuDevicePrimaryCtxRelease",
        Status.of(() -> JCudaDriver.cuDevicePrimaryCtxRelease(gpu.device())));
  }
}

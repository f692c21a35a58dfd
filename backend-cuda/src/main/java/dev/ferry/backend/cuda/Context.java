package dev.ferry.backend.cuda;

import java.util.List;
import jcuda.driver.CUcontext;
import jcuda.driver.JCudaDriver;

/**
 * A reference to a device's primary context, which other CUDA code in the process shares. It is
 * pushed for each call and popped after it, so every thread keeps the context that it had.
 */
final class Context implements AutoCloseable {
  private final Gpu gpu;
  private final CUcontext context = new CUcontext();
  private final long handle;
  private volatile boolean prints;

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

  /** Notes that a kernel which calls {@code printf} has been loaded. */
  void expectOutput() {
    prints = true;
  }

  boolean expectsOutput() {
    return prints;
  }

  long handle() {
    return handle;
  }

  List<Object> nativeHandles() {
    return List.of(handle, context);
  }

  /** Makes a call that puts work on a stream. */
  void queue(String name, Call call) {
    Status.check(name, queueStatus(call));
  }

  /** Makes any other call. */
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
    return queueStatus(() -> ThreadState.ignoringCaptures(call));
  }

  int queueStatus(Call call) {
    return Thread.currentThread().isVirtual()
        ? Carrier.hold(() -> ThreadState.inContext(handle, call))
        : ThreadState.inContext(handle, call);
  }

  /** Runs a user's code on this platform thread. */
  void lend(Runnable action) {
    ThreadState.lendContext(handle, action);
  }

  @Override
  public void close() {
    Status.checkReleased(
        "cuDevicePrimaryCtxRelease",
        Status.of(() -> JCudaDriver.cuDevicePrimaryCtxRelease(gpu.device())));
  }
}

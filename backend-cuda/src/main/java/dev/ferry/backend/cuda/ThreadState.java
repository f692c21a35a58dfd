package dev.ferry.backend.cuda;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static jcuda.driver.CUresult.CUDA_SUCCESS;
import static jcuda.driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import jcuda.driver.CUcontext;
import jcuda.driver.JCudaDriver;

/** Sets what CUDA keeps for each OS thread, for one call, and puts it back as other code had it. */
final class ThreadState {
  // A pop writes a context that nobody reads, and cuda.h does not say that null will do. Threads
  // that shared one place would fight over its cache line.
  private static final int PLACES = 64;
  private static final long PLACE_BYTES = 128;
  private static final long POPPED = Arena.global().allocate(PLACES * PLACE_BYTES, 8).address();

  private ThreadState() {}

  static int inContext(long context, Call call) {
    int status = Downcalls.cuCtxPushCurrent(context);
    if (status != CUDA_SUCCESS) {
      return status;
    }
    int popped;
    try {
      status = Status.of(call);
    } finally {
      popped = pop();
    }
    return status != CUDA_SUCCESS ? status : popped;
  }

  /** As {@link #inContext}, for code that may push, pop or replace contexts and not undo that. */
  static void lendContext(long context, Runnable action) {
    long before = currentContext();
    Status.check("cuCtxPushCurrent", Downcalls.cuCtxPushCurrent(context));
    try {
      action.run();
    } finally {
      long current = currentContext();
      if (current == context) {
        current = popToNext();
      }
      while (current != before && current != 0) {
        current = popToNext();
      }
      if (current != before) {
        Status.check("cuCtxPushCurrent", Downcalls.cuCtxPushCurrent(before));
      }
    }
  }

  /**
   * While other code captures a graph, CUDA by default refuses to let any thread allocate, free or
   * wait, and spoils the capture if one tries.
   */
  static int ignoringCaptures(Call call) throws Throwable {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment mode = arena.allocateFrom(JAVA_INT, CU_STREAM_CAPTURE_MODE_RELAXED);
      int status = Downcalls.cuThreadExchangeStreamCaptureMode(mode);
      if (status != CUDA_SUCCESS) {
        return status;
      }
      try {
        return call.run();
      } finally {
        Downcalls.cuThreadExchangeStreamCaptureMode(mode);
      }
    }
  }

  static long currentContext() {
    CUcontext context = new CUcontext();
    Status.check("cuCtxGetCurrent", () -> JCudaDriver.cuCtxGetCurrent(context));
    return Handles.raw(context);
  }

  private static long popToNext() {
    Status.check("cuCtxPopCurrent", pop());
    return currentContext();
  }

  private static int pop() {
    long place = Thread.currentThread().threadId() & (PLACES - 1);
    return Downcalls.cuCtxPopCurrent(POPPED + place * PLACE_BYTES);
  }
}

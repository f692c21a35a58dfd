package dev.ferry.benchmarks.raw;

import dev.ferry.benchmarks.harness.Rig;
import java.lang.foreign.MemorySegment;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUevent_flags;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import jcuda.driver.CUstream_flags;
import jcuda.driver.JCudaDriver;

/**
 * JCuda in the context that Ferry opened, with a stream and buffers of its own. The context is
 * current only inside {@link #inContext}, so that Ferry's contenders pay for setting it themselves.
 */
public final class RawCuda implements Raw<CUdeviceptr, Pointer> {
  private final Rig rig;
  private final CUcontext context;
  private final CUstream stream;

  /** Joins the context of the rig's CUDA device. */
  public RawCuda(Rig rig) {
    this.rig = rig;
    context = rig.context(CUcontext.class);
    stream = newStream();
  }

  CUstream newStream() {
    CUstream made = new CUstream();
    inContext(() -> check(JCudaDriver.cuStreamCreate(made, CUstream_flags.CU_STREAM_NON_BLOCKING)));
    rig.own(() -> inContext(() -> check(JCudaDriver.cuStreamDestroy(made))));
    return made;
  }

  /** Makes an event that keeps no time, which is the cheapest kind. */
  CUevent newEvent() {
    CUevent made = new CUevent();
    inContext(() -> check(JCudaDriver.cuEventCreate(made, CUevent_flags.CU_EVENT_DISABLE_TIMING)));
    rig.own(() -> inContext(() -> check(JCudaDriver.cuEventDestroy(made))));
    return made;
  }

  /** Throws unless {@code status} is success. */
  public static void check(int status) {
    if (status != CUresult.CUDA_SUCCESS) {
      throw new IllegalStateException("A baseline got " + CUresult.stringFor(status));
    }
  }

  /** Returns the stream that this class's copies use. */
  public CUstream stream() {
    return stream;
  }

  /** Makes {@code calls} with the context current. */
  public void inContext(Runnable calls) {
    check(JCudaDriver.cuCtxPushCurrent(context));
    try {
      calls.run();
    } finally {
      check(JCudaDriver.cuCtxPopCurrent(new CUcontext()));
    }
  }

  /** Makes {@code calls} with the context current, and waits for {@link #stream()}. */
  public void finish(Runnable calls) {
    inContext(
        () -> {
          calls.run();
          check(JCudaDriver.cuStreamSynchronize(stream));
        });
  }

  @Override
  public CUdeviceptr allocate(int byteSize) {
    CUdeviceptr buffer = new CUdeviceptr();
    inContext(() -> check(JCudaDriver.cuMemAlloc(buffer, byteSize)));
    rig.own(() -> inContext(() -> check(JCudaDriver.cuMemFree(buffer))));
    return buffer;
  }

  @Override
  public Pointer allocatePinned(int byteSize) {
    Pointer buffer = new Pointer();
    inContext(() -> check(JCudaDriver.cuMemHostAlloc(buffer, byteSize, 0)));
    rig.own(() -> inContext(() -> check(JCudaDriver.cuMemFreeHost(buffer))));
    return buffer;
  }

  @Override
  public MemorySegment segment(Pointer pinned) {
    return MemorySegment.ofBuffer(pinned.getByteBuffer());
  }

  @Override
  public void upload(byte[] source, CUdeviceptr target) {
    inContext(
        () -> {
          check(JCudaDriver.cuMemcpyHtoD(target, Pointer.to(source), source.length));
          // From pageable memory, the call may return before the last piece has arrived.
          check(JCudaDriver.cuCtxSynchronize());
        });
  }

  @Override
  public void download(CUdeviceptr source, byte[] target) {
    inContext(() -> check(JCudaDriver.cuMemcpyDtoH(Pointer.to(target), source, target.length)));
  }

  @Override
  public void uploadPinned(Pointer source, CUdeviceptr target, int byteSize) {
    finish(() -> check(JCudaDriver.cuMemcpyHtoDAsync(target, source, byteSize, stream)));
  }

  @Override
  public void downloadPinned(CUdeviceptr source, Pointer target, int byteSize) {
    finish(() -> check(JCudaDriver.cuMemcpyDtoHAsync(target, source, byteSize, stream)));
  }

  @Override
  public void copy(CUdeviceptr source, CUdeviceptr target, int byteSize) {
    finish(() -> check(JCudaDriver.cuMemcpyDtoDAsync(target, source, byteSize, stream)));
  }
}

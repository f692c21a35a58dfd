package dev.ferry.backend.cuda;

import java.util.List;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.JCudaDriver;

/** Memory on the GPU, which the host cannot touch. */
final class DeviceMemory extends CudaMemory {
  private final Context context;
  private final CUdeviceptr pointer;

  DeviceMemory(Context context, long byteSize) {
    CUdeviceptr allocated = new CUdeviceptr();
    context.create("cuMemAlloc", () -> JCudaDriver.cuMemAlloc(allocated, byteSize));
    super(Handles.raw(allocated));
    this.context = context;
    pointer = allocated;
  }

  /** JCuda's pointers can be overwritten, so each caller gets its own. */
  @Override
  public List<Object> nativeHandles() {
    return List.of(address, pointer.withByteOffset(0));
  }

  @Override
  public void close() {
    context.release("cuMemFree", () -> JCudaDriver.cuMemFree(pointer));
  }
}

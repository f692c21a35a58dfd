package dev.ferry.benchmarks.raw;

import static org.jocl.CL.CL_CONTEXT_DEVICES;
import static org.jocl.CL.CL_MAP_READ;
import static org.jocl.CL.CL_MAP_WRITE;
import static org.jocl.CL.CL_MEM_ALLOC_HOST_PTR;
import static org.jocl.CL.CL_MEM_READ_WRITE;

import dev.ferry.benchmarks.harness.Rig;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_program;

/** JOCL in the context that Ferry opened, with queues and buffers of its own. */
public final class RawOpenCl implements Raw<cl_mem, ByteBuffer> {
  private final Rig rig;
  private final cl_context context;
  private final cl_device_id device = new cl_device_id();
  private final cl_command_queue queue;

  /** Joins the context of the rig's OpenCL device. */
  public RawOpenCl(Rig rig) {
    this.rig = rig;
    context = rig.context(cl_context.class);
    check(
        CL.clGetContextInfo(
            context, CL_CONTEXT_DEVICES, Sizeof.cl_device_id, Pointer.to(device), null));
    queue = newQueue();
  }

  /** Throws unless {@code status} is success. */
  public static void check(int status) {
    if (status != CL.CL_SUCCESS) {
      throw new IllegalStateException("A baseline got " + CL.stringFor_errorCode(status));
    }
  }

  /** Returns the queue that this class's copies use. */
  public cl_command_queue queue() {
    return queue;
  }

  /** Makes an in-order queue. */
  @SuppressWarnings("deprecation") // Its successor is missing from OpenCL 1.2 drivers.
  public cl_command_queue newQueue() {
    int[] status = {0};
    cl_command_queue made = CL.clCreateCommandQueue(context, device, 0, status);
    check(status[0]);
    rig.own(() -> check(CL.clReleaseCommandQueue(made)));
    return made;
  }

  /** Compiles the kernel {@code name} of {@code source}. */
  public cl_kernel compile(String name, String source) {
    int[] status = {0};
    cl_program program =
        CL.clCreateProgramWithSource(context, 1, new String[] {source}, null, status);
    check(status[0]);
    rig.own(() -> check(CL.clReleaseProgram(program)));
    check(CL.clBuildProgram(program, 0, null, null, null, null));
    cl_kernel kernel = CL.clCreateKernel(program, name, status);
    check(status[0]);
    rig.own(() -> check(CL.clReleaseKernel(kernel)));
    return kernel;
  }

  /** Makes a buffer that the caller releases. */
  public cl_mem create(long flags, int byteSize) {
    int[] status = {0};
    cl_mem buffer = CL.clCreateBuffer(context, flags, byteSize, null, status);
    check(status[0]);
    return buffer;
  }

  /** Waits for {@link #queue()}. */
  public void finish() {
    check(CL.clFinish(queue));
  }

  @Override
  public cl_mem allocate(int byteSize) {
    cl_mem buffer = create(CL_MEM_READ_WRITE, byteSize);
    rig.own(() -> check(CL.clReleaseMemObject(buffer)));
    return buffer;
  }

  @Override
  public ByteBuffer allocatePinned(int byteSize) {
    cl_mem buffer = create(CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, byteSize);
    rig.own(() -> check(CL.clReleaseMemObject(buffer)));
    int[] status = {0};
    ByteBuffer mapped =
        CL.clEnqueueMapBuffer(
            queue, buffer, true, CL_MAP_READ | CL_MAP_WRITE, 0, byteSize, 0, null, null, status);
    check(status[0]);
    rig.own(
        () -> {
          check(CL.clEnqueueUnmapMemObject(queue, buffer, mapped, 0, null, null));
          finish();
        });
    return mapped;
  }

  @Override
  public MemorySegment segment(ByteBuffer pinned) {
    return MemorySegment.ofBuffer(pinned);
  }

  @Override
  public void upload(byte[] source, cl_mem target) {
    write(Pointer.to(source), target, source.length);
  }

  @Override
  public void download(cl_mem source, byte[] target) {
    read(source, Pointer.to(target), target.length);
  }

  @Override
  public void uploadPinned(ByteBuffer source, cl_mem target, int byteSize) {
    write(Pointer.to(source), target, byteSize);
  }

  @Override
  public void downloadPinned(cl_mem source, ByteBuffer target, int byteSize) {
    read(source, Pointer.to(target), byteSize);
  }

  @Override
  public void copy(cl_mem source, cl_mem target, int byteSize) {
    check(CL.clEnqueueCopyBuffer(queue, source, target, 0, 0, byteSize, 0, null, null));
    finish();
  }

  private void write(Pointer source, cl_mem target, int byteSize) {
    check(CL.clEnqueueWriteBuffer(queue, target, true, 0, byteSize, source, 0, null, null));
  }

  private void read(cl_mem source, Pointer target, int byteSize) {
    check(CL.clEnqueueReadBuffer(queue, source, true, 0, byteSize, target, 0, null, null));
  }
}

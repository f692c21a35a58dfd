package dev.ferry.backend.opencl.checked;

import dev.ferry.DeviceException;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.backend.opencl.raw.HugePages;
import dev.ferry.backend.opencl.raw.SharedMemoryDowncalls;
import dev.ferry.backend.opencl.raw.SignalHandlers;
import java.lang.foreign.MemorySegment;
import java.util.function.Function;
import java.util.function.IntSupplier;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.cl_buffer_region;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_context_properties;
import org.jocl.cl_device_id;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_platform_id;
import org.jocl.cl_program;
import org.jocl.cl_queue_properties;

/**
 * The calls that make and release the objects of one device's context, for any thread. Those that
 * make something throw {@link DeviceOutOfMemoryException} if there is no room.
 */
public final class Context {
  private static final int CL_QUEUE_PRIORITY_KHR = 0x1096;

  private final cl_device_id device;
  private final Turns turns;
  private final cl_context context;

  public Context(cl_platform_id platform, cl_device_id device, Turns turns) {
    this.device = device;
    this.turns = turns;
    cl_context_properties properties = new cl_context_properties();
    properties.addProperty(CL.CL_CONTEXT_PLATFORM, platform);
    cl_device_id[] devices = {device};
    try (var _ = SignalHandlers.keep()) {
      context =
          create(
              "clCreateContext",
              status -> CL.clCreateContext(properties, 1, devices, null, null, status));
    }
  }

  public cl_context handle() {
    return context;
  }

  public Turns turns() {
    return turns;
  }

  /** Makes an in-order queue. Its successor needs OpenCL 2.0, which macOS does not have. */
  @SuppressWarnings("deprecation")
  public cl_command_queue createQueue(long flags) {
    return create(
        "clCreateCommandQueue", status -> CL.clCreateCommandQueue(context, device, flags, status));
  }

  /** Makes an in-order queue on a device with {@code cl_khr_priority_hints}. */
  public cl_command_queue createQueue(long flags, int priority) {
    cl_queue_properties properties = new cl_queue_properties();
    properties.addProperty(CL.CL_QUEUE_PROPERTIES, flags);
    properties.addProperty(CL_QUEUE_PRIORITY_KHR, priority);
    return create(
        "clCreateCommandQueueWithProperties",
        status -> CL.clCreateCommandQueueWithProperties(context, device, properties, status));
  }

  public cl_mem createBuffer(long flags, long byteSize) {
    return create(
        "clCreateBuffer", status -> CL.clCreateBuffer(context, flags, byteSize, null, status));
  }

  /** Makes a buffer whose storage is the result of {@link #allocateShared}. */
  public cl_mem createBuffer(MemorySegment shared) {
    long flags = CL.CL_MEM_READ_WRITE | CL.CL_MEM_USE_HOST_PTR;
    // JOCL takes an address only from a ByteBuffer, which need not be as long as the storage.
    Pointer address = Pointer.to(shared.asSlice(0, 1).asByteBuffer());
    return create(
        "clCreateBuffer",
        status -> CL.clCreateBuffer(context, flags, shared.byteSize(), address, status));
  }

  public cl_mem createSubBuffer(cl_mem buffer, long byteOffset, long byteSize) {
    cl_buffer_region region = new cl_buffer_region(byteOffset, byteSize);
    return create(
        "clCreateSubBuffer",
        status ->
            CL.clCreateSubBuffer(buffer, 0L, CL.CL_BUFFER_CREATE_TYPE_REGION, region, status));
  }

  /** Returns the number of bytes at whose multiples a sub-buffer may start. */
  public int subBufferAlignment() {
    try (var _ = turns.take()) {
      return Queries.int32(device, CL.CL_DEVICE_MEM_BASE_ADDR_ALIGN) / Byte.SIZE;
    }
  }

  /** Allocates fine-grained shared virtual memory. */
  public MemorySegment allocateShared(long byteSize) {
    long flags = CL.CL_MEM_READ_WRITE | CL.CL_MEM_SVM_FINE_GRAIN_BUFFER;
    try (var _ = turns.take()) {
      long address =
          SharedMemoryDowncalls.clSVMAlloc(context.getNativePointer(), flags, byteSize, 0);
      if (address == 0) {
        throw new DeviceOutOfMemoryException("clSVMAlloc refused " + byteSize + " bytes");
      }
      MemorySegment shared = MemorySegment.ofAddress(address).reinterpret(byteSize);
      HugePages.advise(shared);
      return shared;
    }
  }

  /**
   * Compiles a program.
   *
   * @throws IllegalArgumentException with the compiler's log, if the source is at fault
   */
  public cl_program build(String source, String options) {
    String[] sources = {source};
    cl_program program =
        create(
            "clCreateProgramWithSource",
            status -> CL.clCreateProgramWithSource(context, 1, sources, null, status));
    try (var _ = turns.take();
        var _ = SignalHandlers.keep()) {
      int status = Status.of(() -> CL.clBuildProgram(program, 0, null, options, null, null));
      if (status != CL.CL_SUCCESS && !Status.isShortage(status)) {
        // What only NVIDIA's assembler finds wrong comes with other codes than the usual one.
        String log = log(program);
        if (!log.isEmpty() || status == CL.CL_BUILD_PROGRAM_FAILURE) {
          throw new IllegalArgumentException(
              log.isEmpty() ? Status.describe("clBuildProgram", status) : log);
        }
      }
      Status.checkRoom("clBuildProgram", status);
      return program;
    } catch (RuntimeException e) {
      release(program);
      throw e;
    }
  }

  /** Returns the compiler's log, which is empty if the build did not get that far. */
  private String log(cl_program program) {
    try {
      return Queries.text(
          "clGetProgramBuildInfo",
          (size, value, sizeOut) ->
              CL.clGetProgramBuildInfo(
                  program, device, CL.CL_PROGRAM_BUILD_LOG, size, value, sizeOut));
    } catch (DeviceException _) {
      return "";
    }
  }

  /**
   * Makes a kernel of a program that has been built.
   *
   * @throws IllegalArgumentException if the driver made no code for it, as Oclgrind does not for a
   *     call of a function that is only declared
   */
  public cl_kernel createKernel(cl_program program, String name) {
    cl_kernel[] kernel = new cl_kernel[1];
    int[] status = new int[1];
    try (var _ = turns.take()) {
      int result =
          Status.of(
              () -> {
                kernel[0] = CL.clCreateKernel(program, name, status);
                return status[0];
              });
      if (result == CL.CL_INVALID_KERNEL_NAME) {
        throw new IllegalArgumentException(
            Status.describe("clCreateKernel", result) + ". Does it call an undefined function?");
      }
      Status.checkRoom("clCreateKernel", result);
      return kernel[0];
    }
  }

  /** Returns the most items that a work-group of {@code kernel} may have. */
  public long maxGroupSize(cl_kernel kernel) {
    return groupInfo(kernel, CL.CL_KERNEL_WORK_GROUP_SIZE);
  }

  /** Returns what the driver says that each item of {@code kernel} needs for its variables. */
  public long privateBytes(cl_kernel kernel) {
    return groupInfo(kernel, CL.CL_KERNEL_PRIVATE_MEM_SIZE);
  }

  private long groupInfo(cl_kernel kernel, int name) {
    long[] size = new long[1];
    call(
        "clGetKernelWorkGroupInfo",
        () ->
            CL.clGetKernelWorkGroupInfo(kernel, device, name, Long.BYTES, Pointer.to(size), null));
    return size[0];
  }

  public void release(cl_command_queue queue) {
    call("clReleaseCommandQueue", () -> CL.clReleaseCommandQueue(queue));
  }

  public void release(cl_mem buffer) {
    call("clReleaseMemObject", () -> CL.clReleaseMemObject(buffer));
  }

  public void release(MemorySegment shared) {
    try (var _ = turns.take()) {
      SharedMemoryDowncalls.clSVMFree(context.getNativePointer(), shared.address());
    }
  }

  public void release(cl_program program) {
    call("clReleaseProgram", () -> CL.clReleaseProgram(program));
  }

  public void release(cl_kernel kernel) {
    call("clReleaseKernel", () -> CL.clReleaseKernel(kernel));
  }

  /** Releases the context itself. */
  public void release() {
    call("clReleaseContext", () -> CL.clReleaseContext(context));
  }

  private <T> T create(String name, Function<int[], T> call) {
    try (var _ = turns.take()) {
      return Status.create(name, call);
    }
  }

  private void call(String name, IntSupplier call) {
    try (var _ = turns.take()) {
      Status.check(name, Status.of(call));
    }
  }
}

package dev.ferry.backend.opencl.checked;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ferry.BackendUnavailableException;
import dev.ferry.backend.opencl.raw.Libraries;
import dev.ferry.backend.opencl.raw.SignalHandlers;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.function.Function;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.cl_device_id;
import org.jocl.cl_platform_id;

/** Asks what platforms and devices there are. */
public final class Queries {
  /** {@code CL_DEVICE_TYPE_ALL}. JOCL's constant is -1, which Mesa rejects. */
  private static final long ALL_TYPES = 0xFFFFFFFFL;

  /** One of OpenCL's {@code clGet...Info} calls, for one property of one object. */
  interface Property {
    int get(long byteSize, Pointer value, long[] byteSizeOut);
  }

  private Queries() {}

  /**
   * Loads OpenCL, and returns what {@code survey} makes of its platforms. Drivers start up within
   * it.
   *
   * @throws BackendUnavailableException if there are no platforms
   */
  public static <T> T survey(Function<List<cl_platform_id>, T> survey) {
    Libraries.load();
    try (var _ = SignalHandlers.keep()) {
      List<cl_platform_id> platforms = platforms();
      SignalHandlers.protect();
      T found = survey.apply(platforms);
      Libraries.overlookedDriver()
          .ifPresent(advice -> System.getLogger("dev.ferry").log(Level.WARNING, advice + "."));
      return found;
    }
  }

  private static List<cl_platform_id> platforms() {
    int[] count = new int[1];
    int status = Status.of(() -> CL.clGetPlatformIDs(0, null, count));
    if (status == CL.CL_PLATFORM_NOT_FOUND_KHR || (status == CL.CL_SUCCESS && count[0] == 0)) {
      throw unavailable("no OpenCL driver is installed");
    }
    cl_platform_id[] platforms = new cl_platform_id[count[0]];
    if (status == CL.CL_SUCCESS) {
      status = Status.of(() -> CL.clGetPlatformIDs(platforms.length, platforms, null));
    }
    if (status != CL.CL_SUCCESS) {
      throw unavailable(Status.describe("clGetPlatformIDs", status));
    }
    return List.of(platforms);
  }

  /** Returns the exception that gives {@code reason} and how to install a driver. */
  public static BackendUnavailableException unavailable(String reason) {
    return new BackendUnavailableException(reason + ". " + Libraries.installAdvice());
  }

  /** Returns whether the system's library can pass on calls of OpenCL 2.0, as old ones cannot. */
  public static boolean libraryHasVersion2() {
    return Libraries.has("clSVMAlloc") && Libraries.has("clCreateCommandQueueWithProperties");
  }

  /** Returns a platform's devices, of which there may be none. */
  public static List<cl_device_id> devices(cl_platform_id platform) {
    int[] count = new int[1];
    int status = Status.of(() -> CL.clGetDeviceIDs(platform, ALL_TYPES, 0, null, count));
    if (status == CL.CL_DEVICE_NOT_FOUND || (status == CL.CL_SUCCESS && count[0] == 0)) {
      return List.of();
    }
    Status.check("clGetDeviceIDs", status);
    cl_device_id[] devices = new cl_device_id[count[0]];
    Status.check(
        "clGetDeviceIDs",
        Status.of(() -> CL.clGetDeviceIDs(platform, ALL_TYPES, devices.length, devices, null)));
    return List.of(devices);
  }

  public static String text(cl_platform_id platform, int name) {
    return text(
        "clGetPlatformInfo",
        (size, value, sizeOut) -> CL.clGetPlatformInfo(platform, name, size, value, sizeOut));
  }

  public static String text(cl_device_id device, int name) {
    return text(
        "clGetDeviceInfo",
        (size, value, sizeOut) -> CL.clGetDeviceInfo(device, name, size, value, sizeOut));
  }

  static String text(String call, Property property) {
    long[] size = new long[1];
    Status.check(call, Status.of(() -> property.get(0, new Pointer(), size)));
    byte[] bytes = new byte[Math.toIntExact(size[0]) + 1];
    Status.check(call, Status.of(() -> property.get(bytes.length, Pointer.to(bytes), size)));
    // Unlike strip(), trim() drops the final NUL too.
    return new String(bytes, UTF_8).trim();
  }

  /** Returns a property of 32 bits. */
  public static int int32(cl_device_id device, int name) {
    int[] value = new int[1];
    Status.check(
        "clGetDeviceInfo",
        Status.of(() -> CL.clGetDeviceInfo(device, name, Integer.BYTES, Pointer.to(value), null)));
    return value[0];
  }

  /** Returns a property of 64 bits. */
  public static long int64(cl_device_id device, int name) {
    return int64s(device, name, 1)[0];
  }

  /** Returns a property that is an array of {@code count} values of 64 bits. */
  public static long[] int64s(cl_device_id device, int name, int count) {
    long[] values = new long[count];
    long byteSize = (long) Long.BYTES * count;
    Status.check(
        "clGetDeviceInfo",
        Status.of(() -> CL.clGetDeviceInfo(device, name, byteSize, Pointer.to(values), null)));
    return values;
  }
}

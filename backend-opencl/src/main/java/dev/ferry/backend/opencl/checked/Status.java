package dev.ferry.backend.opencl.checked;

import dev.ferry.DeviceException;
import dev.ferry.DeviceOutOfMemoryException;
import java.util.function.Function;
import java.util.function.IntSupplier;
import org.jocl.CL;
import org.jocl.CLException;

/** Turns status codes into exceptions, whether or not the application has JOCL throw its own. */
final class Status {
  private Status() {}

  static void check(String call, int status) {
    if (status != CL.CL_SUCCESS) {
      throw new DeviceException(describe(call, status));
    }
  }

  /** Checks a call that acquires something, where a shortage leaves the device usable. */
  static void checkRoom(String call, int status) {
    if (isShortage(status)) {
      throw new DeviceOutOfMemoryException(describe(call, status));
    }
    check(call, status);
  }

  static boolean isShortage(int status) {
    return switch (status) {
      case CL.CL_MEM_OBJECT_ALLOCATION_FAILURE,
          CL.CL_OUT_OF_RESOURCES,
          CL.CL_OUT_OF_HOST_MEMORY,
          CL.CL_INVALID_BUFFER_SIZE,
          CL.CL_MAP_FAILURE ->
          true;
      default -> false;
    };
  }

  /** Returns the status of a JOCL call. */
  static int of(IntSupplier call) {
    try {
      return call.getAsInt();
    } catch (CLException e) {
      return e.getStatus();
    }
  }

  /** Returns what a JOCL call makes. The call is given the array for its status. */
  static <T> T create(String name, Function<int[], T> call) {
    int[] status = new int[1];
    try {
      T created = call.apply(status);
      checkRoom(name, status[0]);
      return created;
    } catch (CLException e) {
      checkRoom(name, e.getStatus());
      throw new DeviceException(name + " failed", e);
    }
  }

  static String describe(String call, int status) {
    String name = CL.stringFor_errorCode(status);
    return "%s failed with %s (%s)"
        .formatted(call, name.startsWith("CL_") ? name : "a status of the driver's own", status);
  }
}

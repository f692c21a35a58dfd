package dev.ferry.blas;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferry.BackendUnavailableException;
import dev.ferry.Capability;
import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.DeviceInfo;
import dev.ferry.Ferry;
import dev.ferry.tck.runner.Required;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.function.Executable;

/** Devices and their libraries, or the reason to skip a test. */
final class Fixtures {
  static final boolean THOROUGH = Boolean.getBoolean("ferry.tck.thorough");
  static final String BACKENDS = "dev.ferry.blas.Fixtures#NAMES";
  static final List<String> NAMES = List.of("cpu", "opencl", "cuda");
  static final List<DataType<?>> TYPES =
      List.of(DataType.FLOAT32, DataType.FLOAT64, DataType.COMPLEX64, DataType.COMPLEX128);

  private static final Map<String, Device> SHARED = new HashMap<>();

  private Fixtures() {}

  /** Returns a device that stays open, because CLBlast compiles its routines anew for each. */
  static synchronized Device shared(String backend) {
    return SHARED.computeIfAbsent(backend, Fixtures::open);
  }

  static Device open(String backend) {
    try {
      return Ferry.open(backend + ":0");
    } catch (BackendUnavailableException e) {
      return Required.failOrSkip(backend, e.getMessage());
    }
  }

  /** Returns the vendor's library, and never the portable one. */
  static Blas library(Device device) {
    if (CublasStandIn.isNeededBy(device.info())) {
      CublasStandIn.install();
    }
    Blas.fallbackReason(device.info()).ifPresent(reason -> Required.failOrSkip("blas", reason));
    return Blas.of(device);
  }

  static Blas portable(Device device) {
    DeviceInfo info = device.info();
    info.unsupportedReason(Capability.KERNELS)
        .ifPresent(reason -> Required.failOrSkip(info.backend(), reason));
    return Blas.portable(device);
  }

  /** Returns the types that a device can multiply. */
  static List<DataType<?>> types(Device device) {
    return device.info().supports(Capability.FLOAT64_KERNELS)
        ? TYPES
        : List.of(DataType.FLOAT32, DataType.COMPLEX64);
  }

  /** CLBlast takes seconds to compile each routine for each type. */
  static List<DataType<?>> libraryTypes(Device device) {
    return isOpenCl(device) ? List.of(DataType.COMPLEX64) : types(device);
  }

  /** Leaves to a thorough build what would have CLBlast compile more than one kernel. */
  static void needTimeToCompile(Device device) {
    assumeTrue(THOROUGH || !isOpenCl(device), "It runs long. Add -Dferry.tck.thorough=true.");
  }

  private static boolean isOpenCl(Device device) {
    return device.info().backend().equals("opencl");
  }

  /** Returns whether a kernel that the device has not met takes it about a second to compile. */
  static boolean compilesSlowly(Device device) {
    return device.info().backend().equals("opencl") || CublasStandIn.isNeededBy(device.info());
  }

  static void assertRefused(Class<? extends Throwable> type, String words, Executable call) {
    String message = assertThrows(type, call, words).getMessage();
    assertTrue(message.contains(words), () -> "'" + words + "' is not in: " + message);
  }
}

package dev.ferry.backend.cuda;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.ferry.BackendUnavailableException;
import dev.ferry.DeviceException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.IntStream;
import jcuda.driver.CUresult;
import jcuda.driver.JCudaDriver;
import org.jspecify.annotations.Nullable;

/**
 * Starts the driver and finds its GPUs, once: neither a failed {@code cuInit} nor a failed load of
 * JCuda can be tried again in a process. JCuda is unpacked only when there is a GPU to use.
 */
final class Installation {
  static final String VISIBLE_DEVICES = "CUDA_VISIBLE_DEVICES";

  private static final int OLDEST_MAJOR = 12;

  private static @Nullable List<Gpu> gpus;
  private static @Nullable BackendUnavailableException failure;

  private Installation() {}

  @SuppressWarnings("StaticAssignmentOfThrowable") // kept as the cause of each later refusal
  static synchronized List<Gpu> gpus() {
    if (failure != null) {
      throw new BackendUnavailableException(String.valueOf(failure.getMessage()), failure);
    }
    if (gpus == null) {
      try {
        gpus = start();
      } catch (BackendUnavailableException e) {
        failure = e;
        throw e;
      } catch (DeviceException e) {
        failure = new BackendUnavailableException(String.valueOf(e.getMessage()), e);
        throw failure;
      } catch (ExceptionInInitializerError e) {
        failure =
            new BackendUnavailableException(
                "%s is not a CUDA driver (%s). Reinstall the NVIDIA driver."
                    .formatted(Platform.DRIVER_LIBRARY, e.getCause()),
                e);
        throw failure;
      }
    }
    return gpus;
  }

  private static List<Gpu> start() {
    if (Platform.load(Platform.DRIVER_LIBRARY).isEmpty()) {
      throw new BackendUnavailableException(
          Platform.DRIVER_LIBRARY + " was not found. Install the NVIDIA driver.");
    }
    int status = Status.of(() -> Downcalls.cuInit(0));
    if (status != CUresult.CUDA_SUCCESS) {
      throw new BackendUnavailableException(explain(status));
    }
    Version version = driverVersion();
    if (version.major() < OLDEST_MAJOR) {
      throw new BackendUnavailableException(
          "the driver offers CUDA %s, and Ferry needs %s.0. Install NVIDIA driver 525 or later."
              .formatted(version, OLDEST_MAJOR));
    }
    JCudaLoader.load();
    int[] count = new int[1];
    Status.check("cuDeviceGetCount", () -> JCudaDriver.cuDeviceGetCount(count));
    if (count[0] == 0) {
      throw new BackendUnavailableException(explain(CUresult.CUDA_ERROR_NO_DEVICE));
    }
    return IntStream.range(0, count[0]).mapToObj(index -> Gpu.query(index, version)).toList();
  }

  private static Version driverVersion() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment result = arena.allocate(JAVA_INT);
      Status.check("cuDriverGetVersion", () -> Downcalls.cuDriverGetVersion(result));
      int version = result.get(JAVA_INT, 0);
      return new Version(version / 1000, version % 1000 / 10);
    }
  }

  private static String explain(int status) {
    String visible = System.getenv(VISIBLE_DEVICES);
    return switch (status) {
      case CUresult.CUDA_ERROR_STUB_LIBRARY ->
          Platform.DRIVER_LIBRARY
              + " is the toolkit's stub. Take its stubs folder off the library path.";
      case CUresult.CUDA_ERROR_NO_DEVICE, CUresult.CUDA_ERROR_INVALID_DEVICE ->
          visible == null
              ? "the NVIDIA driver finds no GPU. Check nvidia-smi."
              : "the NVIDIA driver finds no GPU with %s='%s'. Correct or unset that variable."
                  .formatted(VISIBLE_DEVICES, visible);
      case CUresult.CUDA_ERROR_SYSTEM_NOT_READY ->
          "the NVIDIA driver is not ready. On an NVSwitch system, start nvidia-fabricmanager.";
      case CUresult.CUDA_ERROR_SYSTEM_DRIVER_MISMATCH ->
          Platform.DRIVER_LIBRARY
              + " does not match the running kernel driver. Reboot after a driver update.";
      case CUresult.CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE ->
          "this GPU cannot use CUDA's forward-compatibility package. Take its compat folder off"
              + " the library path.";
      default -> Status.describe("cuInit", status) + " Check nvidia-smi.";
    };
  }
}

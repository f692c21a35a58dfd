package dev.ferry.backend.cuda;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static jcuda.driver.CUresult.CUDA_ERROR_DEINITIALIZED;
import static jcuda.driver.CUresult.CUDA_ERROR_OUT_OF_MEMORY;
import static jcuda.driver.CUresult.CUDA_ERROR_UNKNOWN;
import static jcuda.driver.CUresult.CUDA_SUCCESS;

import dev.ferry.DeviceException;
import dev.ferry.DeviceOutOfMemoryException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import jcuda.CudaException;
import jcuda.driver.CUresult;

/** Turns the driver's status codes into Ferry's exceptions. */
final class Status {
  /** After one of these, cuda.h says, every call fails until the process is restarted. */
  private static final Set<Integer> STICKY =
      Set.of(226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911);

  private Status() {}

  /** Returns a call's status, even if other code in this JVM has told JCuda to throw instead. */
  static int of(Call call) {
    try {
      return call.run();
    } catch (CudaException e) {
      return IntStream.rangeClosed(1, CUDA_ERROR_UNKNOWN)
          .filter(status -> CUresult.stringFor(status).equals(e.getMessage()))
          .findFirst()
          .orElse(CUDA_ERROR_UNKNOWN);
    } catch (Throwable e) {
      throw Call.rethrow(e);
    }
  }

  /** Makes a call that needs no context. */
  static void check(String name, Call call) {
    check(name, of(call));
  }

  static void check(String name, int status) {
    if (status != CUDA_SUCCESS) {
      throw new DeviceException(describe(name, status));
    }
  }

  /** Checks a call that makes something, after whose shortage the device goes on. */
  static void checkCreated(String name, int status) {
    if (status == CUDA_ERROR_OUT_OF_MEMORY) {
      throw new DeviceOutOfMemoryException(describe(name, status));
    }
    check(name, status);
  }

  /**
   * Checks a call that releases something. A failed or exiting driver refuses all of them, and
   * frees everything with the context; the next command or wait reports its failure.
   */
  static void checkReleased(String name, int status) {
    if (status != CUDA_ERROR_DEINITIALIZED && !STICKY.contains(status)) {
      check(name, status);
    }
  }

  static String describe(String name, int status) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment result = arena.allocate(ADDRESS);
      return "%s returned %s (%s%s).%s"
          .formatted(
              name,
              text(() -> Downcalls.cuGetErrorName(status, result), result).orElse("an error"),
              status,
              text(() -> Downcalls.cuGetErrorString(status, result), result)
                  .map(text -> ": " + text)
                  .orElse(""),
              STICKY.contains(status) ? " CUDA works again only in a new process." : "");
    }
  }

  private static Optional<String> text(Call call, MemorySegment result) {
    return of(call) == CUDA_SUCCESS
        ? Optional.of(result.get(ADDRESS, 0).reinterpret(Long.MAX_VALUE).getString(0))
        : Optional.empty();
  }
}

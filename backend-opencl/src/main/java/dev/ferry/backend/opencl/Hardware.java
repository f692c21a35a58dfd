package dev.ferry.backend.opencl;

import static dev.ferry.backend.opencl.checked.Queries.int32;
import static dev.ferry.backend.opencl.checked.Queries.int64;
import static dev.ferry.backend.opencl.checked.Queries.int64s;
import static dev.ferry.backend.opencl.checked.Queries.text;

import dev.ferry.Capability;
import dev.ferry.DeviceInfo;
import dev.ferry.DeviceInfo.Kind;
import dev.ferry.backend.opencl.checked.Context;
import dev.ferry.backend.opencl.checked.Queries;
import dev.ferry.backend.opencl.checked.Turns;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jocl.CL;
import org.jocl.cl_device_id;
import org.jocl.cl_platform_id;

/** What one OpenCL device says of itself, and what is known of its driver. */
final class Hardware {
  private static final Pattern VERSION = Pattern.compile("OpenCL (\\d+)\\.(\\d+)");

  /** Mesa offers 2 GiB, but cannot map a size that does not fit an {@code int}. */
  private static final long RUSTICL_MAX_BYTES = (1L << 31) - 4096;

  private static final long CL_MEM_FORCE_HOST_MEMORY_INTEL = 1 << 20;

  private final cl_platform_id platform;
  private final cl_device_id device;
  private final String platformName;
  private final String name;
  private final String driver;
  private final Kind kind;
  private final int vendor;
  private final List<String> extensions;
  private final Set<Quirk> quirks;
  private final int version;
  private final boolean callsVersion2;
  private final boolean compiles;
  private final boolean unified;
  private final boolean canShare;
  private final long totalBytes;
  private final long maxAllocationBytes;
  private final long maxGroupSize;
  private final long floatConfig;

  @SuppressWarnings("deprecation") // Nothing has replaced CL_DEVICE_HOST_UNIFIED_MEMORY.
  Hardware(cl_platform_id platform, cl_device_id device) {
    this.platform = platform;
    this.device = device;
    platformName = text(platform, CL.CL_PLATFORM_NAME);
    name = text(device, CL.CL_DEVICE_NAME);
    String release = text(device, CL.CL_DRIVER_VERSION);
    driver = release.startsWith(platformName) ? release : platformName + " " + release;
    kind = kind(int64(device, CL.CL_DEVICE_TYPE));
    quirks = Quirk.of(platformName, kind);
    vendor = int32(device, CL.CL_DEVICE_VENDOR_ID);
    extensions = List.of(text(device, CL.CL_DEVICE_EXTENSIONS).split("\\s+"));
    Matcher numbers = VERSION.matcher(text(device, CL.CL_DEVICE_VERSION));
    version =
        numbers.lookingAt()
            ? 10 * Integer.parseInt(numbers.group(1)) + Integer.parseInt(numbers.group(2))
            : 0;
    callsVersion2 = version >= 20 && Queries.libraryHasVersion2();
    compiles =
        int32(device, CL.CL_DEVICE_COMPILER_AVAILABLE) != 0
            && (text(device, CL.CL_DEVICE_PROFILE).equals("FULL_PROFILE") || meetsFullLimits());
    unified = version >= 11 && int32(device, CL.CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
    // A GPU may offer such memory too, but its kernels then reach it uncached or over the bus.
    canShare =
        kind == Kind.CPU
            && callsVersion2
            && (int64(device, CL.CL_DEVICE_SVM_CAPABILITIES) & CL.CL_DEVICE_SVM_FINE_GRAIN_BUFFER)
                != 0;
    totalBytes = int64(device, CL.CL_DEVICE_GLOBAL_MEM_SIZE);
    maxAllocationBytes =
        Math.min(
            int64(device, CL.CL_DEVICE_MAX_MEM_ALLOC_SIZE),
            platformName.equals("rusticl") ? RUSTICL_MAX_BYTES : Long.MAX_VALUE);
    int dimensions = int32(device, CL.CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS);
    maxGroupSize = int64s(device, CL.CL_DEVICE_MAX_WORK_ITEM_SIZES, dimensions)[0];
    floatConfig = int64(device, CL.CL_DEVICE_SINGLE_FP_CONFIG);
  }

  /**
   * An embedded device need not have the integers, argument space or local memory of Ferry's
   * kernels.
   */
  private boolean meetsFullLimits() {
    return extensions.contains("cles_khr_int64")
        && int64(device, CL.CL_DEVICE_MAX_PARAMETER_SIZE) >= 1024
        && int64(device, CL.CL_DEVICE_LOCAL_MEM_SIZE) >= 32 << 10;
  }

  /** A simulator claims several types at once, and must not be taken for a GPU. */
  static Kind kind(long type) {
    long claimed = type & ~CL.CL_DEVICE_TYPE_DEFAULT;
    if (claimed == CL.CL_DEVICE_TYPE_GPU) {
      return Kind.GPU;
    }
    return claimed == CL.CL_DEVICE_TYPE_CPU ? Kind.CPU : Kind.OTHER;
  }

  Kind kind() {
    return kind;
  }

  /** Returns why Ferry cannot use this device, if it cannot. */
  Optional<String> defect() {
    boolean hostIsLittleEndian = ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN;
    if (version < 12) {
      return Optional.of(name + " is older than OpenCL 1.2");
    } else if (int32(device, CL.CL_DEVICE_AVAILABLE) == 0) {
      return Optional.of(name + " is not available");
    } else if ((int32(device, CL.CL_DEVICE_ENDIAN_LITTLE) != 0) != hostIsLittleEndian) {
      return Optional.of(name + " does not have the host's byte order");
    }
    return Optional.empty();
  }

  /** Returns its place in the list: GPUs with memory of their own, other GPUs, CPUs, the rest. */
  int rank() {
    return switch (kind) {
      case GPU -> unified ? 1 : 0;
      case CPU -> 2;
      case OTHER -> 3;
    };
  }

  DeviceInfo info(int index) {
    DeviceInfo.Builder info =
        DeviceInfo.builder(OpenClBackend.NAME, index, name)
            .kind(kind)
            .driver(driver)
            .totalBytes(totalBytes)
            .maxAllocationBytes(maxAllocationBytes)
            .support(Capability.INTEROP)
            .support(Capability.ADOPT)
            .support(Capability.PIN);
    if (!compiles) {
      String reason =
          driver + " has no kernel compiler that meets the limits of OpenCL's full profile";
      return info.lack(Capability.KERNELS, reason)
          .lack(Capability.FLOAT64_KERNELS, reason)
          .lack(Capability.UNSIGNED_KERNELS, reason)
          .build();
    }
    info.support(Capability.KERNELS).support(Capability.UNSIGNED_KERNELS);
    return extensions.contains("cl_khr_fp64")
        ? info.support(Capability.FLOAT64_KERNELS).build()
        : info.lack(Capability.FLOAT64_KERNELS, driver + " does not offer cl_khr_fp64").build();
  }

  Context newContext() {
    return new Context(platform, device, has(Quirk.ONE_THREAD) ? Turns.SERIAL : Turns.CONCURRENT);
  }

  boolean has(Quirk quirk) {
    return quirks.contains(quirk);
  }

  Optional<String> visibleDevicesVariable() {
    return VisibleDevices.variable(platformName, kind, vendor, System.getenv());
  }

  boolean compiles() {
    return compiles;
  }

  /**
   * Returns the compiler's options. Warnings are off because some drivers print them, and two
   * macros tell a source how exact {@code float} is.
   */
  String buildOptions() {
    String options = "-w";
    if ((floatConfig & CL.CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0) {
      options += " -cl-fp32-correctly-rounded-divide-sqrt -D FERRY_EXACT_FP32_DIVIDE_SQRT=1";
    }
    return (floatConfig & CL.CL_FP_DENORM) != 0 ? options + " -D FERRY_FP32_DENORMALS=1" : options;
  }

  /** Returns whether its arrays can live in memory that the host may touch at any time. */
  boolean canShare() {
    return canShare;
  }

  /** Returns whether this is PoCL's device without threads. */
  boolean runsOnCaller() {
    return name.startsWith("basic-") || name.startsWith("cpu-minimal-");
  }

  /** Returns the flags of a buffer that is to lie in the host's memory, and nowhere else. */
  long pinnedFlags() {
    long flags = CL.CL_MEM_READ_WRITE | CL.CL_MEM_ALLOC_HOST_PTR;
    return extensions.contains("cl_intel_mem_force_host_memory")
        ? flags | CL_MEM_FORCE_HOST_MEMORY_INTEL
        : flags;
  }

  boolean hasPriorities() {
    return callsVersion2 && extensions.contains("cl_khr_priority_hints");
  }

  long totalBytes() {
    return totalBytes;
  }

  long maxGroupSize() {
    return maxGroupSize;
  }

  @Override
  public String toString() {
    return name;
  }
}

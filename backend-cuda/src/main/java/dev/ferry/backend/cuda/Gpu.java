package dev.ferry.backend.cuda;

import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_MODE;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MAX_PITCH;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import jcuda.driver.CUdevice;
import jcuda.driver.JCudaDriver;

/**
 * What the driver tells of a device without a context, which would cost time and device memory.
 *
 * @param architecture the compute capability, as the number in {@code sm_90}
 */
record Gpu(
    int index,
    CUdevice device,
    String name,
    long totalBytes,
    int architecture,
    int multiprocessors,
    int maxPitch,
    int computeMode,
    Version driverVersion) {
  private static final int MAX_NAME_BYTES = 256;

  static Gpu query(int index, Version driverVersion) {
    CUdevice device = new CUdevice();
    long[] totalBytes = new long[1];
    Status.check("cuDeviceGet", () -> JCudaDriver.cuDeviceGet(device, index));
    Status.check("cuDeviceTotalMem", () -> JCudaDriver.cuDeviceTotalMem(totalBytes, device));
    return new Gpu(
        index,
        device,
        name(device),
        totalBytes[0],
        attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10
            + attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
        attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
        attribute(device, CU_DEVICE_ATTRIBUTE_MAX_PITCH),
        attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE),
        driverVersion);
  }

  private static String name(CUdevice device) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment name = arena.allocate(MAX_NAME_BYTES + 1);
      int handle = (int) Handles.raw(device);
      Status.check(
          "cuDeviceGetName", () -> Downcalls.cuDeviceGetName(name, MAX_NAME_BYTES, handle));
      return name.getString(0).strip();
    }
  }

  private static int attribute(CUdevice device, int attribute) {
    int[] value = new int[1];
    Status.check(
        "cuDeviceGetAttribute", () -> JCudaDriver.cuDeviceGetAttribute(value, attribute, device));
    return value[0];
  }
}

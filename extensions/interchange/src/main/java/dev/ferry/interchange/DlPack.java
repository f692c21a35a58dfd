package dev.ferry.interchange;

import dev.ferry.Access;
import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Loan;
import dev.ferry.Stream;
import dev.ferry.interchange.ManagedTensor.Form;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * Shares arrays with other libraries in this process through DLPack 1.x, with no copy.
 *
 * <p>A tensor is a pointer to a {@code DLManagedTensorVersioned}, or for the methods that say so,
 * to the older {@code DLManagedTensor}. Whoever holds a tensor must have its deleter called, once.
 * On cpu and CUDA its {@code data} is an address, and on OpenCL a {@code cl_mem} of the device's
 * context. The module needs {@code --enable-native-access}.
 */
public final class DlPack {
  private DlPack() {}

  /**
   * Waits for the work on {@code array}, which is any view, and returns a tensor of its memory. The
   * array is {@linkplain Stream#lend lent} with its own access until the deleter is called, on any
   * thread, and so may be closed before that. A {@code READ_ONLY} view gives a read-only tensor,
   * and Ferry can go on reading it meanwhile.
   *
   * @throws IllegalArgumentException if {@code array} is {@code WRITE_ONLY}, or another device's
   * @throws IllegalStateException if {@code array} is closed, or conflicts with an open loan
   * @throws UnsupportedOperationException unless the backend is cpu, cuda or opencl
   */
  public static MemorySegment export(Stream stream, DeviceArray<?> array) {
    return export(stream, array, Form.VERSIONED);
  }

  /**
   * Does what {@link #export(Stream, DeviceArray)} does, in the older struct. It waits for the work
   * on {@code array}.
   *
   * @throws IllegalArgumentException also if {@code array} is {@code READ_ONLY}, which that struct
   *     cannot say
   */
  public static MemorySegment exportUnversioned(Stream stream, DeviceArray<?> array) {
    if (array.access() == Access.READ_ONLY) {
      throw new IllegalArgumentException(
          "'%s' is READ_ONLY, which an unversioned tensor cannot say. Use DlPack.export, or a copy."
              .formatted(array.name()));
    }
    return export(stream, array, Form.UNVERSIONED);
  }

  private static MemorySegment export(Stream stream, DeviceArray<?> array, Form form) {
    if (array.access() == Access.WRITE_ONLY) {
      throw new IllegalArgumentException(
          "'%s' is WRITE_ONLY, but the holder of a tensor can read it".formatted(array.name()));
    }
    DlDevice device = DlDevice.of(stream.device().info());
    Arena arena = Arena.ofAuto();
    ManagedTensor managed = form.allocate(arena, array.access(), Exports.DELETER);
    DlTensor tensor = managed.tensor();
    tensor.setDevice(device);
    tensor.describe(array, arena);
    Loan loan = stream.lend(array, array.access());
    try {
      if (array.length() > 0) {
        long base = loan.memory(array, Long.class);
        long offset = loan.byteOffset(array);
        // Some consumers ignore byte_offset, so it is used only where it must be.
        if (device.hasOpaqueData()) {
          tensor.setData(base, offset);
        } else {
          tensor.setData(base + offset, 0);
        }
      }
      Exports.add(managed.struct(), loan);
      return managed.struct();
    } catch (Throwable e) {
      loan.close();
      throw e;
    }
  }

  /**
   * Returns an array of {@code tensor}'s memory, which is {@code READ_ONLY} if the tensor is. The
   * producer's work on that memory must have finished. Ferry calls the deleter, on any thread,
   * after the array is closed and its work is done. If this method throws, the tensor is still the
   * caller's. It does not wait.
   *
   * @throws IllegalArgumentException if the tensor is not on {@code device}; has another major
   *     version, a type that Ferry lacks, or more than 8 axes; or has strides that are negative or
   *     that give two elements one place
   * @throws IllegalStateException if Ferry already has an array of that memory
   * @throws UnsupportedOperationException if the device cannot adopt memory
   */
  public static DeviceArray<?> adopt(Device device, MemorySegment tensor) {
    return adopt(device, Form.VERSIONED.at(tensor));
  }

  /**
   * Does what {@link #adopt(Device, MemorySegment)} does, for the older struct. It does not wait.
   */
  public static DeviceArray<?> adoptUnversioned(Device device, MemorySegment tensor) {
    return adopt(device, Form.UNVERSIONED.at(tensor));
  }

  private static DeviceArray<?> adopt(Device device, ManagedTensor managed) {
    DlTensor tensor = managed.tensor();
    if (!DlDevice.of(device.info()).canAdoptFrom(tensor.device())) {
      throw new IllegalArgumentException(
          "The tensor is on %s, so %s cannot adopt it. Adopt it where it is, and then use copyOf."
              .formatted(tensor.device(), device.info().selector()));
    }
    DataType<?> type = tensor.type();
    long[] extents = tensor.extents();
    if (tensor.data() == 0 && !DlTensor.isEmpty(extents)) {
      throw new IllegalArgumentException("The tensor has elements, but its data is NULL");
    }
    return device.adopt(
        tensor.data(),
        tensor.byteOffset(),
        managed::delete,
        type,
        managed.access(),
        extents,
        tensor.strides(extents));
  }

  /**
   * Calls the deleter of a tensor that no library has taken over. It must not be used again. If the
   * tensor is one that Ferry exported, it does not wait. Otherwise that is up to the producer's
   * deleter.
   */
  public static void delete(MemorySegment tensor) {
    Form.VERSIONED.at(tensor).delete();
  }

  /** Does what {@link #delete} does, for the older struct. It waits only if the deleter does. */
  public static void deleteUnversioned(MemorySegment tensor) {
    Form.UNVERSIONED.at(tensor).delete();
  }
}

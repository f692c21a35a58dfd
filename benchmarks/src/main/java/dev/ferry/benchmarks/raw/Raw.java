package dev.ferry.benchmarks.raw;

import dev.ferry.benchmarks.harness.Contender;
import dev.ferry.benchmarks.harness.Rig;
import java.lang.foreign.MemorySegment;

/**
 * Blocking copies of whole buffers, as one writes them without Ferry. The rig frees what is made.
 *
 * @param <D> a device buffer
 * @param <P> a pinned buffer
 */
public interface Raw<D, P> {
  /** Returns the baseline for the rig's backend, which is cpu, opencl or cuda. */
  static Raw<?, ?> of(Rig rig) {
    return switch (rig.device().info().backend()) {
      case "opencl" -> new RawOpenCl(rig);
      case "cuda" -> new RawCuda(rig);
      default -> new RawHost(rig);
    };
  }

  /** Allocates device memory. */
  D allocate(int byteSize);

  /** Allocates pinned memory. */
  P allocatePinned(int byteSize);

  /** Returns the bytes of pinned memory. */
  MemorySegment segment(P pinned);

  /** Copies from the heap. */
  void upload(byte[] source, D target);

  /** Copies to the heap. */
  void download(D source, byte[] target);

  /** Copies from pinned memory. */
  void uploadPinned(P source, D target, int byteSize);

  /** Copies to pinned memory. */
  void downloadPinned(D source, P target, int byteSize);

  /** Copies on the device. */
  void copy(D source, D target, int byteSize);

  /** Returns new device memory that holds {@code bytes}. */
  default D onDevice(byte[] bytes) {
    D buffer = allocate(bytes.length);
    upload(bytes, buffer);
    return buffer;
  }

  /** Returns new pinned memory that holds {@code bytes}. */
  default P pinned(byte[] bytes) {
    P buffer = allocatePinned(bytes.length);
    segment(buffer).copyFrom(MemorySegment.ofArray(bytes));
    return buffer;
  }

  /** Throws unless {@code arrived} starts with {@code expected}. */
  default void expect(byte[] expected, D arrived) {
    byte[] bytes = new byte[expected.length];
    download(arrived, bytes);
    Rig.expect(expected, MemorySegment.ofArray(bytes));
  }

  /** Returns a contender whose work leaves {@code expected} in {@code target}. */
  default Contender contender(long operations, Runnable work, byte[] expected, D target) {
    return new Contender(operations, work, () -> expect(expected, target));
  }
}

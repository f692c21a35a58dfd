package dev.ferry.backend.opencl;

import dev.ferry.backend.opencl.checked.QueueCalls;
import dev.ferry.backend.opencl.checked.Rect;
import dev.ferry.spi.Region;
import java.util.Optional;

/** A strided copy that one of OpenCL's rect calls can make. */
record RectCopy(OpenClMemory source, Rect from, OpenClMemory target, Rect to, Rect.Size size) {
  /** Drivers move a row at a time, so a kernel is faster for shorter rows. */
  private static final long LONG_ROW_BYTES = 512;

  /** So few rows take less time than a launch, and spare the wait for the compiler. */
  private static final long FEW_ROWS = 256;

  /** So few transfers take no longer than a launch. */
  private static final long FEW_TRANSFERS = 4;

  /** A transfer this long takes more time than starting it does. */
  private static final long LONG_TRANSFER_BYTES = 256 << 10;

  /** A copy engine may take a call's pitches and origins as 32-bit integers. */
  private static final long MAX_NUMBER = Integer.MAX_VALUE;

  static Optional<RectCopy> of(Region source, Region target) {
    // Within one buffer, drivers refuse unequal pitches, and each has its own test for overlap.
    if (source.rank() > 2 || bufferOf(source) == bufferOf(target)) {
      return Optional.empty();
    }
    long slices = source.rank() == 2 ? source.extent(0) : 1;
    Rect.Size size = new Rect.Size(source.runBytes(), source.extent(source.rank() - 1), slices);
    Rect from = rect(source);
    Rect to = rect(target);
    return fits(from, size) && fits(to, size)
        ? Optional.of(
            new RectCopy(
                (OpenClMemory) source.memory(), from, (OpenClMemory) target.memory(), to, size))
        : Optional.empty();
  }

  /** Two adopted arrays may lie in one buffer. */
  private static long bufferOf(Region region) {
    return ((OpenClMemory) region.memory()).buffer();
  }

  private static boolean fits(Rect rect, Rect.Size size) {
    return rect.holds(size)
        && rect.slicePitch() <= MAX_NUMBER
        && rect.byteOffset() / rect.slicePitch() + size.slices() <= MAX_NUMBER;
  }

  private static Rect rect(Region region) {
    long offset = region.byteOffset();
    if (region.rank() == 2) {
      return new Rect(offset, region.byteStride(1), region.byteStride(0));
    }
    long rowPitch = region.byteStride(0);
    return new Rect(offset, rowPitch, (offset / rowPitch + region.extent(0)) * rowPitch);
  }

  boolean isEfficient() {
    return size.rowBytes() >= LONG_ROW_BYTES || size.rows() * size.slices() <= FEW_ROWS;
  }

  /** Returns whether this is slow on a driver that makes a transfer of each row at an odd pitch. */
  boolean hasManyOddRows() {
    long pitches = from.rowPitch() | from.slicePitch() | to.rowPitch() | to.slicePitch();
    return pitches % 4 != 0
        && size.rows() * size.slices() > FEW_TRANSFERS
        && size.rowBytes() < LONG_TRANSFER_BYTES;
  }

  boolean tryQueue(QueueCalls calls) {
    if (source.isPinned()) {
      return calls.tryWriteRect(source.host().address(), from, target.buffer(), to, size);
    } else if (target.isPinned()) {
      return calls.tryReadRect(source.buffer(), from, target.host().address(), to, size);
    }
    return calls.tryCopyRect(source.buffer(), from, target.buffer(), to, size);
  }
}

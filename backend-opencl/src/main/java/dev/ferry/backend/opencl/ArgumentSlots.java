package dev.ferry.backend.opencl;

import dev.ferry.backend.opencl.checked.QueueCalls;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** One kernel's arguments. The driver keeps them between launches, so only changes are sent. */
final class ArgumentSlots {
  private static final Object NUMBER = new Object();

  private final long kernel;

  /** For each slot {@link #NUMBER}, the bytes or the memory; null until it is set. */
  private final @Nullable Object[] contents;

  private final long[] numbers;

  ArgumentSlots(long kernel, int count) {
    this.kernel = kernel;
    contents = new Object[count];
    numbers = new long[count];
  }

  void setNumber(QueueCalls calls, int index, long value) {
    if (contents[index] != NUMBER || numbers[index] != value) {
      calls.setArgument(kernel, index, value);
      contents[index] = NUMBER;
      numbers[index] = value;
    }
  }

  /** {@code value} is kept, so it must never change. */
  void setBytes(QueueCalls calls, int index, MemorySegment value) {
    if (!(contents[index] instanceof MemorySegment last && last.mismatch(value) < 0)) {
      calls.setArgument(kernel, index, value);
      contents[index] = value;
    }
  }

  /** Memory is known by its identity, as a new buffer may get the handle of a released one. */
  void setBuffer(QueueCalls calls, int index, OpenClMemory memory) {
    if (contents[index] != memory) {
      calls.setArgument(kernel, index, memory.buffer());
      contents[index] = memory;
    }
  }

  /** Gives each work-group memory of its own. */
  void setLocal(QueueCalls calls, int index, long byteSize) {
    calls.setLocalArgument(kernel, index, byteSize);
  }
}

package dev.ferry.runtime.host;

import dev.ferry.DataType;
import java.lang.foreign.MemorySegment;

/** One element, as a fill's pattern or a kernel's scalar. */
public final class ElementBytes {
  private ElementBytes() {}

  /** Returns the bytes of {@code value}, in native order. */
  public static <T> byte[] of(DataType<T> type, T value) {
    byte[] bytes = new byte[type.byteSize()];
    type.write(MemorySegment.ofArray(bytes), 0, value);
    return bytes;
  }
}

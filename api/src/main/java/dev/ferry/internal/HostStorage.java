package dev.ferry.internal;

import dev.ferry.DataType;
import java.lang.foreign.MemorySegment;

/** Bytes that the host can address. Each access first waits for the work on them (ORDER-4). */
public interface HostStorage extends Storage {
  /** Reads one element. */
  <T> T read(DataType<T> type, long byteOffset);

  /** Writes one element. */
  <T> void write(DataType<T> type, long byteOffset, T value);

  /** Returns a range for reading and writing. */
  MemorySegment segment(long byteOffset, long byteSize);

  /** Returns a range for reading. */
  MemorySegment readOnlySegment(long byteOffset, long byteSize);
}

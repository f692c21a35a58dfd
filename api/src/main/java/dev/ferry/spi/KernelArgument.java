package dev.ferry.spi;

import java.lang.foreign.MemorySegment;

/** One argument of a launch. The role of its parameter says which kind it is. */
public sealed interface KernelArgument {
  /** A value. */
  final class Scalar implements KernelArgument {
    private final MemorySegment bytes;

    /** The value whose bytes, in native order, are {@code bytes}. */
    public Scalar(byte[] bytes) {
      this.bytes = MemorySegment.ofArray(bytes.clone()).asReadOnly();
    }

    /** Returns the value's bytes, in native order, on the heap. */
    public MemorySegment bytes() {
      return bytes;
    }
  }

  /** A pointer into device memory, aligned for its element type. An empty array has one too. */
  final class Array implements KernelArgument {
    private final Memory memory;
    private final long byteOffset;

    /** The array that starts {@code byteOffset} bytes into {@code memory}. */
    public Array(Memory memory, long byteOffset) {
      this.memory = memory;
      this.byteOffset = byteOffset;
    }

    /** Returns the allocation. */
    public Memory memory() {
      return memory;
    }

    /** Returns where element 0 starts. */
    public long byteOffset() {
      return byteOffset;
    }
  }
}

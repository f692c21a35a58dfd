package dev.ferry.benchmarks.raw;

import dev.ferry.benchmarks.harness.Rig;
import java.lang.foreign.MemorySegment;

/** {@code MemorySegment.copy}, on memory from Ferry so that both sides have the same pages. */
record RawHost(Rig rig) implements Raw<MemorySegment, MemorySegment> {
  @Override
  public MemorySegment allocate(int byteSize) {
    return rig.pinned(byteSize).segment();
  }

  @Override
  public MemorySegment allocatePinned(int byteSize) {
    return allocate(byteSize);
  }

  @Override
  public MemorySegment segment(MemorySegment pinned) {
    return pinned;
  }

  @Override
  public void upload(byte[] source, MemorySegment target) {
    copy(MemorySegment.ofArray(source), target, source.length);
  }

  @Override
  public void download(MemorySegment source, byte[] target) {
    copy(source, MemorySegment.ofArray(target), target.length);
  }

  @Override
  public void uploadPinned(MemorySegment source, MemorySegment target, int byteSize) {
    copy(source, target, byteSize);
  }

  @Override
  public void downloadPinned(MemorySegment source, MemorySegment target, int byteSize) {
    copy(source, target, byteSize);
  }

  @Override
  public void copy(MemorySegment source, MemorySegment target, int byteSize) {
    MemorySegment.copy(source, 0, target, 0, byteSize);
  }
}

package dev.ferry.system.watch;

import dev.ferry.spi.Memory;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An allocation that knows which commands may still touch it. */
final class WatchedMemory extends Handle implements Memory {
  final Memory real;
  private final long byteSize;
  private final boolean pinned;
  private final Disguise disguise;
  private final Map<Progress, Long> lastUses = new HashMap<>();

  WatchedMemory(WatchedDriver driver, Memory real, long byteSize, Call madeBy) {
    super(driver.watch, Call.CLOSE_MEMORY, driver);
    this.real = real;
    this.byteSize = byteSize;
    pinned = madeBy == Call.ALLOCATE_PINNED;
    disguise = driver.disguise;
  }

  boolean isPinned() {
    return pinned;
  }

  void checkRange(long offset, long size) {
    checkOpen();
    watch.require(
        offset >= 0 && size > 0 && size <= byteSize - offset,
        "a range is not empty, and lies inside its memory");
  }

  synchronized void noteUse(Progress queue, long command) {
    if (lastUses.put(queue, command) == null) {
      forgetFinished();
    }
  }

  private synchronized boolean forgetFinished() {
    lastUses.entrySet().removeIf(use -> use.getKey().hasFinished(use.getValue()));
    return lastUses.isEmpty();
  }

  @Override
  public Optional<MemorySegment> segment() {
    return pinned || disguise == Disguise.NONE ? real.segment() : Optional.empty();
  }

  @Override
  public List<Object> nativeHandles() {
    checkOpen();
    return real.nativeHandles();
  }

  @Override
  void release() {
    watch.require(forgetFinished(), "memory is freed after the commands that use it");
    real.close();
  }
}

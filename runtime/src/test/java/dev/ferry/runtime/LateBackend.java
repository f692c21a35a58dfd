package dev.ferry.runtime;

import dev.ferry.Device;
import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOptions;
import dev.ferry.Ferry;
import dev.ferry.Priority;
import dev.ferry.runtime.host.HostFill;
import dev.ferry.runtime.plan.CopyPlan;
import dev.ferry.spi.Backend;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Driver;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** A driver that counts its calls, has dirty memory, and runs a command only when it must. */
final class LateBackend implements Backend, Driver {
  /** Which of the runtime's ways the driver leaves open. */
  enum Talent {
    PLAIN_COPIES,
    STRIDED_ON_DEVICE,
    STRIDED_ANYWHERE,
    ADDRESSABLE,
    HOST
  }

  private final Talent talent;
  private final long totalBytes;
  long commands;
  long finished;
  long markers;
  long allocatedBytes;
  long allocations;

  /** Staging slots are a sixteenth of {@code totalBytes}, up to their usual size. */
  LateBackend(Talent talent, long totalBytes) {
    this.talent = talent;
    this.totalBytes = totalBytes;
  }

  Device open() {
    return Ferry.open(this, 0, DeviceOptions.defaults());
  }

  @Override
  public String name() {
    return "late";
  }

  @Override
  public List<DeviceInfo> devices() {
    return List.of(DeviceInfo.builder(name(), 0, "late").totalBytes(totalBytes).build());
  }

  @Override
  public Driver open(int index, DeviceOptions options) {
    return this;
  }

  @Override
  public boolean runsOnHost() {
    return talent == Talent.HOST;
  }

  @Override
  public Memory allocate(long byteSize) {
    return new Bytes(byteSize, talent == Talent.ADDRESSABLE || talent == Talent.HOST);
  }

  @Override
  public Memory allocatePinned(long byteSize) {
    return new Bytes(byteSize, true);
  }

  @Override
  public CommandQueue newQueue(String name, Priority priority) {
    return new Queue();
  }

  @Override
  public void close() {}

  private final class Bytes implements Memory {
    private final MemorySegment bytes;
    private final boolean addressable;

    Bytes(long byteSize, boolean addressable) {
      bytes = Arena.ofAuto().allocate(byteSize, 16).fill((byte) 0x5a);
      this.addressable = addressable;
      allocatedBytes += byteSize;
      allocations++;
    }

    @Override
    public Optional<MemorySegment> segment() {
      return addressable ? Optional.of(bytes) : Optional.empty();
    }

    @Override
    public void close() {
      allocatedBytes -= bytes.byteSize();
    }
  }

  private static MemorySegment bytes(Memory memory) {
    return ((Bytes) memory).bytes;
  }

  private static CopyPlan plan(Region source, Region target) {
    return CopyPlan.of(
        source.byteOffset(),
        target.byteOffset(),
        source.runBytes(),
        IntStream.range(0, source.rank()).mapToLong(source::extent).toArray(),
        IntStream.range(0, source.rank()).mapToLong(source::byteStride).toArray(),
        IntStream.range(0, source.rank()).mapToLong(target::byteStride).toArray());
  }

  private final class Queue implements CommandQueue {
    private final ArrayDeque<Runnable> backlog = new ArrayDeque<>();
    private long added;

    @Override
    public void run(Runnable task) {
      synchronized (LateBackend.this) {
        commands++;
        added++;
        backlog.add(task);
      }
    }

    @Override
    public void copy(
        Memory source, long sourceOffset, Memory target, long targetOffset, long byteSize) {
      run(
          () ->
              MemorySegment.copy(
                  bytes(source), sourceOffset, bytes(target), targetOffset, byteSize));
    }

    @Override
    public boolean tryCopy(Region source, Region target) {
      boolean onDevice = source.memory().segment().isEmpty() && target.memory().segment().isEmpty();
      if (talent != Talent.STRIDED_ANYWHERE && !(talent == Talent.STRIDED_ON_DEVICE && onDevice)) {
        return false;
      }
      CopyPlan plan = plan(source, target);
      run(
          () ->
              plan.forEachRun(
                  (from, to) ->
                      MemorySegment.copy(
                          bytes(source.memory()),
                          from,
                          bytes(target.memory()),
                          to,
                          plan.runBytes())));
      return true;
    }

    @Override
    public boolean tryFill(Region target, byte[] pattern) {
      if (talent == Talent.PLAIN_COPIES || talent == Talent.ADDRESSABLE) {
        return false;
      }
      run(() -> HostFill.fill(bytes(target.memory()), plan(target, target), pattern));
      return true;
    }

    @Override
    public void waitFor(Marker marker) {
      run(marker::await);
    }

    @Override
    public Marker record() {
      markers++;
      long position = added;
      return new Marker() {
        private int questions;

        @Override
        public boolean isDone() {
          if (++questions > 2) {
            await();
          }
          return questions > 2;
        }

        @Override
        public void await() {
          synchronized (LateBackend.this) {
            while (added - backlog.size() < position) {
              backlog.remove().run();
              finished++;
            }
          }
        }

        @Override
        public void close() {}
      };
    }

    @Override
    public void close() {}
  }
}

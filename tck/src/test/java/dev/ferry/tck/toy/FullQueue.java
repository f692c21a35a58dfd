package dev.ferry.tck.toy;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.KernelArgument;
import dev.ferry.spi.Region;
import dev.ferry.spi.TimedMarker;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** A correct queue with every optional method. */
public class FullQueue extends ToyQueue {
  public FullQueue(ToyDriver driver) {
    super(driver);
  }

  @Override
  public boolean tryCopy(Region source, Region target) {
    long[] from = runsOf(source);
    long[] to = runsOf(target);
    submit(
        () -> {
          for (int run = 0; run < to.length; run++) {
            new Copy(source.memory(), from[run], target.memory(), to[run], target.runBytes()).run();
          }
        });
    return true;
  }

  @Override
  public boolean tryFill(Region target, byte[] pattern) {
    byte[] run = new byte[(int) target.runBytes()];
    for (int at = 0; at < run.length; at++) {
      run[at] = pattern[at % pattern.length];
    }
    submit(
        () -> {
          for (long start : runsOf(target)) {
            MemorySegment.copy(
                run, 0, ToyMemory.bytesOf(target.memory()), JAVA_BYTE, start, run.length);
          }
        });
    return true;
  }

  private static long[] runsOf(Region region) {
    long[] starts = {region.byteOffset()};
    for (int axis = 0; axis < region.rank(); axis++) {
      int extent = (int) region.extent(axis);
      long stride = region.byteStride(axis);
      long[] outer = starts;
      starts = new long[outer.length * extent];
      Arrays.setAll(starts, k -> outer[k / extent] + k % extent * stride);
    }
    return starts;
  }

  @Override
  public Optional<TimedMarker> tryRecordTimed() {
    return Optional.of(record());
  }

  @Override
  public void launch(CompiledKernel kernel, long workItems, List<KernelArgument> arguments) {
    submit(() -> ((ToyKernel) kernel).run(workItems, arguments));
  }

  @Override
  public void run(Runnable task) {
    submit(task);
  }

  @Override
  public List<Object> nativeHandles() {
    return List.of(0L);
  }
}

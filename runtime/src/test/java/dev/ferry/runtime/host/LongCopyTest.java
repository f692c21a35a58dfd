package dev.ferry.runtime.host;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import dev.ferry.runtime.host.Sharing.Way;
import dev.ferry.runtime.plan.CopyPlan;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** Copies beyond the caches, and the choice between one thread and several. */
class LongCopyTest {
  private final Sharing sharing = new Sharing();

  @Test
  void everyWayMovesEveryByteAndNoOther() {
    byte[] noise = new byte[(int) LongCopy.FEWEST_BYTES + 4];
    new SplittableRandom(1).nextBytes(noise);
    MemorySegment source = MemorySegment.ofArray(noise);
    MemorySegment some = source.asSlice(0, (9 << 20) + 1);
    for (Way way : Way.values()) {
      MemorySegment target = MemorySegment.ofArray(new byte[(int) some.byteSize()]);
      new LongCopy(some, target).run(way);
      assertEquals(-1, some.mismatch(target), way::name);
    }
    try (Arena confined = Arena.ofConfined()) {
      MemorySegment target = confined.allocate(noise.length);
      HostCopy.copy(source, target, CopyPlan.contiguous(3, 1, noise.length - 3));
      assertEquals(-1, source.asSlice(3).mismatch(target.asSlice(1, noise.length - 3)));
      assertEquals(-1, target.asSlice(noise.length - 2).mismatch(confined.allocate(2)));
    }
  }

  @Test
  void itSharesWhereThatIsFasterAndStopsWhereItIsNot() {
    assertEquals(150, copies(160, 0.5).count(Way.SHARED));
    copies(32, 1.2);
    assertEquals(150, copies(160, 1.2).count(Way.ALONE));
    copies(32, 0.5);
    assertEquals(150, copies(160, 0.5).count(Way.SHARED));
  }

  @Test
  void oneOddTrialChangesNothing() {
    copies(16, 0.5);
    assertEquals(1, copies(1, 9).count(Way.TRIAL));
    assertEquals(0, copies(160, 0.5).count(Way.ALONE));
  }

  /** Returns the ways of copies on a machine where sharing takes that share of the time. */
  private Multiset<Way> copies(int count, double sharedTime) {
    Multiset<Way> ways = EnumMultiset.create(Way.class);
    for (int i = 0; i < count; i++) {
      Way way = sharing.next();
      ways.add(way);
      if (way == Way.TRIAL) {
        sharing.noteTrial(1, sharedTime);
      }
    }
    return ways;
  }
}

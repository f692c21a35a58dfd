package dev.ferry.runtime.order;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Range tracking against a model that keeps every access and scans them all. */
class HazardsTest {
  private record Access(long from, long to, long operation, Use use) {
    static Access random(Random random, long origin, int width, long operation) {
      long from = origin + random.nextInt(width);
      long length = 1 + random.nextInt(random.nextInt(20) == 0 ? width : 4);
      return new Access(
          from, from + length, operation, random.nextBoolean() ? Use.READ : Use.WRITE);
    }

    boolean overlaps(Access other) {
      return from < other.to && other.from < to;
    }
  }

  private static long origin(Random random) {
    return List.of(0L, (1L << 32) - 500, Long.MAX_VALUE - 10_000).get(random.nextInt(3));
  }

  @Property(seed = "1", tries = 300)
  void aLogNamesTheLatestUnfinishedOperationOnARange(@ForAll long seed) {
    Random random = new Random(seed);
    Sequence sequence = new HostSequence();
    RangeLog log = new RangeLog(new Hazards(), sequence);
    List<Access> model = new ArrayList<>();
    long origin = origin(random);
    int width = 10 + random.nextInt(3000);
    int askEvery = 1 + random.nextInt(60);
    for (long operation = 1; operation <= 1500; operation++) {
      Access access = Access.random(random, origin, width, operation);
      log.add(access.from(), access.to(), operation);
      model.add(access);
      if (random.nextInt(200) == 0) {
        sequence.completeThrough(operation - random.nextInt(2) * random.nextInt(300));
        log.shrinkIfFinished();
      }
      for (int i = 0; operation % askEvery == 0 && i < 5; i++) {
        Access asked = Access.random(random, origin, width, 0);
        long expected =
            model.stream()
                .filter(past -> past.operation() > sequence.completed() && past.overlaps(asked))
                .mapToLong(Access::operation)
                .max()
                .orElse(0);
        assertEquals(expected, log.latest(asked.from(), asked.to()));
      }
    }
  }

  @Property(seed = "2", tries = 300)
  void aUseWaitsExactlyWhenItMeetsUnfinishedWorkAndOneOfThemWrites(@ForAll long seed) {
    Random random = new Random(seed);
    Hazards hazards = new Hazards();
    List<HostSequence> sequences = new ArrayList<>();
    List<Access> model = new ArrayList<>();
    long origin = origin(random);
    for (int step = 0; step < 200; step++) {
      Access access = Access.random(random, origin, 200, step);
      boolean expected =
          model.stream()
              .anyMatch(
                  past ->
                      past.overlaps(access)
                          && (past.use() != Use.READ || access.use() != Use.READ));
      Dependencies dependencies = new Dependencies();
      hazards.collect(access.from(), access.to(), access.use(), null, dependencies);
      assertEquals(expected, !dependencies.areDone());
      assertEquals(expected, hazards.conflicts(access.from(), access.to(), access.use()));
      sequences.add(new HostSequence());
      hazards.record(access.from(), access.to(), access.use(), sequences.getLast(), 1);
      model.add(access);
      if (random.nextInt(4) > 0) {
        sequences.get((int) model.remove(random.nextInt(model.size())).operation()).finish();
      }
    }
  }
}

package dev.ferry.mpi;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.BackendUnavailableException;
import dev.ferry.ExactSum;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.tck.runner.Required;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What ranks do together, with threads for ranks. */
class ThreadRanksTest {
  @ParameterizedTest
  @MethodSource("dev.ferry.mpi.Cases#all")
  void holdsOnAnyNumberOfRanks(Cases.Case one) {
    for (int size : Ranks.THOROUGH ? new int[] {1, 2, 3, 4, 5, 7, 8} : new int[] {1, 2, 4}) {
      Ranks.run(size, one);
    }
    Ranks.run(3, Pretender::open, one);
  }

  @ParameterizedTest
  @ValueSource(strings = {"opencl", "cuda"})
  void allHoldsOnOtherBackends(String backend) {
    try {
      Ferry.select(backend + ":0");
    } catch (BackendUnavailableException e) {
      Required.failOrSkip(backend, e.getMessage());
    }
    Ranks.run(
        2,
        () -> Ferry.open(backend + ":0"),
        (world, device) -> {
          for (Cases.Case one : Cases.all()) {
            one.run(world, device);
          }
        });
  }

  @Test
  void aHaloHasAllTwentySixNeighbours() {
    Ranks.run(Ranks.THOROUGH ? 12 : 8, GridCases::aHaloHasFacesEdgesAndCorners);
  }

  @Test
  void nobodyLeavesABarrierBeforeAllHaveCome() {
    AtomicInteger arrived = new AtomicInteger();
    Ranks.run(
        5,
        (world, _) -> {
          for (int round = 1; round <= 20; round++) {
            arrived.incrementAndGet();
            world.barrier();
            assertTrue(arrived.get() >= 5 * round);
          }
        });
  }

  /** A library returns from a short standard send at once, which would hide a deadlock. */
  @Test
  void aLoneSendOfAnySizeEndsInASynchronousOne() {
    for (int length : new int[] {0, 1, 2000}) {
      AtomicBoolean wasStandard = new AtomicBoolean(true);
      List<Transport> ranks =
          spied(
              2,
              (rank, call) -> {
                if (rank == 0 && call.startsWith("send")) {
                  wasStandard.set(call.equals("send"));
                }
              });
      Mpi.Program<RuntimeException> program =
          world -> {
            try (var device = Ferry.open("cpu")) {
              if (world.rank() == 0) {
                world.send(device.defaultStream(), HostArray.of(new int[length]), 1);
                assertFalse(wasStandard.get());
              } else {
                world.receive(device.defaultStream(), HostArray.of(new int[length]), 0);
              }
            }
          };
      assertEquals(List.of(), Ranks.failures(ranks, Ranks.BOUNDED, program));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 7, 16, 37})
  void aSumTakesLogarithmicallyManyMessages(int size) {
    AtomicIntegerArray sends = new AtomicIntegerArray(size);
    int rounds = Integer.SIZE - Integer.numberOfLeadingZeros(size - 1);
    List<Transport> ranks =
        spied(size, (rank, call) -> sends.addAndGet(rank, call.startsWith("send") ? 1 : 0));
    Mpi.Program<RuntimeException> program =
        world -> {
          assertEquals(ExactSum.of(size * (size - 1) / 2), world.sum(ExactSum.of(world.rank())));
          int count = sends.get(world.rank());
          assertTrue(count >= 1 && count <= rounds, count + " sends");
        };
    assertEquals(List.of(), Ranks.failures(ranks, Ranks.BOUNDED, program));
  }

  private interface Spy {
    void see(int rank, String call);
  }

  private static List<Transport> spied(int size, Spy spy) {
    return InProcess.ranks(size, Transport.PIECE_BYTES).stream()
        .map(
            real ->
                (Transport)
                    Proxy.newProxyInstance(
                        Transport.class.getClassLoader(),
                        new Class<?>[] {Transport.class},
                        (_, method, arguments) -> {
                          spy.see(real.rank(), method.getName());
                          return method.invoke(real, arguments);
                        }))
        .toList();
  }
}

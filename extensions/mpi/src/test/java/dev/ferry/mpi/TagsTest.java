package dev.ferry.mpi;

import static dev.ferry.DataType.INT64;
import static dev.ferry.mpi.Ranks.assertRefused;
import static dev.ferry.mpi.Views.assertNoise;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Programs that last until every one of MPI's tags has been used. */
@Timeout(180)
class TagsTest {
  /** Too many for an envelope. */
  private static final int LENGTH = 300;

  /** A kernel holds up one receive, while a whole range of later messages overtakes it. */
  @Test
  void aLateMessageKeepsItsOwnBytes() {
    Ranks.run(
        1,
        Pretender::open,
        (world, device) -> {
          CompletableFuture<Void> kernel = new CompletableFuture<>();
          try (Views views = new Views(device);
              Stream held = device.newStream("held");
              Exchange out = world.exchange(device.defaultStream());
              Exchange in = world.exchange(held);
              Exchange later = world.exchange(device.defaultStream())) {
            NdArray<Long> late = views.blank(0, LENGTH);
            NdArray<Long> prompt = views.blank(0, LENGTH);
            later.send(views.noise(2, 0, LENGTH), 0).receive(prompt, 0);
            out.send(views.noise(1, 0, LENGTH), 0).start();
            FaultTest.occupy(held, kernel);
            try {
              in.receive(late, 0).start();
              for (int k = 0; k < Tags.RANGE; k++) {
                later.run();
              }
            } finally {
              kernel.complete(null);
            }
            in.finish();
            out.finish();
            assertNoise(1, late);
            assertNoise(2, prompt);
          }
        });
  }

  @Test
  void tooManySendsAreRefusedAndNoneIsSent() {
    Ranks.run(
        1,
        (world, device) -> {
          Stream stream = device.defaultStream();
          try (DeviceArray<Long> u = device.allocate(INT64, LENGTH);
              Exchange many = world.exchange(stream)) {
            for (int k = 0; k <= Tags.RANGE; k++) {
              many.send(u, 0);
            }
            assertRefused(IllegalStateException.class, many::start, "at most 16000 sends");
            assertEquals(List.of(), world.mailbox.inFlight());
          }
        });
  }

  /** The ranks start the first halo and the last in opposite orders. */
  @Test
  void aLastingHaloSharesItsTagWithNoLaterOne() {
    Ranks.run(
        2,
        (world, device) -> {
          Stream stream = device.defaultStream();
          Grid grid = world.grid(2).periodic(0);
          long[] a = {0, 1, 0};
          long[] b = {0, 2, 0};
          try (Exchange first = grid.halo(stream, HostArray.of(a), 1)) {
            for (int k = 1; k < Tags.RANGE; k++) {
              grid.halo(stream, HostArray.of(new long[1]), 0).close();
            }
            try (Exchange last = grid.halo(stream, HostArray.of(b), 1)) {
              (world.rank() == 0 ? first : last).start();
              (world.rank() == 0 ? last : first).start();
              first.finish();
              last.finish();
            }
          }
          assertArrayEquals(new long[] {1, 1, 1}, a);
          assertArrayEquals(new long[] {2, 2, 2}, b);
        });
  }

  @Test
  void tooManyHalosAreRefusedUntilOneIsClosed() {
    Ranks.run(
        1,
        (world, device) -> {
          Stream stream = device.defaultStream();
          Grid grid = world.grid(1);
          HostArray<Long> cell = HostArray.of(new long[1]);
          List<Exchange> halos = new ArrayList<>();
          for (int k = 0; k < Tags.RANGE; k++) {
            halos.add(grid.halo(stream, cell, 0));
          }
          assertRefused(IllegalStateException.class, () -> grid.halo(stream, cell, 0), "16000");
          halos.get(77).close();
          grid.halo(stream, cell, 0).run();
        });
  }
}

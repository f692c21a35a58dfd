package dev.ferry.mpi;

import static dev.ferry.DataType.FLOAT64;
import static dev.ferry.DataType.INT64;
import static dev.ferry.mpi.Ranks.assertRefused;
import static dev.ferry.mpi.Views.FORMS;
import static dev.ferry.mpi.Views.assertBlank;
import static dev.ferry.mpi.Views.assertNoise;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Access;
import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.HostArray;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;

/** Sends, receives and exchanges, for any number of ranks on any transport. */
final class MessageCases {
  /** One element, none, then sizes on both sides of an envelope and of going in place. */
  private static final long[][] SHAPES = {{}, {3, 0}, {2, 3}, {246}, {247}, {7, 11, 41}};

  private MessageCases() {}

  private static int next(World world) {
    return (world.rank() + 1) % world.size();
  }

  private static int previous(World world) {
    return Math.floorMod(world.rank() - 1, world.size());
  }

  static void anyViewGoesDownTheLine(World world, Device device) {
    Stream stream = device.defaultStream();
    for (long[] shape : SHAPES) {
      for (int form = 0; form < FORMS; form++) {
        try (Views views = new Views(device)) {
          int own = form + 4 * world.rank();
          NdArray<Long> view =
              world.rank() == 0 ? views.noise(form, own, shape) : views.blank(own, shape);
          if (world.rank() > 0) {
            Access access = form % 2 == 0 ? Access.WRITE_ONLY : Access.READ_WRITE;
            world.receive(stream, view.withAccess(access), world.rank() - 1);
          }
          if (world.rank() < world.size() - 1) {
            world.send(stream, view.withAccess(Access.READ_ONLY), world.rank() + 1);
          }
          assertNoise(form, view);
        }
      }
    }
  }

  static void everyTypeKeepsItsBits(World world, Device device) {
    for (DataType<?> type : DataType.values()) {
      byte[] own = bytes(world.rank(), 3 * type.byteSize());
      byte[] got = new byte[own.length];
      try (Exchange ring = world.exchange(device.defaultStream())) {
        ring.send(HostArray.of(type, MemorySegment.ofArray(own)), next(world))
            .receive(HostArray.of(type, MemorySegment.ofArray(got)), previous(world))
            .run();
      }
      assertArrayEquals(bytes(previous(world), own.length), got, type.name());
    }
  }

  private static byte[] bytes(long seed, int count) {
    byte[] bytes = new byte[count];
    new SplittableRandom(seed).nextBytes(bytes);
    return bytes;
  }

  static void anExchangeReadsAtStartAndWritesAtFinish(World world, Device device) {
    Stream stream = device.computeStream();
    for (int form = 0; form < FORMS; form++) {
      long[] shape = SHAPES[form % SHAPES.length];
      try (Views views = new Views(device);
          Exchange ring = world.exchange(stream)) {
        NdArray<Long> out = views.blank(form, shape);
        NdArray<Long> in = views.blank(form + 1, shape);
        ring.send(out, next(world)).receive(in, previous(world));
        for (int round = 0; round < 3; round++) {
          stream.copy(views.noise(10L * world.rank() + round, 0, shape), out);
          ring.start();
          stream.fill(out, 0L);
          stream.fill(in, Views.BLANK);
          world.barrier();
          assertBlank(in);
          ring.finish();
          assertNoise(10L * previous(world) + round, in);
        }
      }
    }
  }

  /** Long and short messages alternate, from two exchanges that finish in the other order. */
  static void messagesArriveInTheOrderOfTheirCalls(World world, Device device) {
    Stream stream = device.defaultStream();
    long[] lengths = {3000, 5, 3000, 5, 5, 3000};
    try (Views views = new Views(device);
        Exchange first = world.exchange(stream);
        Exchange second = world.exchange(device.computeStream())) {
      if (world.rank() == 0 && world.size() > 1) {
        for (int k = 0; k < 4; k++) {
          (k < 2 ? first : second).send(views.noise(k, k, lengths[k]), 1);
        }
        first.start();
        second.start();
        world.send(stream, views.noise(4, 1, lengths[4]), 1);
        world.send(stream, views.noise(5, 1, lengths[5]), 1);
        second.finish();
        first.finish();
      } else if (world.rank() == 1) {
        NdArray<Long> early = views.blank(0, lengths[0]);
        first.receive(early, 0).start();
        for (int k = 1; k < 5; k++) {
          NdArray<Long> view = views.blank(k, lengths[k]);
          world.receive(stream, view, 0);
          assertNoise(k, view);
        }
        NdArray<Long> late = views.blank(0, lengths[5]);
        second.receive(late, 0).run();
        first.finish();
        assertNoise(0, early);
        assertNoise(5, late);
      }
    }
  }

  static void aMismatchNamesBothRanksAndLosesNothingElse(World world, Device device) {
    Stream stream = device.defaultStream();
    long[][][] pairs = {
      {{4}, {5}},
      {{5}, {4}},
      {{2, 3}, {3, 2}},
      {{6}, {6, 1}},
      {{0}, {1}},
      {{9000}, {2}},
      {{2}, {9000}},
      {{9000}, {8999}}
    };
    try (Views views = new Views(device)) {
      for (long[][] pair : pairs) {
        if (world.rank() == 1) {
          world.send(stream, views.noise(1, 1, pair[0]), 0);
        } else if (world.rank() == 0 && world.size() > 1) {
          NdArray<Long> view = views.blank(1, pair[1]).named("inbox");
          assertRefused(
              MpiException.class,
              () -> world.receive(stream, view, 1),
              "Rank 1 sent INT64" + Arrays.toString(pair[0]),
              "rank 0 receives it into " + view);
          assertBlank(view);
        }
      }
      NdArray<Long> right = views.blank(0, 3);
      NdArray<Long> wrong = views.blank(1, 3);
      try (Exchange ring = world.exchange(stream)) {
        ring.send(views.noise(2, 0, 3), next(world)).send(views.noise(2, 0, 3), next(world));
        ring.receive(right, previous(world)).receive(wrong.reinterpret(FLOAT64), previous(world));
        assertRefused(MpiException.class, ring::run, "sent " + INT64, "FLOAT64[3]");
        assertRefused(MpiException.class, ring::run, "sent " + INT64, "FLOAT64[3]");
      }
      assertBlank(right);
      assertBlank(wrong);
    }
  }

  static void anAbandonedExchangeStillSends(World world, Device device) {
    try (Views views = new Views(device)) {
      NdArray<Long> dropped = views.blank(1, 5000);
      NdArray<Long> kept = views.blank(1, 5000);
      try (Exchange ring = world.exchange(device.defaultStream())) {
        ring.send(views.noise(1, 0, 5000), next(world)).receive(dropped, previous(world)).start();
      }
      try (Exchange ring = world.exchange(device.defaultStream())) {
        ring.send(views.noise(2, 0, 5000), next(world)).receive(kept, previous(world)).run();
      }
      assertNoise(2, kept);
      assertBlank(dropped);
    }
  }

  static void oneThreadSendsWhileAnotherReceives(World world, Device device) throws Exception {
    if (world.size() == 1) {
      return;
    }
    for (Thread.Builder kind : List.of(Thread.ofPlatform(), Thread.ofVirtual())) {
      try (Views views = new Views(device)) {
        NdArray<Long> out = views.noise(world.rank(), 1, 20_000);
        NdArray<Long> in = views.blank(1, 20_000);
        FutureTask<Void> sender =
            new FutureTask<>(() -> world.send(device.downloadStream(), out, next(world)), null);
        kind.start(sender);
        Thread.currentThread().interrupt();
        world.receive(device.uploadStream(), in, previous(world));
        assertTrue(Thread.interrupted());
        sender.get();
        assertNoise(previous(world), in);
      }
    }
  }

  /** Rank 0 waits without calling anything, for what only its messages can bring about. */
  static void messagesTravelWhileTheProgramIsElsewhere(World world, Device device)
      throws Exception {
    Stream stream = device.defaultStream();
    try (Views views = new Views(device);
        Exchange exchange = world.exchange(stream)) {
      if (world.rank() == 0 && world.size() > 1) {
        exchange.send(views.noise(3, 0, 100_000), 1).start();
        while (!world.mailbox.inFlight().isEmpty()) {
          LockSupport.parkNanos(1_000_000);
        }
        exchange.finish();
      } else if (world.rank() == 1) {
        NdArray<Long> view = views.blank(0, 100_000);
        world.receive(stream, view, 0);
        assertNoise(3, view);
      }
    }
  }
}

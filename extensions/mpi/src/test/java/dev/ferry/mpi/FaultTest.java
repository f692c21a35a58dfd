package dev.ferry.mpi;

import static dev.ferry.DataType.INT64;
import static dev.ferry.mpi.Ranks.assertMentions;
import static dev.ferry.mpi.Ranks.assertRefused;
import static dev.ferry.mpi.Views.assertNoise;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceException;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.Kernel;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import dev.ferry.tck.rig.Warnings;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ranks that throw, stall or lose their device, and memory that goes away under a message. */
@Timeout(180)
class FaultTest {
  /** Keeps the stream busy until {@code end} completes, and fails the device if it fails. */
  static void occupy(Stream stream, CompletableFuture<Void> end) {
    stream.launch(Kernel.builder("occupy").java((_, _, _) -> end.join()).build(), 1);
  }

  @Test
  void aRankThatThrowsBetweenStartAndFinishEndsTheOthers() {
    IOException cause = new IOException("disk full");
    List<Throwable> failures =
        Ranks.failures(
            3,
            world -> {
              try (Device device = Pretender.open();
                  DeviceArray<Long> u = device.allocate(INT64, 4, 1000);
                  Exchange halo = world.grid(6).halo(device.defaultStream(), u, 1)) {
                if (world.rank() == 1) {
                  halo.start();
                  throw cause;
                }
                world.barrier();
              }
            });
    assertSame(cause, failures.getFirst());
    assertEquals(2, failures.stream().filter(Ranks::wasAborted).count());
  }

  @Test
  void aRankThatEndsEarlyIsNamed() {
    List<Throwable> failures =
        Ranks.failures(
            2,
            world -> {
              if (world.rank() == 0) {
                world.barrier();
              }
            });
    assertEquals(2, failures.size());
    assertMentions(failures.getFirst().getMessage(), "at barrier", "1 at the end of Mpi.run");
  }

  @Test
  void aLongWaitIsLoggedAndThenAbortsTheJob() {
    AtomicReference<String> log = new AtomicReference<>();
    CompletableFuture<Void> done = new CompletableFuture<>();
    List<Throwable> failures =
        Ranks.failures(
            InProcess.ranks(2, Transport.PIECE_BYTES),
            new Settings(Optional.empty(), 20_000_000),
            world -> {
              if (world.rank() == 1) {
                done.join();
                return;
              }
              try (Device device = Ferry.open("cpu");
                  Warnings warnings = new Warnings()) {
                NdArray<Long> view = HostArray.of(new long[3]).named("edge");
                assertRefused(
                    MpiException.class,
                    () -> world.receive(device.defaultStream(), view, 1),
                    "ferry.mpi.timeout");
                log.set(warnings.take());
              } finally {
                done.complete(null);
              }
            });
    assertMentions(log.get(), "Rank 0 has waited", "for rank 1 to send 'edge' INT64[3]");
    assertEquals(2, failures.stream().filter(Ranks::wasAborted).count(), failures::toString);
  }

  /** The program swallows the exception, which must not leave its neighbour waiting. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDeviceThatFailsMidExchangeEndsTheJob(boolean isHalo) {
    List<Throwable> failures =
        Ranks.failures(
            2,
            world -> {
              int other = 1 - world.rank();
              try (Device device = Pretender.open();
                  DeviceArray<Long> u = device.allocate(INT64, 4, 1000);
                  Exchange exchange =
                      isHalo
                          ? world.grid(4).halo(device.defaultStream(), u, 1)
                          : world
                              .exchange(device.defaultStream())
                              .send(u.select(0, 1), other)
                              .receive(u.select(0, 0), other)) {
                exchange.run();
                if (world.rank() == 0) {
                  exchange.run();
                  return;
                }
                CompletableFuture<Void> kernel = new CompletableFuture<>();
                occupy(device.defaultStream(), kernel);
                exchange.start();
                kernel.completeExceptionally(new ArithmeticException("lost"));
                // By then the courier has seen the failure, which must not change what is thrown.
                while (world.mailbox.inFlight().stream().anyMatch(one -> !one.isIncoming())) {
                  Thread.yield();
                }
                assertThrows(DeviceException.class, exchange::finish);
                assertRefused(MpiException.class, world::barrier, "Rank 1 failed");
              }
            });
    assertEquals(2, failures.size(), failures::toString);
    assertInstanceOf(DeviceException.class, failures.getFirst().getCause());
    assertTrue(Ranks.wasAborted(failures.getLast()));
  }

  /** On a processor, it is the packing that meets the failure. */
  @Test
  void aDeviceThatFailsBeforeAnExchangeEndsTheJob() {
    List<Throwable> failures =
        Ranks.failures(
            2,
            world -> {
              try (Device device = Ferry.open("cpu");
                  DeviceArray<Long> u = device.allocate(INT64, 4);
                  Exchange halo = world.grid(4).halo(device.defaultStream(), u, 1)) {
                if (world.rank() == 0) {
                  halo.run();
                  return;
                }
                Stream stream = device.defaultStream();
                occupy(stream, CompletableFuture.failedFuture(new ArithmeticException("lost")));
                assertThrows(DeviceException.class, stream::synchronize);
                assertThrows(DeviceException.class, halo::run);
              }
            });
    assertEquals(2, failures.size(), failures::toString);
    assertInstanceOf(DeviceException.class, failures.getFirst().getCause());
  }

  /** Rank 0 waits for the lost message, and rank 1 is already waiting for rank 0. */
  @Test
  void aDeviceThatFailsUnderAnotherWaitEndsTheJob() {
    List<Throwable> failures =
        Ranks.failures(
            2,
            world -> {
              try (Device device = Pretender.open();
                  DeviceArray<Long> u = device.allocate(INT64, 4);
                  Exchange halo = world.grid(4).halo(device.defaultStream(), u, 1)) {
                if (world.rank() == 0) {
                  halo.run();
                  return;
                }
                CompletableFuture<Void> kernel = new CompletableFuture<>();
                occupy(device.defaultStream(), kernel);
                halo.start();
                Thread.ofPlatform()
                    .start(
                        () -> {
                          while (world.mailbox.inFlight().size() <= 2) {
                            Thread.yield();
                          }
                          kernel.completeExceptionally(new ArithmeticException("lost"));
                        });
                world.barrier();
              }
            });
    assertEquals(2, failures.size(), failures::toString);
    assertMentions(failures.getFirst().getMessage(), "Rank 1 failed in the middle of a transfer");
    assertInstanceOf(DeviceException.class, failures.getFirst().getCause());
  }

  @Test
  void aFailedDeviceSendsNothing() {
    Ranks.run(
        2,
        (world, good) -> {
          long[] cell = {world.rank()};
          if (world.rank() == 1) {
            try (Device bad = Ferry.open("cpu")) {
              Stream stream = bad.defaultStream();
              occupy(stream, CompletableFuture.failedFuture(new ArithmeticException("lost")));
              assertThrows(DeviceException.class, stream::synchronize);
              HostArray<Long> view = HostArray.of(new long[] {9});
              assertThrows(DeviceException.class, () -> world.send(stream, view, 0));
              assertThrows(DeviceException.class, () -> world.receive(stream, view, 0));
              assertThrows(DeviceException.class, () -> world.broadcast(stream, view, 0));
              assertThrows(DeviceException.class, () -> world.exchange(stream));
            }
            world.send(good.defaultStream(), HostArray.of(cell), 0);
          } else {
            world.receive(good.defaultStream(), HostArray.of(cell), 1);
          }
          assertEquals(1, cell[0]);
        });
  }

  @Test
  void messagesTravelWhileAKernelRuns() {
    Ranks.run(
        2,
        Pretender::open,
        (world, device) -> {
          Stream stream = device.computeStream();
          CompletableFuture<Void> before = new CompletableFuture<>();
          CompletableFuture<Void> during = new CompletableFuture<>();
          try (Views views = new Views(device);
              Exchange swap = world.exchange(stream)) {
            NdArray<Long> in = views.blank(0, 3000);
            swap.send(views.noise(world.rank(), 0, 3000), 1 - world.rank());
            swap.receive(in, 1 - world.rank());
            try {
              occupy(stream, before);
              swap.start();
              before.complete(null);
              occupy(stream, during);
              swap.finish();
              assertFalse(stream.record().isDone());
            } finally {
              before.complete(null);
              during.complete(null);
            }
            assertNoise(1 - world.rank(), in);
          }
        });
  }

  /** The next round's message is there early, and must not land on what is still to be unpacked. */
  @Test
  void aBufferIsNotReusedBeforeItIsUnpacked() {
    Ranks.run(
        2,
        Pretender::open,
        (world, device) -> {
          Stream stream = device.computeStream();
          try (Views views = new Views(device);
              Exchange exchange = world.exchange(stream)) {
            if (world.rank() == 0) {
              world.send(stream, views.noise(1, 0, 5), 1);
              world.send(stream, views.noise(2, 0, 5), 1);
              world.barrier();
              return;
            }
            NdArray<Long> in = views.blank(0, 5);
            NdArray<Long> first = views.blank(0, 5);
            CompletableFuture<Void> kernel = new CompletableFuture<>();
            exchange.receive(in, 0).start();
            occupy(stream, kernel);
            exchange.finish();
            stream.copy(in, first);
            exchange.start();
            world.barrier();
            kernel.complete(null);
            exchange.finish();
            assertNoise(1, first);
            assertNoise(2, in);
          }
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void closingUnderAPendingReceiveCorruptsNothing(boolean closesDevice) {
    Ranks.run(2, (world, device) -> closeUnderReceive(world, device, closesDevice));
  }

  static void closeUnderReceive(World world, Device device, boolean closesDevice) throws Exception {
    int length = 50_000;
    if (world.rank() == 0) {
      world.barrier();
      try (Views views = new Views(device)) {
        world.send(device.defaultStream(), views.noise(1, 1, length), 1);
      }
      return;
    }
    if (world.rank() > 1) {
      world.barrier();
      return;
    }
    try (Device doomed = Ferry.open("cpu")) {
      HostPinnedArray<Long> target = doomed.allocatePinned(INT64, length);
      FutureTask<Void> receiver =
          new FutureTask<>(() -> world.receive(doomed.defaultStream(), target, 0), null);
      Thread.ofPlatform().start(receiver);
      while (world.mailbox.inFlight().isEmpty()) {
        Thread.onSpinWait();
      }
      target.close();
      FutureTask<Void> closer = new FutureTask<>(closesDevice ? doomed::close : () -> {}, null);
      Thread.ofPlatform().start(closer);
      try (HostPinnedArray<Long> next =
          (closesDevice ? device : doomed).allocatePinned(INT64, length)) {
        assertEquals(0, next.get(0));
        world.barrier();
        receiver.get();
        closer.get();
        assertArrayEquals(new long[length], next.toLongArray());
      }
    }
  }

  @Test
  void aDeviceMayCloseUnderAStartedExchange() {
    Ranks.run(
        2,
        (world, device) -> {
          Exchange exchange;
          long[] got = new long[5000];
          if (world.rank() == 1) {
            world.barrier();
            world.receive(device.defaultStream(), HostArray.of(got), 0);
            world.send(device.defaultStream(), HostArray.of(got), 0);
            assertEquals(8, got[4999]);
            return;
          }
          try (Warnings _ = new Warnings();
              Device doomed = Pretender.open();
              DeviceArray<Long> u = doomed.allocate(INT64, got.length)) {
            doomed.defaultStream().fill(u, 8L);
            exchange = world.exchange(doomed.defaultStream()).send(u, 1).receive(u, 1);
            exchange.start();
          }
          world.barrier();
          assertRefused(IllegalStateException.class, exchange::finish, "closed");
          exchange.close();
        });
  }

  @Test
  void nothingGrowsWithUse() {
    Ranks.run(
        2,
        Pretender::open,
        (world, device) -> {
          Stream stream = device.defaultStream();
          int other = 1 - world.rank();
          Grid grid = world.grid(4).periodic(0);
          try (DeviceArray<Long> u = device.allocate(INT64, 4, 500)) {
            for (int round = 0; round < 200; round++) {
              try (Exchange halo = grid.halo(stream, u, 1);
                  Exchange abandoned = world.exchange(stream).send(u, other).receive(u, other)) {
                long before = world.buffers.byteSize();
                halo.run();
                assertTrue(world.buffers.byteSize() <= before);
                abandoned.start();
              }
              world.allReduce(stream, u, Reduction.MAX);
              world.broadcast(stream, u, round % 2);
              grid.gather(stream, u.slice(0, 1, 3), round % 2);
              world.mailbox.await(world.mailbox.inFlight());
            }
          }
          assertTrue(world.buffers.byteSize() < 256 << 10, world.buffers.byteSize() + " bytes");
          assertEquals(0, device.memory().pinnedUsedBytes());
          assertEquals(0, world.exchanges.size());
        });
  }

  @Test
  void theEndOfAWorldFreesWhatWasLeftOpen() throws InterruptedException {
    AtomicReference<World> ended = new AtomicReference<>();
    AtomicReference<Exchange> forgotten = new AtomicReference<>();
    try (Device device = Pretender.open();
        Warnings warnings = new Warnings()) {
      try (DeviceArray<Long> u = device.allocate(INT64, 9)) {
        CompletableFuture<Void> kernel = new CompletableFuture<>();
        Mpi.run(
            world -> {
              ended.set(world);
              forgotten.set(world.exchange(device.defaultStream()).send(u, 0).receive(u, 0));
              occupy(device.defaultStream(), kernel);
              forgotten.get().start();
              kernel.complete(null);
            });
      }
      device.close();
      assertEquals("", warnings.take());
    }
    assertEquals(0, ended.get().buffers.byteSize());
    assertRefused(IllegalStateException.class, ended.get()::barrier, "has ended");
    assertRefused(IllegalStateException.class, forgotten.get()::finish, "closed");
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (thread.getName().startsWith("ferry-mpi")) {
        thread.join();
      }
    }
  }
}

package dev.ferry.tck.rules;

import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Kind.PINNED;
import static dev.ferry.tck.rig.Rig.KIB;
import static dev.ferry.tck.rig.Rig.MIB;
import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.fail;

import dev.ferry.Priority;
import dev.ferry.spi.Marker;
import dev.ferry.tck.bare.Bare;
import dev.ferry.tck.bare.BareQueue;
import dev.ferry.tck.bare.Block;
import dev.ferry.tck.bare.Command;
import dev.ferry.tck.bare.Direction;
import dev.ferry.tck.bare.Jumble;
import dev.ferry.tck.rig.Kind;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Skip;
import dev.ferry.tck.rig.Span;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The order of commands on the driver alone, within a queue and behind its waits. */
final class BareOrderRules {
  private static final int CELL = 64;

  /** What puts one command behind another. */
  enum Link {
    WAIT_FOR,
    WAIT_FOR_TIMED,
    AWAIT,
    AWAIT_TIMED,
    POLL
  }

  @Rule("ORDER-1")
  void everyCommandKeepsItsPlaceInTheQueue(Rig rig) {
    Bare bare = Bare.on(rig);
    assertEveryCommandKeepsItsPlace(
        bare, Collections.nCopies(3, bare.queue()), rig.fit(17 * MIB), (_, _) -> {});
  }

  @Rule("ORDER-2")
  void everyCommandKeepsItsPlaceBetweenQueues(Rig rig, Link link) {
    Bare bare = Bare.on(rig);
    assertEveryCommandKeepsItsPlace(
        bare,
        List.of(bare.queue(), bare.queue(), bare.queue()),
        rig.fit(link == Link.WAIT_FOR ? 17 * MIB : 2 * MIB),
        (earlier, later) -> {
          Marker marker =
              link == Link.WAIT_FOR_TIMED || link == Link.AWAIT_TIMED
                  ? earlier.tryRecordTimed().orElseThrow(Steps::noClock)
                  : earlier.record();
          switch (link) {
            case WAIT_FOR, WAIT_FOR_TIMED -> later.waitFor(marker);
            case AWAIT, AWAIT_TIMED -> marker.await();
            case POLL -> bare.poll(marker);
          }
        });
  }

  /** Puts each command between two exchanges of its last bytes, of which the first is late. */
  private static void assertEveryCommandKeepsItsPlace(
      Bare bare, List<BareQueue> queues, int mostBytes, BiConsumer<BareQueue, BareQueue> link) {
    int room = mostBytes / 256 * 256;
    Block shared = bare.noise(DEVICE, room);
    Map<Kind, Block> partners =
        Map.of(DEVICE, bare.noise(DEVICE, room), PINNED, bare.noise(PINNED, room));
    Block tray = bare.noise(PINNED, 3 * CELL);
    Span<Block> tail = shared.range(room - CELL, CELL);
    // A driver picks its engine, or a short cut, by the size.
    for (int bytes :
        IntStream.of(4, CELL, 8 * KIB, 192 * KIB, room).filter(size -> size <= room).toArray()) {
      for (Command command : Command.values()) {
        Block partner = requireNonNull(partners.get(command.partner()));
        Span<Block> partnersTail = partner.range(room - CELL, CELL);
        bare.write(tray, 0, bare.bytes(3 * CELL));
        queues.get(0).slow(2);
        queues.get(0).copy(tail, partnersTail);
        queues.get(0).copy(tray.range(0, CELL), tail);
        link.accept(queues.get(0), queues.get(1));
        command.tryOn(
            queues.get(1),
            shared.range(room - bytes, bytes),
            partner.range(room - bytes, bytes),
            bare.random().nextLong());
        link.accept(queues.get(1), queues.get(2));
        queues.get(2).copy(tail, tray.range(CELL, CELL));
        queues.get(2).copy(tray.range(2 * CELL, CELL), tail);
        queues.get(2).finish();
        bare.finish();
        List.of(tray.all(), tail, partnersTail).forEach(bare::assertArrived);
      }
    }
    bare.assertMatchesShadow();
  }

  @Rule("ORDER-1")
  void singleBytesKeepTheirPlaceInTheQueue(Rig rig) {
    Bare bare = Bare.on(rig);
    BareQueue queue = bare.queue();
    Block shared = bare.noise(DEVICE, CELL);
    Block sent = bare.noise(PINNED, CELL);
    Block received = bare.noise(PINNED, CELL);
    queue.slow(5);
    queue.copy(sent.all(), shared.all());
    for (long at = 0; at < CELL; at += 8) {
      queue.copy(shared.range(at, 1), received.range(at, 1));
      queue.copy(sent.range(at, 1), shared.range(at + 1, 1));
      queue.copy(shared.range(at, 1), shared.range(at + 2, 1));
      queue.tryFill(shared.range(at + 3, 1), bare.bytes(1));
    }
    bare.assertMatchesShadow();
  }

  @Rule("ORDER-1")
  void repeatedCopyTakesTheNewBytes(Rig rig) {
    Bare bare = Bare.on(rig);
    BareQueue queue = bare.queue();
    BareQueue other = bare.queue();
    for (Direction direction : Direction.values()) {
      Block source = bare.noise(direction.source(), CELL);
      Block target = bare.noise(direction.target(), CELL);
      for (int round = 0; round < 3; round++) {
        queue.copy(source.all(), target.all());
        bare.assertMatchesShadow();
        // Another queue changes first the source and then the target, unseen by this one.
        other.copy(bare.noise(DEVICE, CELL).all(), (round == 0 ? source : target).all());
        other.finish();
      }
    }
  }

  @Rule("ORDER-1")
  void commandsThatResembleEachOtherAllTakeEffect(Rig rig) {
    Jumble jumble = new Jumble(Bare.on(rig));
    for (int round = 0; round < rig.scaled(25, 200, 1000); round++) {
      jumble.round();
    }
  }

  @Rule("ORDER-1")
  void thousandsOfCommandsWaitInOneQueue(Rig rig) {
    Bare bare = Bare.on(rig);
    BareQueue queue = bare.queue();
    int cells = Math.min(rig.scaled(300, 16_400, 33_000), rig.fit(2 * MIB) / 16);
    Block shared = bare.noise(DEVICE, 16 * cells);
    // Together they pass 2^16 commands, and each kind passes 2^12.
    for (Command command :
        List.of(
            Command.FILL,
            Command.UPLOAD,
            Command.LAUNCH,
            Command.DOWNLOAD,
            Command.STRIDED_COPY_IN,
            Command.COPY_OUT,
            Command.COPY_IN)) {
      boolean isPlain =
          Set.of(Command.UPLOAD, Command.DOWNLOAD, Command.COPY_OUT, Command.COPY_IN)
              .contains(command);
      Block partner = bare.noise(command.partner(), 16 * cells);
      queue.slow(30);
      boolean taken = true;
      for (long cell = 0; taken && cell < (isPlain ? cells : cells / 4 + 100); cell++) {
        long value = bare.random().nextLong();
        taken =
            command.tryOn(
                queue,
                shared.range(16 * cell, 16),
                partner.range(16 * (cells - 1 - cell), 16),
                value);
      }
      bare.assertMatchesShadow();
      bare.free(partner);
    }
  }

  @Rule("ORDER-1")
  void megabytesOfUploadsWaitInOneQueue(Rig rig) {
    Bare bare = Bare.on(rig);
    BareQueue queue = bare.queue();
    int room = rig.fit(20 * MIB);
    Block source = bare.noise(PINNED, room);
    Block between = bare.noise(DEVICE, room);
    Block target = bare.noise(PINNED, room);
    // Pieces of these sizes are what a driver stages through a ring of its own.
    for (int most : new int[] {room / 1024, room / 32}) {
      queue.slow(20);
      for (int at = 0, bytes; at < room - most; at += bytes) {
        bytes = bare.random().nextInt(1, most);
        queue.copy(
            source.range(bare.random().nextInt(room - bytes), bytes), between.range(at, bytes));
        queue.copy(between.range(at, bytes), target.range(at, bytes));
      }
      bare.assertMatchesShadow();
    }
  }

  @Rule("ORDER-2")
  void queueWaitsForManyMarkersInARow(Rig rig) {
    Relay relay = new Relay(rig);
    List<BareQueue> producers = relay.queues(rig.scaled(6, 40, 140));
    BareQueue reader = relay.bare.queue();
    for (int count : new int[] {2, 3, producers.size()}) {
      for (int slow : new int[] {0, count / 2, count - 1}) {
        // Its marker is the oldest, and other queues have more commands behind them.
        Marker late = relay.produce(producers.get(slow));
        for (int k = 0; k < count; k++) {
          if (k == slow) {
            reader.waitFor(late);
          } else {
            relay.keepBusy(producers.get(k));
            reader.waitFor(producers.get(k).record());
          }
        }
        relay.assertEachReads(List.of(reader));
      }
    }
  }

  @Rule("ORDER-2")
  void queueWaitsForOldAndNewMarkersOfAnother(Rig rig) {
    Relay relay = new Relay(rig);
    BareQueue producer = relay.bare.queue();
    BareQueue reader = relay.bare.queue();
    for (int order = 0; order < 3; order++) {
      relay.keepBusy(producer);
      Marker old = producer.record();
      Marker recent = relay.produce(producer);
      reader.waitFor(order == 0 ? recent : old);
      if (order == 2) {
        relay.keepBusy(reader);
      }
      reader.waitFor(order == 0 ? old : recent);
      relay.assertEachReads(List.of(reader));
    }
  }

  @Rule("ORDER-2")
  void waitsPassThroughQueuesWithNoCommand(Rig rig) {
    Relay relay = new Relay(rig);
    List<BareQueue> queues = relay.queues(12);
    for (int length : new int[] {3, 3, queues.size()}) {
      Marker marker = relay.produce(queues.getFirst());
      for (BareQueue queue : queues.subList(1, length)) {
        queue.waitFor(marker);
        marker = queue.record();
      }
      relay.assertEachReads(List.of(queues.get(length - 1)));
    }
    for (Consumer<Marker> wait : List.<Consumer<Marker>>of(Marker::await, relay.bare::poll)) {
      queues.get(1).waitFor(relay.produce(queues.getFirst()));
      wait.accept(queues.get(1).record());
      relay.assertEachReads(List.of(queues.get(2)));
    }
  }

  @Rule("ORDER-2")
  void dozensOfQueuesWaitForOneMarker(Rig rig) {
    Relay relay = new Relay(rig);
    List<BareQueue> queues = relay.queues(rig.scaled(10, 70, 270));
    for (int index : new int[] {0, queues.size() / 2, queues.size() - 1}) {
      List<BareQueue> readers = new ArrayList<>(queues);
      Marker marker = relay.produce(readers.remove(index), 20);
      readers.forEach(reader -> reader.waitFor(marker));
      relay.assertEachReads(readers);
    }
    // Queues whose numbers differ in one bit may share an engine, or a place in a mask.
    for (int distance = 1; distance < queues.size(); distance *= 2) {
      for (List<Integer> pair : List.of(List.of(0, distance), List.of(distance, 0))) {
        BareQueue reader = queues.get(pair.getLast());
        reader.waitFor(relay.produce(queues.get(pair.getFirst())));
        relay.assertEachReads(List.of(reader));
      }
    }
  }

  @Rule("LIFE-4")
  void queuesComeAndGoBesideOneThatStays(Rig rig) {
    Relay relay = new Relay(rig);
    BareQueue lasting = relay.bare.queue();
    List<String> labels = List.of("bare", "", "%s %n é \n/", "long".repeat(100));
    for (int k = 0; k < rig.scaled(12, 270, 1100); k++) {
      try (BareQueue brief =
          relay.bare.queue(labels.get(k % labels.size()), List.of(Priority.values()).get(k % 3))) {
        BareQueue reader = k % 4 == 3 ? brief : lasting;
        reader.waitFor(relay.produce(reader == brief ? lasting : brief, 1));
        // Closing a queue must not disturb the work of others.
        relay.bare.queue().close();
        relay.assertEachReads(List.of(reader));
      }
    }
  }

  @Rule("ORDER-2")
  void markerMayCloseBeforeAQueueReachesItsWait(Rig rig) {
    Relay relay = new Relay(rig);
    BareQueue producer = relay.bare.queue();
    BareQueue reader = relay.bare.queue();
    Marker marker = relay.produce(producer, 1);
    reader.slow(30);
    reader.waitFor(marker);
    marker.await();
    relay.bare.release(marker);
    // If one of these took the closed marker's place, the two queues would wait for each other.
    producer.waitFor(reader.record());
    for (int k = 0; k < 64; k++) {
      producer.record();
    }
    relay.assertEachReads(List.of(reader));
  }

  @Rule("ORDER-5")
  void waitForLeavesTheWaitingToTheQueue(Rig rig) {
    Bare bare = Bare.on(rig);
    BareQueue producer = bare.queue();
    BareQueue reader = bare.queue();
    for (int millis = 10; millis <= 640; millis *= 2) {
      producer.slow(Duration.ofMillis(millis));
      Marker marker = producer.record();
      boolean wasDone = marker.isDone();
      reader.waitFor(marker);
      if (!marker.isDone()) {
        return;
      } else if (wasDone && millis >= 40) {
        throw Skip.notApplicable("Marker.isDone: the driver's work ends before its calls do");
      }
    }
    fail("waitFor blocked its caller: however long the work, it was done when waitFor returned.");
  }

  /** A cell that one queue writes late, and others read. */
  private static final class Relay {
    final Bare bare;
    private final Block sent;
    private final Block cell;
    private final Block spare;
    private final Block received;
    private int sparesUsed;

    Relay(Rig rig) {
      bare = Bare.on(rig);
      sent = bare.noise(PINNED, 16);
      cell = bare.noise(DEVICE, 16);
      spare = bare.noise(DEVICE, 16);
      received = bare.noise(PINNED, 8 * KIB);
    }

    List<BareQueue> queues(int count) {
      return IntStream.range(0, count)
          .mapToObj(k -> bare.queue("bare", List.of(Priority.values()).get(k % 3)))
          .toList();
    }

    Marker produce(BareQueue queue) {
      return produce(queue, 8);
    }

    Marker produce(BareQueue queue, int millis) {
      bare.write(sent, 0, bare.bytes(16));
      queue.slow(millis);
      queue.copy(sent.all(), cell.all());
      return queue.record();
    }

    /** Gives {@code queue} a short command that conflicts with no other. */
    void keepBusy(BareQueue queue) {
      queue.copy(spare.all(), received.range(received.byteSize() - 16L * ++sparesUsed, 16));
    }

    void assertEachReads(List<BareQueue> readers) {
      for (int k = 0; k < readers.size(); k++) {
        readers.get(k).copy(cell.all(), received.range(16L * k, 16));
      }
      readers.forEach(BareQueue::finish);
      bare.assertMatchesShadow();
      sparesUsed = 0;
    }
  }
}

package dev.ferry.tck.bare;

import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Kind.PINNED;

import dev.ferry.Priority;
import dev.ferry.spi.TimedMarker;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;

/**
 * Random commands on a few small blocks and three queues. Each differs little from the one before,
 * which is what it takes to mislead a driver that merges commands, or caches their parts.
 */
public final class Jumble {
  private static final int BLOCK_BYTES = 1024;
  private static final int STEPS = 24;

  private final Bare bare;
  private final SplittableRandom random;
  private final List<BareQueue> queues;
  private final List<Block> onDevice;
  private final List<Block> pinned;
  private BareQueue queue;
  private Command command = Command.UPLOAD;
  private int block;
  private int partnerBlock;
  private int offset;
  private int partnerOffset;
  private int bytes = 16;
  private int value;

  /** Makes the blocks and queues. */
  public Jumble(Bare bare) {
    this.bare = bare;
    random = bare.random();
    queues =
        Arrays.stream(Priority.values()).map(priority -> bare.queue("jumble", priority)).toList();
    onDevice = List.of(bare.noise(DEVICE, BLOCK_BYTES), bare.noise(DEVICE, BLOCK_BYTES));
    pinned = List.of(bare.noise(PINNED, BLOCK_BYTES), bare.noise(PINNED, BLOCK_BYTES));
    queue = queues.getFirst();
  }

  /** Gives each kind of command once, on the next queue each time, and checks the results. */
  public void tour() {
    for (Command next : Command.values()) {
      command = next;
      give();
      handOver(queues.get((queues.indexOf(queue) + 1) % queues.size()));
      offset += bytes;
      partnerOffset += 2 * bytes;
    }
    offset = 0;
    partnerOffset = 0;
    bare.assertMatchesShadow();
  }

  /** Gives a few commands, some of them behind long work, and checks the results. */
  public void round() {
    if (random.nextInt(4) == 0) {
      queue.slow(1);
    }
    for (int step = 0; step < STEPS; step++) {
      give();
      if (random.nextInt(8) == 0) {
        handOver(queues.get(random.nextInt(queues.size())));
      }
      vary();
    }
    // The next round starts with this command again, after the host has changed its bytes.
    give();
    bare.assertMatchesShadow();
    pinned.forEach(memory -> bare.write(memory, 0, bare.bytes(BLOCK_BYTES)));
  }

  private void give() {
    Block partner = (command.partner() == PINNED ? pinned : onDevice).get(partnerBlock);
    if (partner != onDevice.get(block) || Math.abs(offset - partnerOffset) >= bytes) {
      command.tryOn(
          queue,
          onDevice.get(block).range(offset, bytes),
          partner.range(partnerOffset, bytes),
          value);
    }
  }

  private void handOver(BareQueue next) {
    if (next != queue) {
      Optional<TimedMarker> timed =
          random.nextBoolean() ? queue.tryRecordTimed() : Optional.empty();
      next.waitFor(timed.isPresent() ? timed.get() : queue.record());
      queue = next;
    }
  }

  private void vary() {
    if (random.nextInt(3) == 0) {
      command = List.of(Command.values()).get(random.nextInt(Command.values().length));
    }
    block ^= random.nextInt(5) / 4;
    partnerBlock ^= random.nextInt(5) / 4;
    offset = nextOffset(offset);
    partnerOffset = nextOffset(partnerOffset);
    bytes = random.nextInt(4) == 0 ? 16 * random.nextInt(1, 5) : bytes;
    value = random.nextBoolean() ? value : random.nextInt(1, 40);
  }

  /** Stays, goes on from where the last command ended, or goes back. */
  private int nextOffset(int last) {
    return switch (random.nextInt(3)) {
      case 0 -> last;
      case 1 -> (last + bytes) % (BLOCK_BYTES - 64);
      default -> 16 * random.nextInt(12);
    };
  }
}

package dev.ferry.tck.bare;

import static dev.ferry.tck.rig.Expectations.assertAtMost;
import static dev.ferry.tck.rig.Kind.PINNED;
import static dev.ferry.tck.rig.Rig.KIB;
import static dev.ferry.tck.rig.Rig.MIB;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import com.google.common.io.Closer;
import dev.ferry.Kernel;
import dev.ferry.Priority;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.Driver;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;
import dev.ferry.tck.probe.Ballast;
import dev.ferry.tck.rig.Kind;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Script;
import dev.ferry.tck.rig.Span;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;

/** What one thread of a test makes through the SPI itself. It closes with the rig. */
public final class Bare implements AutoCloseable {
  /** How far a check of a span looks to each side of it. */
  private static final int MARGIN_BYTES = 4 * KIB;

  private final Rig rig;
  private final Caller caller;
  private final Driver driver;
  private final SplittableRandom random;
  private final Script script = new Script();
  private final Ballast ballast;
  private final Porter porter;
  private final Set<BareQueue> queues = new LinkedHashSet<>();
  private final Set<Block> blocks = new LinkedHashSet<>();
  private final Map<Marker, String> markers = new LinkedHashMap<>();
  private final Map<Kernel, CompiledKernel> kernels = new HashMap<>();
  private int objectsMade;

  private Bare(Rig rig, Caller caller) {
    this.rig = rig;
    this.caller = caller;
    driver = caller.get(rig::probe);
    random = new SplittableRandom(rig.random().nextLong());
    ballast = new Ballast(driver, rig.info());
    porter = new Porter(this, rig.fit(4 * MIB));
  }

  /** Starts on the driver of {@code rig}. */
  public static Bare on(Rig rig) {
    return on(rig, Caller.SAME_THREAD);
  }

  /** Starts on the driver of {@code rig}, to which {@code caller} makes each call. */
  public static Bare on(Rig rig, Caller caller) {
    return rig.keep(new Bare(rig, caller));
  }

  /** Returns the driver. */
  public Driver driver() {
    return driver;
  }

  /** Returns this thread's source of noise. */
  public SplittableRandom random() {
    return random;
  }

  /** Returns random bytes. */
  public byte[] bytes(int count) {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    return bytes;
  }

  /** Returns a new queue. All have one label, as an application's may. */
  public BareQueue queue() {
    return queue("bare", Priority.NORMAL);
  }

  /** Returns a new queue. */
  public BareQueue queue(String label, Priority priority) {
    BareQueue queue =
        new BareQueue(
            this,
            priority.name().toLowerCase(Locale.ROOT) + objectsMade++,
            caller.get(() -> driver.newQueue(label, priority)));
    queues.add(queue);
    return queue;
  }

  /** Returns new device or pinned memory that holds noise. */
  public Block noise(Kind kind, int byteSize) {
    Block block = blank(kind, byteSize);
    random.nextBytes(block.shadow());
    porter.store(block);
    return block;
  }

  /** Returns new memory, all of which the test must write before it is compared. */
  public Block blank(Kind kind, int byteSize) {
    rig.requireRoom(byteSize);
    Memory memory =
        caller.get(
            () -> kind == PINNED ? driver.allocatePinned(byteSize) : driver.allocate(byteSize));
    Block block =
        new Block((kind == PINNED ? "pinned" : "device") + objectsMade++, kind, memory, byteSize);
    blocks.add(block);
    script.declare(
        block,
        "var %s = driver.allocate%s(%s);"
            .formatted(block, kind == PINNED ? "Pinned" : "", byteSize));
    if (kind == PINNED || driver.runsOnHost() || memory.segment().isPresent()) {
      MemorySegment segment = block.segment();
      assertTrue(segment.isNative(), () -> "The segment of " + block + " is on the Java heap");
      assertAtMost(
          segment.byteSize(), byteSize, "The size of " + block + ", against its segment's");
      assertEquals(0, segment.address() % 16, () -> "The address of " + block + ", modulo 16");
    }
    return block;
  }

  /** Has the host write pinned memory that no queued command touches. */
  public void write(Block pinned, int offset, byte[] bytes) {
    script.write(
        () -> "// the host writes %s bytes from %s of %s".formatted(bytes.length, offset, pinned),
        pinned.range(offset, bytes.length));
    System.arraycopy(bytes, 0, pinned.shadow(), offset, bytes.length);
    MemorySegment.copy(bytes, 0, pinned.segment(), JAVA_BYTE, offset, bytes.length);
  }

  /** Frees memory that no queued command uses. */
  public void free(Block block) {
    blocks.remove(block);
    script.forget(block);
    caller.run(block.memory()::close);
  }

  /** Waits for {@code marker}. A virtual thread polls, as it does under Ferry. */
  public void await(Marker marker) {
    if (caller == Caller.NEW_VIRTUAL_THREAD) {
      poll(marker);
    } else {
      caller.run(marker::await);
    }
  }

  /** Asks {@code marker} until it is done. */
  public void poll(Marker marker) {
    for (int polls = 0; !caller.get(marker::isDone); polls++) {
      LockSupport.parkNanos(Math.min(1000L * polls, 1_000_000));
      if (Thread.currentThread().isInterrupted()) {
        throw new IllegalStateException("isDone() never gave true");
      }
    }
  }

  /** Closes a marker that is done. */
  public void release(Marker marker) {
    markers.remove(marker);
    caller.run(marker::close);
  }

  /** Waits for every queue, and compares every byte of every block. */
  public void assertMatchesShadow() {
    finish();
    compare(blocks.stream().map(Block::all).toList());
    script.clear();
  }

  /** Waits for every queue, and compares the range around {@code span}. */
  public void assertMatchesShadow(Span<Block> span) {
    finish();
    long from = Math.max(0, span.offset() - MARGIN_BYTES);
    long to = Math.min(span.storage().byteSize(), span.end() + MARGIN_BYTES);
    compare(List.of(span.storage().range(from, to - from)));
  }

  /** Compares one run now, because its work is said to be done. */
  public void assertArrived(Span<Block> run) {
    compare(List.of(run));
  }

  /** Waits for every queue. */
  public void finish() {
    queues.forEach(BareQueue::finish);
  }

  private void compare(List<Span<Block>> runs) {
    porter.load(
        runs,
        (run, actual) -> {
          Block block = run.storage();
          long at =
              MemorySegment.ofArray(block.shadow())
                  .asSlice(run.offset(), run.runBytes())
                  .mismatch(actual);
          if (at >= 0) {
            int position = (int) (run.offset() + at);
            fail(
                "The first wrong element of %s is byte %s of %s: expected %02x, but was %02x. The driver was called directly:%s"
                    .formatted(
                        block,
                        position,
                        block.byteSize(),
                        block.shadow()[position],
                        actual.get(JAVA_BYTE, at),
                        script.trace(block, position)));
          }
        });
  }

  Rig rig() {
    return rig;
  }

  Caller caller() {
    return caller;
  }

  Script script() {
    return script;
  }

  Ballast ballast() {
    return ballast;
  }

  CompiledKernel compiled(Kernel kernel) {
    return kernels.computeIfAbsent(kernel, _ -> caller.get(() -> driver.compile(kernel)));
  }

  <M extends Marker> M keep(String queue, String call, M marker) {
    markers.put(marker, "marker" + objectsMade++);
    script.remark("var " + nameOf(marker) + " = " + queue + "." + call + ";");
    return marker;
  }

  String nameOf(Marker marker) {
    return markers.getOrDefault(marker, "marker");
  }

  boolean remove(BareQueue queue) {
    return queues.remove(queue);
  }

  /** Waits, and closes everything. A second call does nothing. */
  @Override
  public void close() throws IOException {
    try (Closer lastFirst = Closer.create()) {
      lastFirst.register(ballast::close);
      lastFirst.register(porter::close);
      kernels.values().forEach(kernel -> lastFirst.register(() -> caller.run(kernel::close)));
      blocks.forEach(block -> lastFirst.register(() -> free(block)));
      markers.keySet().forEach(marker -> lastFirst.register(() -> release(marker)));
      queues.forEach(queue -> lastFirst.register(queue::close));
      kernels.clear();
    }
  }
}

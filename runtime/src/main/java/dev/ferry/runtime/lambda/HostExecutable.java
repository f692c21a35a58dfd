package dev.ferry.runtime.lambda;

import dev.ferry.compiler.ir.Accesses;
import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.jvm.HostProgram;
import dev.ferry.compiler.jvm.Sweep;
import dev.ferry.runtime.device.Draft;
import dev.ferry.runtime.host.Workers;
import dev.ferry.runtime.order.Commands;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A program as JVM bytecode, whose launches are commands that share their tiles among threads. */
final class HostExecutable implements Executable {
  /** The program checks its own indices, and the runtime keeps its arrays alive while it runs. */
  private static final MemorySegment MEMORY =
      MemorySegment.ofAddress(HostProgram.ORIGIN).reinterpret(Long.MAX_VALUE);

  /** Work that is over sooner than this is not worth waking another thread for. */
  private static final long BRIEF_NANOS = 30_000;

  /** The same, in the grains of a sweep that has no loops. */
  private static final long BRIEF_GRAINS = 6;

  /** After this many launches, of even one item, a program has all the loops that it can have. */
  private static final long WARM_RUNS = 4096;

  private final HostProgram host;
  private final List<ArraySlot> arrays;
  private final boolean checksRaces;
  private final Accesses accesses;

  /** Whether the last launch took long. It is only a guess for the next, so races do no harm. */
  private boolean wasLong;

  HostExecutable(Program program, boolean checksRaces) {
    this.checksRaces = checksRaces;
    host = checksRaces ? HostProgram.traced(program, MEMORY) : HostProgram.of(program, MEMORY);
    arrays = program.accesses().all();
    accesses = program.accesses();
  }

  @Override
  public void issue(Commands queue, Invocation invocation) {
    long[] addresses = addressesOf(invocation);
    queue.run(() -> run(invocation, addresses));
  }

  @Override
  public void addTo(Draft draft, Invocation invocation) {
    long[] addresses = addressesOf(invocation);
    draft.add(checksRaces ? () -> run(invocation, addresses) : new Repeated(invocation, addresses));
  }

  private long[] addressesOf(Invocation invocation) {
    long[] addresses = new long[arrays.isEmpty() ? 0 : arrays.getLast().index() + 1];
    for (int i = 0; i < arrays.size(); i++) {
      ArraySlot array = arrays.get(i);
      addresses[array.index()] =
          invocation.block(array).segment().address()
              + invocation.byteOffset(array)
              - MEMORY.address();
    }
    return addresses;
  }

  /** Runs a launch whose arrays start at these offsets from {@link HostProgram#ORIGIN}. */
  void run(Invocation invocation, long[] addresses) {
    Sweep sweep;
    if (checksRaces) {
      try (RaceCheck check = new RaceCheck(accesses, invocation, addresses)) {
        sweep = host.sweep(invocation.words(), addresses, invocation.weight(), check);
        sweep.run(0, sweep.tiles());
      }
    } else {
      sweep = host.sweep(invocation.words(), addresses, invocation.weight(), null);
      share(sweep);
    }
    throwIfFailed(sweep, invocation);
  }

  private static void throwIfFailed(Sweep sweep, Invocation invocation) {
    Sweep.Failure failure = sweep.failure();
    if (failure != null) {
      throw invocation.failure(failure.fault(), failure.item(), failure.values());
    }
  }

  private void share(Sweep sweep) {
    long tiles = sweep.tiles();
    if (tiles == 1) {
      sweep.run(0, 1);
    } else if (host.hasLoops()) {
      shareIfLong(sweep, tiles);
    } else if (tiles / sweep.grain() < BRIEF_GRAINS) {
      sweep.run(0, tiles);
    } else {
      Workers.forEachRange(tiles, sweep.grain(), sweep::run);
    }
  }

  /** Nothing tells how long a loop takes but the clock: it starts alone, unless it knows better. */
  private void shareIfLong(Sweep sweep, long tiles) {
    long start = System.nanoTime();
    long done = 0;
    while (!wasLong && done < tiles && System.nanoTime() - start < BRIEF_NANOS) {
      long next = Math.min(tiles, 4 * done + 1);
      sweep.run(done, next);
      done = next;
    }
    long first = done;
    Workers.forEachRange(tiles - first, 1, (from, to) -> sweep.run(first + from, first + to));
    wasLong = System.nanoTime() - start > 4 * BRIEF_NANOS;
  }

  /** A launch of a recording, which is not cut into tiles anew each time. */
  private final class Repeated implements Runnable {
    private final Invocation invocation;
    private final long[] addresses;
    private @Nullable Sweep sweep;
    private long runs;

    Repeated(Invocation invocation, long[] addresses) {
      this.invocation = invocation;
      this.addresses = addresses;
    }

    @Override
    public void run() {
      // A program gets its vector loops only once it has been asked for enough items.
      if (sweep == null || runs < WARM_RUNS) {
        runs++;
        sweep = host.sweep(invocation.words(), addresses, invocation.weight(), null);
      }
      share(sweep);
      throwIfFailed(sweep, invocation);
    }
  }
}

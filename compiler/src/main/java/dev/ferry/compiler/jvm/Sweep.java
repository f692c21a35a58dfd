package dev.ferry.compiler.jvm;

import dev.ferry.compiler.ir.Accesses;
import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.Fault;
import dev.ferry.compiler.ir.Input;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One launch, cut into tiles: rectangles of items that are worth handing to a thread. Each tile
 * must run once, in any order and on any thread. After a fault only lower items still run.
 */
public final class Sweep {
  static final long MAX_TILE_ITEMS = 1 << 20;

  /** The instructions in a tile, which take some microseconds. */
  private static final long TILE_COST = 1 << 15;

  /** Items that loop may take any time, so a launch of them has this many tiles if it can. */
  private static final long MIN_TILES = 16L * Runtime.getRuntime().availableProcessors();

  /** Adding so many terms takes some microseconds, however little each costs to compute. */
  private static final long GRAIN_TERMS = 1 << 13;

  /** What a loop is taken to multiply an item's cost by. */
  private static final long ROUNDS = 16;

  private final HostProgram host;
  private final Loops[] loops;
  private final long[] words;
  private final long[] addresses;
  private final @Nullable Tracer tracer;
  private final long rows;
  private final long columns;
  private final int tileRows;
  private final int tileColumns;
  private final long tileItemsWanted;
  private final long tilesDown;
  private final long tilesAcross;
  private final boolean mayRepeatItems;
  private volatile @Nullable Failure failure;

  /** A fault, and the lowest of the user's items that has failed, which met it. */
  public static final class Failure {
    private final Fault fault;
    private final long item;
    private final long[] values;

    private Failure(Fault fault, long item, long[] values) {
      this.fault = fault;
      this.item = item;
      this.values = values;
    }

    /** Returns the fault. */
    public Fault fault() {
      return fault;
    }

    /** Returns the item. */
    public long item() {
      return item;
    }

    /** Returns the words of the fault's values. */
    public long[] values() {
      return values;
    }
  }

  Sweep(
      HostProgram host,
      Loops[] loops,
      long[] words,
      long[] addresses,
      long weight,
      @Nullable Tracer tracer) {
    this.host = host;
    this.loops = loops;
    this.words = words;
    this.addresses = addresses;
    this.tracer = tracer;
    rows = words[host.axes.row()];
    columns = words[host.axes.column()];
    Loops largest = loops[0];
    long cost = host.cost * Math.max(weight, host.hasLoops() ? ROUNDS : 1);
    long items = Math.min(TILE_COST * largest.height * largest.width / cost, MAX_TILE_ITEMS);
    if (host.hasLoops()) {
      items = Math.min(items, words[0] * words[1] * words[2] / MIN_TILES);
    }
    tileItemsWanted = host.terms == null ? items : Math.min(items, GRAIN_TERMS);
    if (host.terms != null) {
      items = Math.min(items, ExactAdder.BLOCK);
    }
    // Steps of several rows share what they load, and so do the steps of a tile that is square.
    long width = largest.height > 1 ? (long) Math.sqrt((double) items) : items;
    tileColumns = sideOf(width, largest.width, columns);
    tileRows = sideOf(rows == 1 ? 1 : items / tileColumns, largest.height, rows);
    mayRepeatItems = (columns & (largest.width - 1)) > 1 && readsNothingWritten();
    tilesDown = tilesAlong(rows, tileRows);
    tilesAcross = tilesAlong(columns, tileColumns);
  }

  /** Divisions would be a good part of a launch that is one tile. */
  private static long tilesAlong(long extent, int side) {
    return extent == side ? 1 : Math.ceilDiv(extent, side);
  }

  private static int sideOf(long wanted, int step, long extent) {
    return (int) Math.min(extent, Math.max(step, wanted & -step));
  }

  /** Returns the number of tiles. */
  public long tiles() {
    return words[host.axes.plane()] * tilesDown * tilesAcross;
  }

  /**
   * Returns how many tiles take some microseconds, loops apart. A plane may be less than a tile.
   */
  public long grain() {
    return Math.max(1, tileItemsWanted / tileRows / tileColumns);
  }

  /** Returns what has gone wrong. It is final once every tile has run. */
  public @Nullable Failure failure() {
    return failure;
  }

  /** Runs the tiles {@code [from, to)}. */
  public void run(long from, long to) {
    if (host.onlyAddedTo.isEmpty() || tracer != null || tiles() == 1) {
      walk(from, to, addresses);
      return;
    }
    try (Tallies tallies =
        new Tallies(host, words, addresses, (to - from) * tileRows * tileColumns)) {
      walk(from, to, tallies.addresses());
    }
  }

  private void walk(long from, long to, long[] arrays) {
    if (host.terms == null) {
      walk(from, to, new Frame(host.symbols, words, arrays, tracer), null);
      return;
    }
    Frame frame = new Frame(host.symbols, words.clone(), arrays.clone(), tracer);
    try (TermBuffer buffer =
        new TermBuffer(host.terms, frame.words, frame.addresses, host.memory)) {
      walk(from, to, frame, buffer);
    }
  }

  private void walk(long from, long to, Frame frame, @Nullable TermBuffer buffer) {
    Walk walk = new Walk(this, loops, frame);
    long strip = from == 0 ? 0 : from / tilesAcross;
    long plane = strip == 0 ? 0 : strip / tilesDown;
    long row = (strip - plane * tilesDown) * tileRows;
    long column = (from - strip * tilesAcross) * tileColumns;
    // Only the column can make a later tile's items lower, so its row's start bounds them all.
    for (long tile = from; tile < to && isNeeded(plane, row, 0); tile++) {
      int height = (int) Math.min(tileRows, rows - row);
      int width = (int) Math.min(tileColumns, columns - column);
      if (buffer != null) {
        buffer.expect(row, height, column, width);
      }
      walk.runTile(plane, row, height, column, width);
      column += tileColumns;
      if (column >= columns) {
        column = 0;
        row += tileRows;
        if (row >= rows) {
          row = 0;
          plane++;
        }
      }
    }
  }

  /** Returns whether running an item twice does no harm, as nothing that is read is written. */
  boolean mayRepeatItems() {
    return mayRepeatItems;
  }

  private boolean readsNothingWritten() {
    Accesses accesses = host.program.accesses();
    for (ArraySlot written : accesses.written()) {
      for (ArraySlot read : accesses.read()) {
        if (!written.equals(host.terms)
            && Span.of(read, words, addresses).overlaps(Span.of(written, words, addresses))) {
          return false;
        }
      }
    }
    return true;
  }

  /** Returns whether an item might still turn out to be the lowest that fails. */
  boolean isNeeded(long plane, long row, long column) {
    Failure known = failure;
    return known == null || host.symbols.startsItems() || numberOf(plane, row, column) < known.item;
  }

  long numberOf(long plane, long row, long column) {
    return plane * itemsAfter(host.axes.plane())
        + row * itemsAfter(host.axes.row())
        + column * itemsAfter(host.axes.column());
  }

  private long itemsAfter(int axis) {
    long items = 1;
    for (int later = axis + 1; later < Input.LAUNCH_WORDS; later++) {
      items *= words[later];
    }
    return items;
  }

  synchronized void report(Frame frame, long number) {
    long item = frame.item == Frame.NO_ITEM ? number : frame.item;
    Failure known = failure;
    if (known == null || item < known.item) {
      Fault fault = host.program.faults().get(frame.fault);
      failure = new Failure(fault, item, Arrays.copyOf(frame.values, Fault.MAX_VALUES));
    }
  }
}

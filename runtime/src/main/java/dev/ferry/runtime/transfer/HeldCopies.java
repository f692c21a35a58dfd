package dev.ferry.runtime.transfer;

import dev.ferry.runtime.memory.Block;
import dev.ferry.spi.CommandQueue;

/**
 * The small copies that a stream holds back. All go the same way, and none reads what another
 * writes, so those for different targets may be sent in any order. The queue's lock guards it.
 */
final class HeldCopies {
  /** Which way a copy goes. */
  enum Direction {
    UP,
    DOWN,
    WITHIN;

    static Direction of(Block source, Block target) {
      return source.isPinned() ? UP : target.isPinned() ? DOWN : WITHIN;
    }
  }

  static final int MAX_TARGETS = 8;

  private final Gathering gathering;
  private final long maxBytes;
  private final Runs[] byTarget = new Runs[MAX_TARGETS];
  private int targets;
  private Direction direction = Direction.UP;
  private int runs;
  private long bytes;
  private boolean isReadable = true;

  // What copies within the device read and write, from the lowest byte to the highest.
  private long readFrom;
  private long readTo;
  private long writtenFrom;
  private long writtenTo;

  HeldCopies(Gathering gathering, long maxBytes) {
    this.gathering = gathering;
    this.maxBytes = maxBytes;
  }

  /**
   * Adds a copy whose sides do not overlap, and returns whether it is the only one. If it cannot
   * join the others, they are sent first.
   */
  boolean add(CommandQueue driver, Block source, long from, Block target, long to, long byteSize) {
    int place = placeOf(target);
    Direction way = Direction.of(source, target);
    if (targets > 0
        && (way != direction
            || place == MAX_TARGETS
            || runs == Runs.MAX_SIZE
            || bytes + byteSize > maxBytes
            || (way == Direction.WITHIN && !(place == 0 && isApart(source, from, to, byteSize))))) {
      send(driver);
      place = 0;
    }
    if (way == Direction.WITHIN) {
      enclose(from, to, byteSize);
    }
    if (place == targets) {
      if (byTarget[place] == null) {
        byTarget[place] = new Runs();
      }
      byTarget[targets++].start(target);
      direction = way;
    }
    runs += byTarget[place].add(source, from, to, byteSize) ? 1 : 0;
    bytes += byteSize;
    return bytes == byteSize;
  }

  private int placeOf(Block target) {
    int place = 0;
    while (place < targets && byTarget[place].target() != target) {
      place++;
    }
    return place;
  }

  /** Copies within the device have one source and one target, which may be the same block. */
  private boolean isApart(Block source, long from, long to, long byteSize) {
    return source == byTarget[0].source(0)
        && (source != byTarget[0].target()
            || Math.max(readTo, from + byteSize) <= Math.min(writtenFrom, to)
            || Math.max(writtenTo, to + byteSize) <= Math.min(readFrom, from));
  }

  private void enclose(long from, long to, long byteSize) {
    boolean first = targets == 0;
    readFrom = first ? from : Math.min(readFrom, from);
    readTo = first ? from + byteSize : Math.max(readTo, from + byteSize);
    writtenFrom = first ? to : Math.min(writtenFrom, to);
    writtenTo = first ? to + byteSize : Math.max(writtenTo, to + byteSize);
  }

  /** Says that only the queue may read the last copy's source, as earlier work may write it. */
  void keepFromHost() {
    isReadable = false;
  }

  /** Returns how much {@link Room} would let the copies so far be gathered, or 0 if none would. */
  long roomWanted() {
    if (runs < Gathering.FEWEST_RUNS * targets || !gathering.needsRoom(direction, isReadable)) {
      return 0;
    }
    return Gathering.roomFor(targets, runs, direction == Direction.WITHIN ? 0 : bytes);
  }

  void send(CommandQueue driver) {
    for (int i = 0; i < targets; i++) {
      gathering.send(driver, byTarget[i], direction, isReadable);
      byTarget[i].clear();
    }
    gathering.leaveRoom();
    targets = 0;
    runs = 0;
    bytes = 0;
    isReadable = true;
  }
}

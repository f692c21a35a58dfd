package dev.ferry.runtime.order;

import dev.ferry.runtime.order.IntervalTree.Interval;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The tracks of a block that has too many to ask each one. A few <em>outlines</em> enclose what a
 * track has read and written, and only the tracks whose outlines meet a range are asked about it.
 * The block's lock guards it.
 */
final class Crowd {
  /** Past this many, a track's outlines of one kind are merged into one. */
  private static final int MAX_OUTLINES = 8;

  private static final int MIN_SWEEP_SIZE = 16;

  private static final class Member {
    final Track track;
    final List<Interval<Member>> read = new ArrayList<>(1);
    final List<Interval<Member>> written = new ArrayList<>(1);

    Member(Track track) {
      this.track = track;
    }
  }

  /** A use whose sequence has followed all that it conflicts with here. */
  private record Followed(Sequence sequence, long from, long to, Use use) {
    boolean covers(@Nullable Sequence other, long otherFrom, long otherTo, Use otherUse) {
      return other == sequence
          && from <= otherFrom
          && otherTo <= to
          && (use != Use.READ || otherUse == Use.READ);
    }
  }

  private final Map<Sequence, Member> members = new LinkedHashMap<>();
  private final IntervalTree<Member> reads = new IntervalTree<>();
  private final IntervalTree<Member> writes = new IntervalTree<>();
  private @Nullable Followed followed;
  private int sweepSize = MIN_SWEEP_SIZE;

  boolean isEmpty() {
    return members.isEmpty();
  }

  boolean has(Sequence sequence) {
    return members.containsKey(sequence);
  }

  /** Does for these tracks what {@link Hazards#collect} says. */
  void collect(long from, long to, Use use, @Nullable Sequence ignored, Dependencies into) {
    if (followed != null && followed.covers(ignored, from, to, use)) {
      return;
    }
    List<Interval<Member>> near = writes.overlapping(from, to);
    if (use != Use.READ) {
      near.addAll(reads.overlapping(from, to));
    }
    for (Interval<Member> outline : near) {
      Track track = outline.value.track;
      long operation = track.sequence() == ignored ? 0 : track.latest(from, to, use);
      if (operation > 0) {
        into.add(track.sequence(), operation);
      } else if (track.isFinished()) {
        remove(outline.value);
      }
    }
  }

  /**
   * Notes that an operation, of a member or not, follows all that its use conflicts with. A write
   * then stands for the work that it covers: whoever would wait for that waits for the write.
   */
  void noteFollowed(long from, long to, Use use, Sequence sequence) {
    if (followed != null && followed.covers(sequence, from, to, use)) {
      return;
    }
    followed = new Followed(sequence, from, to, use);
    if (use != Use.READ) {
      dropCovered(reads, from, to, sequence);
      dropCovered(writes, from, to, sequence);
    }
  }

  private void dropCovered(IntervalTree<Member> tree, long from, long to, Sequence writer) {
    for (Interval<Member> outline : tree.overlapping(from, to)) {
      Member member = outline.value;
      Sequence sequence = member.track.sequence();
      // A failed device ends the write early, and its close must still find a caller at work.
      if (from <= outline.from
          && outline.to <= to
          && sequence != writer
          && sequence instanceof Timeline) {
        tree.remove(outline);
        (tree == reads ? member.read : member.written).remove(outline);
        if (member.read.isEmpty() && member.written.isEmpty()) {
          members.remove(sequence);
        }
      }
    }
  }

  /** Adds a use, after {@link #noteFollowed}. */
  void record(Hazards block, long from, long to, Use use, Sequence sequence, long operation) {
    if (members.size() >= sweepSize) {
      members.values().stream()
          .filter(member -> member.track.isFinished())
          .toList()
          .forEach(this::remove);
      sweepSize = Math.max(MIN_SWEEP_SIZE, 2 * members.size());
    }
    Member member = members.computeIfAbsent(sequence, _ -> new Member(new Track(block, sequence)));
    member.track.add(from, to, use, operation);
    if (use == Use.READ) {
      enclose(reads, member.read, member, from, to);
    } else {
      enclose(writes, member.written, member, from, to);
    }
  }

  private static void enclose(
      IntervalTree<Member> tree, List<Interval<Member>> own, Member member, long from, long to) {
    long low = from;
    long high = to;
    for (Interval<Member> outline : own) {
      if (outline.from <= from && to <= outline.to) {
        return;
      }
      low = Math.min(low, outline.from);
      high = Math.max(high, outline.to);
    }
    if (own.size() < MAX_OUTLINES) {
      own.add(tree.add(from, to, member));
    } else {
      own.forEach(tree::remove);
      own.clear();
      own.add(tree.add(low, high, member));
    }
  }

  /** Returns a track that is not known to have finished, other than that of one sequence. */
  @Nullable Track unfinished(@Nullable Sequence ignored) {
    for (Iterator<Member> all = members.values().iterator(); all.hasNext(); ) {
      Member member = all.next();
      if (member.track.isFinished()) {
        all.remove();
        dropOutlines(member);
      } else if (member.track.sequence() != ignored) {
        return member.track;
      }
    }
    return null;
  }

  private void remove(Member member) {
    members.remove(member.track.sequence());
    dropOutlines(member);
  }

  private void dropOutlines(Member member) {
    member.read.forEach(reads::remove);
    member.written.forEach(writes::remove);
    member.read.clear();
    member.written.clear();
  }
}

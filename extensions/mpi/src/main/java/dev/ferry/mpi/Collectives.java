package dev.ferry.mpi;

import static dev.ferry.mpi.Message.Direction.IN;
import static dev.ferry.mpi.Message.Direction.OUT;

import dev.ferry.ExactSum;
import dev.ferry.mpi.Ballot.Call;
import dev.ferry.mpi.Buffers.Buffer;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The steps that all ranks take together. Every collective opens with the same vote, so ranks that
 * are in different ones still meet, and all find out. MPI's own collectives would hang instead, and
 * their sums change with the library.
 */
final class Collectives {
  /** Up to this many bytes from all ranks together, each rank folds them all for itself. */
  private static final long FOLD_EVERYWHERE_BYTES = 256 << 10;

  private static final long CHAIN_PIECE_BYTES = 128 << 10;

  final Tags haloTags = Tags.forHalos();

  private final ReentrantLock turn = new ReentrantLock();
  private final Mailbox mailbox;
  private final Buffers buffers;
  private final int rank;
  private final int size;
  private long halos;

  Collectives(Mailbox mailbox, Buffers buffers, int rank, int size) {
    this.mailbox = mailbox;
    this.buffers = buffers;
    this.rank = rank;
    this.size = size;
  }

  /** Waits until all ranks have made {@code call}, and returns the sum of their terms. */
  ExactSum agree(String call, ExactSum term) {
    turn.lock();
    try {
      mailbox.checkUsable();
      Ballot all = vote(new Ballot(new Call(rank, call), null, term));
      Call dissent = all.dissent();
      if (dissent != null) {
        throw new MpiException(
            "Every rank must make the same collective call, but rank %s is at %s and rank %s at %s"
                .formatted(all.first().rank(), all.first().text(), dissent.rank(), dissent.text()));
      }
      return all.sum();
    } finally {
      turn.unlock();
    }
  }

  /** Runs this rank's {@code part} of {@code call}, once all ranks have made it. */
  void run(String call, Runnable part) {
    turn.lock();
    try {
      agree(call, ExactSum.ZERO);
      try {
        part.run();
      } catch (RuntimeException | Error e) {
        if (size > 1) {
          mailbox.fail(e);
        }
        throw e;
      }
    } finally {
      turn.unlock();
    }
  }

  /**
   * Takes a tag for the halo that all ranks are making with {@code call}. Each rank closes its
   * halos when it likes, so they vote until they find one that none of them still has.
   */
  int agreeOnHalo(String call) {
    turn.lock();
    try {
      for (int tries = 0; tries < Tags.RANGE; tries++) {
        int tag = haloTags.at(halos);
        ExactSum holders = agree(call, ExactSum.of(haloTags.isLent(tag) ? 1 : 0));
        halos++;
        if (holders.equals(ExactSum.ZERO)) {
          haloTags.take(tag);
          return tag;
        }
      }
      throw new IllegalStateException(
          "At most %s halos can be open at once. Close those that are done".formatted(Tags.RANGE));
    } finally {
      turn.unlock();
    }
  }

  /** Recursive doubling among the first 2^k ranks, each of which also votes for one beyond them. */
  private Ballot vote(Ballot own) {
    if (size == 1) {
      return own;
    }
    int core = Integer.highestOneBit(size);
    String subject = "its part of " + own.first().text();
    try (Buffer buffer = buffers.take(2L * Ballot.BYTES)) {
      MemorySegment out = buffer.slice(0, Ballot.BYTES);
      MemorySegment in = buffer.slice(Ballot.BYTES, Ballot.BYTES);
      if (rank >= core) {
        return swap(own, rank - core, out, in, subject);
      }
      Ballot known = own;
      boolean isProxy = rank + core < size;
      if (isProxy) {
        mailbox.deliver(List.of(new Message(IN, rank + core, Tags.BALLOT, in, subject)));
        known = known.join(Ballot.read(in.asByteBuffer()));
      }
      for (int bit = 1; bit < core; bit *= 2) {
        known = known.join(swap(known, rank ^ bit, out, in, subject));
      }
      if (isProxy) {
        mailbox.deliver(List.of(cast(known, rank + core, out, subject)));
      }
      return known;
    }
  }

  private Ballot swap(Ballot own, int peer, MemorySegment out, MemorySegment in, String subject) {
    mailbox.deliver(
        List.of(cast(own, peer, out, subject), new Message(IN, peer, Tags.BALLOT, in, subject)));
    return Ballot.read(in.asByteBuffer());
  }

  private static Message cast(Ballot ballot, int peer, MemorySegment out, String subject) {
    ByteBuffer bytes = out.asByteBuffer();
    ballot.write(bytes);
    return new Message(OUT, peer, Tags.BALLOT, out.asSlice(0, bytes.position()), subject);
  }

  void send(MemorySegment bytes, int peer, Object subject) {
    mailbox.deliver(List.of(new Message(OUT, peer, Tags.COLLECTIVE, bytes, subject)));
  }

  void receive(MemorySegment bytes, int peer, Object subject) {
    mailbox.deliver(List.of(new Message(IN, peer, Tags.COLLECTIVE, bytes, subject)));
  }

  /** Spreads the root's bytes down a binomial tree. */
  void broadcast(MemorySegment bytes, int root, Object subject) {
    int place = Math.floorMod(rank - root, size);
    if (place > 0) {
      receive(bytes, (place - Integer.lowestOneBit(place) + root) % size, subject);
    }
    int farthest = place > 0 ? Integer.lowestOneBit(place) / 2 : Integer.highestOneBit(size);
    for (int step = farthest; step > 0; step /= 2) {
      if (place + step < size) {
        send(bytes, (rank + step) % size, subject);
      }
    }
  }

  /** Replaces {@code bytes} with the left fold of all ranks' bytes. */
  void allReduce(MemorySegment bytes, Fold fold, Object subject) {
    if (size == 1) {
      return;
    }
    if (bytes.byteSize() <= FOLD_EVERYWHERE_BYTES / size) {
      foldEverywhere(bytes, fold, subject);
    } else {
      foldAlongRanks(bytes, fold, subject);
      broadcast(bytes, size - 1, subject);
    }
  }

  /** Each round doubles the ranks whose bytes are here. Place k holds those of rank + k. */
  private void foldEverywhere(MemorySegment bytes, Fold fold, Object subject) {
    long each = bytes.byteSize();
    try (Buffer all = buffers.take(each * size)) {
      all.slice(0, each).copyFrom(bytes);
      for (int known = 1; known < size; known *= 2) {
        long count = Math.min(known, size - known) * each;
        int below = Math.floorMod(rank - known, size);
        int above = (rank + known) % size;
        mailbox.deliver(
            List.of(
                new Message(OUT, below, Tags.COLLECTIVE, all.slice(0, count), subject),
                new Message(IN, above, Tags.COLLECTIVE, all.slice(known * each, count), subject)));
      }
      bytes.copyFrom(all.slice(Math.floorMod(-rank, size) * each, each));
      for (int next = 1; next < size; next++) {
        fold.apply(bytes, all.slice(Math.floorMod(next - rank, size) * each, each), bytes);
      }
    }
  }

  /** Pieces flow from rank to rank, so that all work at once. The last rank gets the result. */
  private void foldAlongRanks(MemorySegment bytes, Fold fold, Object subject) {
    try (Buffer buffer = buffers.take(CHAIN_PIECE_BYTES)) {
      for (long at = 0; at < bytes.byteSize(); at += CHAIN_PIECE_BYTES) {
        MemorySegment own = bytes.asSlice(at, Math.min(CHAIN_PIECE_BYTES, bytes.byteSize() - at));
        if (rank > 0) {
          MemorySegment earlier = buffer.slice(0, own.byteSize());
          receive(earlier, rank - 1, subject);
          fold.apply(earlier, own, own);
        }
        if (rank < size - 1) {
          send(own, rank + 1, subject);
        }
      }
    }
  }
}

package dev.ferry.mpi;

import static dev.ferry.mpi.Message.Direction.IN;
import static dev.ferry.mpi.Message.Direction.OUT;
import static java.util.Objects.requireNonNull;

import dev.ferry.ExactSum;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import dev.ferry.mpi.Buffers.Buffer;
import dev.ferry.mpi.Message.Direction;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The ranks of a job, as one of them sees it. {@link Mpi#run} makes it, and ends it.
 *
 * <p>A rank outside {@code [0, size())} throws {@link IndexOutOfBoundsException}, a view whose
 * access forbids its use {@link IllegalArgumentException}, and a closed array or stream or an ended
 * world {@link IllegalStateException}.
 */
public final class World {
  final Mailbox mailbox;
  final Buffers buffers = new Buffers();
  final Staging staging = new Staging(buffers);
  final Collectives collectives;

  /** The exchanges that hold memory. */
  final Set<Exchange> exchanges = ConcurrentHashMap.newKeySet();

  private final Transport transport;

  World(Transport transport, Settings settings) {
    this.transport = transport;
    mailbox = new Mailbox(transport, settings);
    collectives = new Collectives(mailbox, buffers, transport.rank(), transport.size());
  }

  /** Returns this process's number, from 0, without waiting. */
  public int rank() {
    return transport.rank();
  }

  /** Returns the number of ranks, without waiting. */
  public int size() {
    return transport.size();
  }

  /** Returns the MPI library's name, version and file for people, or "none", without waiting. */
  public String library() {
    return transport.library();
  }

  /** Waits until every rank has called this collective. It waits for no stream. */
  public void barrier() {
    collectives.agree("barrier", ExactSum.ZERO);
  }

  /**
   * Sends the elements of {@code source}, and waits until rank {@code peer} is receiving them,
   * however few they are. Two ranks that both send first therefore deadlock at any size: use an
   * {@link #exchange} for that. The messages from one rank to another arrive in the order of the
   * calls that send them, {@link Exchange#start} among them.
   *
   * @throws IllegalArgumentException if {@code peer} is this rank
   */
  public void send(Stream stream, NdArray<?> source, int peer) {
    requireNonNull(stream, "stream");
    Staging.checkReadable(source);
    checkOther(peer);
    staging.read(stream, source, bytes -> deliver(OUT, peer, source, bytes));
  }

  /**
   * Waits for the next message from rank {@code peer}, and copies it into {@code target}. That copy
   * may still be on {@code stream} when this returns. Until then no other thread may use {@code
   * target}, except to close it.
   *
   * @throws MpiException if the message has another type or other extents. It is then dropped, and
   *     {@code target} is unchanged.
   * @throws IllegalArgumentException if {@code peer} is this rank
   */
  public void receive(Stream stream, NdArray<?> target, int peer) {
    Staging.checkUsable(stream);
    Staging.checkWritable(target);
    checkOther(peer);
    staging.write(stream, target, bytes -> deliver(IN, peer, target, bytes));
  }

  private void deliver(Direction direction, int peer, NdArray<?> view, MemorySegment bytes) {
    try (Buffer head = buffers.take(Envelope.BYTES)) {
      Envelope envelope = new Envelope(head.slice(0, Envelope.BYTES));
      Message message = Message.of(direction, peer, view, envelope, bytes);
      mailbox.deliver(List.of(message));
      message.checkMatched();
    }
  }

  /**
   * Copies {@code view} on rank {@code root} to {@code view} on every other rank. It is a
   * collective, and waits.
   *
   * @throws MpiException if the ranks differ in the root, the type or the extents
   */
  public void broadcast(Stream stream, NdArray<?> view, int root) {
    Staging.checkUsable(stream);
    checkRank(root);
    String call = "broadcast of " + contents(view) + " from rank " + root;
    if (rank() == root) {
      Staging.checkReadable(view);
      staging.read(stream, view, bytes -> spread(call, bytes, root, view));
    } else {
      Staging.checkWritable(view);
      staging.write(stream, view, bytes -> spread(call, bytes, root, view));
    }
  }

  private void spread(String call, MemorySegment bytes, int root, NdArray<?> view) {
    collectives.run(call, () -> collectives.broadcast(bytes, root, view));
  }

  /**
   * Replaces each element of {@code view} with the reduction of that element on all ranks. It is a
   * collective, and waits.
   *
   * <p>The ranks are folded in order, as in {@code (r0 + r1) + r2}, so the bits are the same on
   * every rank and with every MPI library. A floating sum still depends on how the terms were split
   * among the ranks; that of {@link #sum} does not.
   *
   * @throws IllegalArgumentException if the type has no such reduction
   * @throws MpiException if the ranks differ in the reduction, the type or the extents
   */
  public void allReduce(Stream stream, NdArray<?> view, Reduction reduction) {
    Staging.checkUsable(stream);
    Staging.checkReadable(view);
    Staging.checkWritable(view);
    Fold fold = new Fold(view.type(), reduction);
    String call = "allReduce of " + contents(view) + " with " + reduction;
    staging.update(
        stream,
        view,
        bytes -> collectives.run(call, () -> collectives.allReduce(bytes, fold, view)));
  }

  /**
   * Returns the total of every rank's {@code part}. Nothing is rounded, so it does not depend on
   * the number of ranks. It is a collective, and waits for a number of messages that grows with the
   * logarithm of that number.
   *
   * @throws IllegalArgumentException if {@code part} is above 2<sup>7000</sup> or so, which no sum
   *     of doubles reaches
   */
  public ExactSum sum(ExactSum part) {
    if (requireNonNull(part, "part").isFinite() && part.units().bitLength() > Ballot.MAX_SUM_BITS) {
      throw new IllegalArgumentException(
          "The sum has %s bits, but at most %s can be sent"
              .formatted(part.units().bitLength(), Ballot.MAX_SUM_BITS));
    }
    return collectives.agree("sum", part);
  }

  /**
   * Returns an exchange with no messages yet, whose copies go on {@code stream}, without waiting.
   */
  public Exchange exchange(Stream stream) {
    Staging.checkUsable(stream);
    mailbox.checkUsable();
    return new Exchange(this, stream);
  }

  /**
   * Returns a grid of {@code extents} cells, cut into one block for each rank so that the cuts are
   * as small as they can be. No axis is periodic. It sends nothing, and does not wait.
   *
   * @throws IllegalArgumentException unless there are 1 to 3 extents, and none is negative
   */
  public Grid grid(long... extents) {
    mailbox.checkUsable();
    return new Grid(this, Partition.of(extents.clone(), size()));
  }

  /** Returns the rank and the size, without waiting. */
  @Override
  public String toString() {
    return "rank " + rank() + " of " + size();
  }

  void checkRank(int peer) {
    mailbox.checkUsable();
    if (peer < 0 || peer >= size()) {
      throw new IndexOutOfBoundsException(
          "There is no rank %s in a world of %s".formatted(peer, size()));
    }
  }

  private void checkOther(int peer) {
    checkRank(peer);
    if (peer == rank()) {
      throw new IllegalArgumentException(
          "Rank %s would wait for itself for ever. An exchange can send to its own rank"
              .formatted(peer));
    }
  }

  private static String contents(NdArray<?> view) {
    return requireNonNull(view, "view").type() + Arrays.toString(view.extents());
  }

  /** Waits for this rank's messages, and then for the other ranks to end too. */
  void end() {
    mailbox.checkUsable();
    mailbox.await(mailbox.inFlight());
    collectives.agree("the end of Mpi.run", ExactSum.ZERO);
  }

  void release() {
    mailbox.close();
    List.copyOf(exchanges).forEach(Exchange::close);
    buffers.close();
  }
}

package dev.ferry.mpi;

import java.lang.foreign.MemorySegment;

/**
 * Bytes between ranks, with MPI's matching: the sends from one rank with one tag meet the receives
 * for them in the order in which each were posted. A receive may be longer than its message.
 *
 * <p>Nothing here waits. A call returns a request, and its bytes must stay put until {@link
 * #isDone} has said true, after which the request is void.
 */
interface Transport {
  /** MPI's counts are 32 bits wide, so a longer message goes in pieces. */
  int PIECE_BYTES = 64 << 20;

  int rank();

  int size();

  /** Returns what carries the bytes, for people. */
  String library();

  /** Returns the most bytes of a message that go in one request. */
  int pieceBytes();

  /** Posts a send that may be done before its receive is posted. */
  long send(MemorySegment source, long offset, int byteSize, int peer, int tag);

  /** Posts a send that is done only once its receive is posted. */
  long sendSynchronously(MemorySegment source, long offset, int byteSize, int peer, int tag);

  long receive(MemorySegment target, long offset, int byteSize, int peer, int tag);

  boolean isDone(long request);

  /** Ends every rank. It returns only if the ranks are not processes, and then moves no more. */
  void abort(Throwable cause);
}

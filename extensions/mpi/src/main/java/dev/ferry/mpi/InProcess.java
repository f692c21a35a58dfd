package dev.ferry.mpi;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Ranks inside this process, which need no library. Every send waits for its receive. */
final class InProcess implements Transport {
  private record Route(int source, int target, int tag) {}

  private record Request(long id, boolean isSend, MemorySegment bytes) {}

  /** What the ranks share. */
  private static final class Hub {
    /** For each route, either sends or receives. */
    private final Map<Route, ArrayDeque<Request>> unmatched = new HashMap<>();

    private final Set<Long> pending = new HashSet<>();
    private long requests;
    private @Nullable Throwable abortion;

    synchronized long post(Route route, boolean isSend, MemorySegment bytes) {
      checkRunning();
      long id = ++requests;
      ArrayDeque<Request> queue = unmatched.computeIfAbsent(route, _ -> new ArrayDeque<>());
      if (queue.isEmpty() || queue.getFirst().isSend() == isSend) {
        queue.add(new Request(id, isSend, bytes));
        pending.add(id);
        return id;
      }
      Request other = queue.removeFirst();
      if (queue.isEmpty()) {
        unmatched.remove(route);
      }
      (isSend ? other.bytes() : bytes).copyFrom(isSend ? bytes : other.bytes());
      pending.remove(other.id());
      return id;
    }

    synchronized boolean isDone(long id) {
      boolean isDone = !pending.contains(id);
      if (!isDone) {
        checkRunning();
      }
      return isDone;
    }

    synchronized void abort(Throwable cause) {
      if (abortion == null) {
        abortion = cause;
      }
    }

    private void checkRunning() {
      if (abortion != null) {
        throw new MpiException("The job was aborted", abortion);
      }
    }
  }

  private final Hub hub;
  private final int rank;
  private final int size;
  private final int pieceBytes;

  private InProcess(Hub hub, int rank, int size, int pieceBytes) {
    this.hub = hub;
    this.rank = rank;
    this.size = size;
    this.pieceBytes = pieceBytes;
  }

  static List<Transport> ranks(int size, int pieceBytes) {
    Hub hub = new Hub();
    return IntStream.range(0, size)
        .<Transport>mapToObj(rank -> new InProcess(hub, rank, size, pieceBytes))
        .toList();
  }

  @Override
  public int rank() {
    return rank;
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public String library() {
    return "none";
  }

  @Override
  public int pieceBytes() {
    return pieceBytes;
  }

  @Override
  public long send(MemorySegment source, long offset, int byteSize, int peer, int tag) {
    return sendSynchronously(source, offset, byteSize, peer, tag);
  }

  @Override
  public long sendSynchronously(
      MemorySegment source, long offset, int byteSize, int peer, int tag) {
    return hub.post(new Route(rank, peer, tag), true, source.asSlice(offset, byteSize));
  }

  @Override
  public long receive(MemorySegment target, long offset, int byteSize, int peer, int tag) {
    return hub.post(new Route(peer, rank, tag), false, target.asSlice(offset, byteSize));
  }

  @Override
  public boolean isDone(long request) {
    return hub.isDone(request);
  }

  @Override
  public void abort(Throwable cause) {
    hub.abort(cause);
  }
}

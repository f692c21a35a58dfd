package dev.ferry.mpi;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ferry.mpi.Abi.Handle;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/** A started MPI library. One lock lets one thread into it at a time. */
final class Library implements Transport {
  private static final int FAILED = 1;

  private record Function(String name, MemorySegment address) {}

  private final ReentrantLock lock = new ReentrantLock();
  private final SharedObject object;
  private final Abi abi;
  private final Function send;
  private final Function sendSynchronously;
  private final Function receive;
  private final Function test;
  private final long byteType;

  /** Where calls leave a handle, an integer and text. */
  private final MemorySegment handle = Arena.global().allocate(JAVA_LONG);

  private final MemorySegment number = Arena.global().allocate(JAVA_INT);
  private final MemorySegment text = Arena.global().allocate(Abi.TEXT_BYTES);

  /** A copy of the world, so that other native code cannot take these messages. */
  private final long communicator;

  private final int rank;
  private final int size;
  private final String host;
  private final String version;
  private final ExitTrap trap;

  /** Starts MPI, which waits for the other ranks. The same thread must call {@link #stop}. */
  Library(SharedObject object) {
    this.object = object;
    send = function("MPI_Isend");
    sendSynchronously = function("MPI_Issend");
    receive = function("MPI_Irecv");
    test = function("MPI_Test");
    abi = object.abi();
    byteType = valueOf(Handle.BYTE);

    call("MPI_Initialized", number.address(), 0, 0, 0);
    if (number() != 0) {
      throw new IllegalStateException("Other code in this process has already started MPI");
    }
    call("MPI_Init_thread", 0, 0, abi.threadSerialized, number.address());
    if (number() < abi.threadSerialized) {
      throw new MpiException(object.file() + " does not offer MPI_THREAD_SERIALIZED");
    }
    call("MPI_Comm_dup", valueOf(Handle.COMM_WORLD), handle.address(), 0, 0);
    communicator = handle();
    call("MPI_Comm_set_errhandler", communicator, valueOf(Handle.ERRORS_RETURN), 0, 0);
    call("MPI_Comm_rank", communicator, number.address(), 0, 0);
    rank = number();
    call("MPI_Comm_size", communicator, number.address(), 0, 0);
    size = number();
    call("MPI_Get_processor_name", text.address(), number.address(), 0, 0);
    host = text.getString(0);
    call("MPI_Get_library_version", text.address(), number.address(), 0, 0);
    version = text.getString(0).split("[,\n]", 2)[0].replaceAll("\\s+", " ").strip();
    trap = new ExitTrap(rank);
  }

  /** Lets the process exit with a status of its own. */
  void allowExit() {
    trap.disarm();
  }

  /** Finalizes MPI, which may wait for the other ranks. */
  void stop() {
    allowExit();
    call("MPI_Finalize", 0, 0, 0, 0);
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
    return "%s (%s)".formatted(version, object.file());
  }

  @Override
  public int pieceBytes() {
    return PIECE_BYTES;
  }

  @Override
  public long send(MemorySegment source, long offset, int byteSize, int peer, int tag) {
    return post(send, source.address() + offset, byteSize, peer, tag);
  }

  @Override
  public long sendSynchronously(
      MemorySegment source, long offset, int byteSize, int peer, int tag) {
    return post(sendSynchronously, source.address() + offset, byteSize, peer, tag);
  }

  @Override
  public long receive(MemorySegment target, long offset, int byteSize, int peer, int tag) {
    return post(receive, target.address() + offset, byteSize, peer, tag);
  }

  private long post(Function function, long address, int count, int peer, int tag) {
    lock.lock();
    try {
      long request = handle.address();
      abortUnlessZero(
          function,
          SharedObject.call(
              function.address(), address, count, byteType, peer, tag, communicator, request));
      return handle();
    } finally {
      lock.unlock();
    }
  }

  @Override
  public boolean isDone(long request) {
    lock.lock();
    try {
      if (abi.handleBytes == Long.BYTES) {
        handle.set(JAVA_LONG, 0, request);
      } else {
        handle.set(JAVA_INT, 0, (int) request);
      }
      abortUnlessZero(
          test,
          SharedObject.call(
              test.address(), handle.address(), number.address(), abi.statusIgnore, 0));
      return number() != 0;
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void abort(Throwable cause) {
    try {
      allowExit();
      StringWriter report = new StringWriter();
      report.append("Rank %s of %s, on %s, aborts the job: ".formatted(rank, size, host));
      cause.printStackTrace(new PrintWriter(report));
      System.out.flush();
      // One write, because the launcher merges the output of all ranks.
      System.err.print(report);
      System.err.flush();
      Thread.interrupted();
      if (lock.tryLock(5, TimeUnit.SECONDS)) {
        call("MPI_Abort", valueOf(Handle.COMM_WORLD), FAILED, 0, 0);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      Runtime.getRuntime().halt(FAILED);
    }
  }

  /** After an error MPI promises nothing, not even that it has let go of the bytes. */
  private void abortUnlessZero(Function function, long result) {
    if ((int) result != 0) {
      abort(failure(function.name(), (int) result));
    }
  }

  private void call(String name, long a, long b, long c, long d) {
    int code = (int) SharedObject.call(object.find(name), a, b, c, d);
    if (code != 0) {
      throw failure(name, code);
    }
  }

  private MpiException failure(String function, int code) {
    SharedObject.call(object.find("MPI_Error_string"), code, text.address(), number.address(), 0);
    return new MpiException("%s failed: %s".formatted(function, text.getString(0)));
  }

  private Function function(String name) {
    return new Function(name, object.find(name));
  }

  private long valueOf(Handle predefined) {
    return abi.valueOf(predefined, symbol -> object.find(symbol).address());
  }

  private long handle() {
    return abi.handleBytes == Long.BYTES ? handle.get(JAVA_LONG, 0) : handle.get(JAVA_INT, 0);
  }

  private int number() {
    return number.get(JAVA_INT, 0);
  }
}

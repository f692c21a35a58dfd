package dev.ferry.mpi;

import dev.ferry.DeviceException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * One rank's messages in flight. A wait for any of them moves them all, or ranks that order their
 * calls differently would deadlock. MPI moves little between calls, so a thread polls it while the
 * program is busy elsewhere.
 */
final class Mailbox {
  private static final long TICK_NANOS = 1_000_000;

  /** The thread outlasts the gaps in a loop of exchanges, which then need not wake it. */
  private static final int IDLE_TICKS = 20;

  private record Orphans(List<Message> messages, Runnable release) {}

  private final ReentrantLock lock = new ReentrantLock();
  private final Transport transport;
  private final Settings settings;
  private final String name;
  private final Tags bodyTags = Tags.forBodies();
  private final List<Message> active = new ArrayList<>();
  private final List<Orphans> orphans = new ArrayList<>();
  private @Nullable Thread courier;
  private int ticksLeft;
  private volatile boolean isClosed;
  private volatile @Nullable Throwable failure;

  Mailbox(Transport transport, Settings settings) {
    this.transport = transport;
    this.settings = settings;
    name = "Rank " + transport.rank();
  }

  /** Throws unless new messages may be posted. */
  void checkUsable() {
    checkOpen();
    Throwable cause = failure;
    if (cause != null) {
      throw stranded(cause);
    }
  }

  private void checkOpen() {
    if (isClosed) {
      throw new IllegalStateException("This world has ended, because Mpi.run has returned");
    }
  }

  private MpiException stranded(Throwable cause) {
    return new MpiException(
        name + " failed in the middle of a transfer, which other ranks still wait for", cause);
  }

  /** Notes that other ranks wait for what will never come, so the job must end in an abort. */
  void fail(Throwable cause) {
    if (failure == null) {
      failure = cause;
    }
  }

  /** Posts {@code messages} in order, and waits for them. */
  void deliver(List<Message> messages) {
    post(messages);
    await(messages);
  }

  /** Posts {@code messages} in order, to travel while the caller goes on. */
  void dispatch(List<Message> messages) {
    lock.lock();
    try {
      post(messages);
      if (active.isEmpty()) {
        return;
      }
      if (courier == null) {
        courier = Thread.ofPlatform().name("ferry-mpi-courier").daemon().start(this::patrol);
      } else if (ticksLeft == 0) {
        LockSupport.unpark(courier);
      }
      ticksLeft = IDLE_TICKS;
    } finally {
      lock.unlock();
    }
  }

  /** Posts {@code messages} in order, for a caller that is about to {@link #await} them. */
  void post(List<Message> messages) {
    lock.lock();
    try {
      checkUsable();
      checkRoomFor(messages);
      for (Message message : messages) {
        message.begin(transport, bodyTags);
        active.add(message);
      }
      advance();
    } finally {
      lock.unlock();
    }
  }

  private void checkRoomFor(List<Message> messages) {
    int room = bodyTags.available();
    if (messages.size() > room && messages.stream().filter(Message::needsBodyTag).count() > room) {
      throw new IllegalStateException(
          "%s can have at most %s sends under way. Finish an exchange first"
              .formatted(name, Tags.RANGE));
    }
  }

  void await(List<Message> messages) {
    Wait wait = null;
    for (Message message : messages) {
      while (!message.isDone()) {
        abortIfFailed();
        if (wait == null) {
          wait = new Wait(settings, name, () -> awaited(messages), transport::abort);
        } else {
          wait.pause();
        }
        lock.lock();
        try {
          advance();
        } finally {
          lock.unlock();
        }
      }
    }
  }

  /**
   * The peer may be waiting for what this rank will never send. A mere exception would free bytes
   * that MPI still has.
   */
  private void abortIfFailed() {
    Throwable cause = failure;
    if (cause != null) {
      MpiException stranded = stranded(cause);
      transport.abort(stranded);
      throw stranded;
    }
  }

  private static String awaited(List<Message> messages) {
    List<Message> left = messages.stream().filter(message -> !message.isDone()).toList();
    String first =
        left.stream()
            .filter(Message::isIncoming)
            .findFirst()
            .or(() -> left.stream().findFirst())
            .map(Message::awaited)
            .orElse("for other ranks");
    return left.size() > 1 ? "%s (and for %s more)".formatted(first, left.size() - 1) : first;
  }

  /** Runs {@code release} once {@code messages}, for which nobody will wait, are done. */
  void abandon(List<Message> messages, Runnable release) {
    lock.lock();
    try {
      orphans.add(new Orphans(messages, release));
      releaseOrphans();
    } finally {
      lock.unlock();
    }
  }

  /** Returns the messages that have been posted and are not done. */
  List<Message> inFlight() {
    lock.lock();
    try {
      return List.copyOf(active);
    } finally {
      lock.unlock();
    }
  }

  /** Stops using the transport and the messages' bytes. */
  void close() {
    lock.lock();
    try {
      isClosed = true;
      LockSupport.unpark(courier);
    } finally {
      lock.unlock();
    }
  }

  private void advance() {
    checkOpen();
    int kept = 0;
    try {
      for (int k = 0; k < active.size(); k++) {
        Message message = active.get(k);
        if (!message.isDone() && !advance(message)) {
          active.set(kept++, message);
        }
      }
    } catch (RuntimeException | Error e) {
      // Nothing can be trusted to let go of its bytes now.
      transport.abort(e);
      throw e;
    }
    while (active.size() > kept) {
      active.removeLast();
    }
    if (!orphans.isEmpty()) {
      releaseOrphans();
    }
  }

  private boolean advance(Message message) {
    try {
      return message.advance(transport);
    } catch (DeviceException e) {
      fail(e);
      message.drop();
      return true;
    }
  }

  private void releaseOrphans() {
    for (int k = orphans.size() - 1; k >= 0; k--) {
      if (orphans.get(k).messages().stream().allMatch(Message::isDone)) {
        orphans.remove(k).release().run();
      }
    }
  }

  private void patrol() {
    while (true) {
      boolean isIdle;
      lock.lock();
      try {
        if (isClosed) {
          return;
        }
        advance();
        ticksLeft = active.isEmpty() ? Math.max(0, ticksLeft - 1) : IDLE_TICKS;
        isIdle = ticksLeft == 0;
      } catch (MpiException aborted) {
        return;
      } finally {
        lock.unlock();
      }
      if (isIdle) {
        LockSupport.park(this);
      } else {
        LockSupport.parkNanos(this, TICK_NANOS);
      }
    }
  }
}

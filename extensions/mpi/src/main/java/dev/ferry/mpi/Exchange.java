package dev.ferry.mpi;

import dev.ferry.DeviceException;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import dev.ferry.mpi.Message.Direction;
import dev.ferry.mpi.Parcels.Parcel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends and receives that travel together, and can be repeated. Their buffers are made once.
 *
 * {@snippet :
 * try (Exchange shift = world.exchange(stream).send(edge, left).receive(rim, right)) {
 *   shift.start();
 *   stream.forEach(n, interior); // runs while the messages travel
 *   shift.finish();
 * }
 * }
 *
 * <p>A send reads its view at {@link #start}, and a receive writes its view at {@link #finish},
 * each as an ordinary copy on the exchange's stream. In between the program may do anything with
 * the views. Calls from several threads take turns.
 */
public final class Exchange implements AutoCloseable {
  private record Round(Parcels parcels, Gate gate, List<Message> messages) {}

  private final Object lock = new Object();
  private final World world;
  private final Stream stream;
  private final Runnable afterLastMessage;
  private final List<Parcel> declared = new ArrayList<>();
  private @Nullable Parcels parcels;
  private @Nullable Round round;
  private boolean isClosed;

  Exchange(World world, Stream stream) {
    this.world = world;
    this.stream = stream;
    afterLastMessage = () -> {};
  }

  /** Makes an exchange whose messages are fixed. */
  Exchange(World world, Stream stream, Parcels parcels, Runnable afterLastMessage) {
    this.world = world;
    this.stream = stream;
    this.parcels = parcels;
    this.afterLastMessage = afterLastMessage;
    world.exchanges.add(this);
  }

  /**
   * Adds a message from {@code source} to rank {@code peer}, which may be this one, and returns
   * this exchange without waiting. The peer takes it with an exchange or {@link World#receive}.
   * Messages to one rank arrive in the order in which they were added.
   *
   * @throws IllegalStateException if this exchange has ever been started, or is a halo
   */
  public Exchange send(NdArray<?> source, int peer) {
    Staging.checkReadable(source);
    return add(Direction.OUT, peer, source);
  }

  /**
   * Adds a message from rank {@code peer} into {@code target}, as {@link #send} adds one to it. It
   * does not wait.
   */
  public Exchange receive(NdArray<?> target, int peer) {
    Staging.checkWritable(target);
    return add(Direction.IN, peer, target);
  }

  private Exchange add(Direction direction, int peer, NdArray<?> view) {
    synchronized (lock) {
      checkOpen();
      world.checkRank(peer);
      if (parcels != null) {
        throw new IllegalStateException(
            "A halo, or an exchange that has been started, takes no more messages");
      }
      declared.add(new Parcel(direction, peer, List.of(view)));
      return this;
    }
  }

  /**
   * Reads the views that are sent, and sets the messages going. It never waits for another rank. It
   * may wait for the work that writes those views, if the device is a processor or cannot pin.
   *
   * @throws IllegalStateException if it has been started and not finished, or it, its stream or one
   *     of its arrays is closed; or if this rank would have more sends under way than MPI can tell
   *     apart, which is at least 16,000
   * @throws DeviceException if the device has failed, with the effect that {@link #finish}
   *     describes
   * @throws dev.ferry.DeviceOutOfMemoryException if the buffers cannot be pinned, the first time
   */
  public void start() {
    start(world.mailbox::dispatch);
  }

  private void start(Consumer<List<Message>> posting) {
    synchronized (lock) {
      checkOpen();
      if (round != null) {
        throw new IllegalStateException("This exchange has been started, and must finish first");
      }
      try {
        if (parcels == null) {
          parcels = Parcels.withEnvelopes(world, stream, declared);
          world.exchanges.add(this);
        }
        Gate gate = parcels.pack();
        List<Message> messages = parcels.messages(gate);
        posting.accept(messages);
        round = new Round(parcels, gate, messages);
      } catch (DeviceException e) {
        throw strand(e);
      }
    }
  }

  /**
   * Waits for all of the messages, and copies those that came into their views, in the order in
   * which they were added. On a GPU it waits neither for those copies nor for work that was called
   * after {@link #start}.
   *
   * @throws MpiException if a message has another type or other extents than its view. No view is
   *     then written.
   * @throws DeviceException if the device has failed. If that kept a message from being sent, the
   *     world can no longer be used, and the job is aborted when the program ends, or at once if
   *     another thread is waiting for a rank.
   * @throws IllegalStateException if it has not been started
   */
  public void finish() {
    synchronized (lock) {
      Round started = round;
      try {
        // This comes first, or a failure that the courier has seen would throw something else.
        if (started != null && !isClosed) {
          started.gate().await();
        }
      } catch (DeviceException e) {
        throw strand(e);
      }
      checkOpen();
      if (started == null) {
        throw new IllegalStateException("This exchange cannot finish: it has not been started");
      }
      world.mailbox.await(started.messages());
      round = null;
      started.messages().forEach(Message::checkMatched);
      started.parcels().unpack();
    }
  }

  /** Ends the use of the world, if other ranks wait for this exchange. */
  private DeviceException strand(DeviceException cause) {
    if (parcels == null ? !declared.isEmpty() : parcels.hasMessages()) {
      world.mailbox.fail(cause);
    }
    return cause;
  }

  /** Does what {@link #start} and then {@link #finish} do, and so waits. */
  public void run() {
    synchronized (lock) {
      start(world.mailbox::post);
      finish();
    }
  }

  /**
   * Frees the buffers, after waiting for the device's copies to and from them. It never waits for
   * another rank: messages that have been started still travel, and those that come are dropped.
   * Closing twice does nothing.
   */
  @Override
  public void close() {
    synchronized (lock) {
      Parcels held = parcels;
      if (!isClosed && held != null) {
        world.exchanges.remove(this);
        held.unpin();
        world.mailbox.abandon(
            round == null ? List.of() : round.messages(),
            () -> {
              held.release();
              afterLastMessage.run();
            });
      }
      isClosed = true;
    }
  }

  private void checkOpen() {
    if (isClosed) {
      throw new IllegalStateException("This exchange is closed");
    }
    world.mailbox.checkUsable();
  }
}

package dev.ferry.mpi;

import static dev.ferry.mpi.Message.Direction.IN;
import static dev.ferry.mpi.Message.Direction.OUT;

import dev.ferry.Capability;
import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.DeviceInfo;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import dev.ferry.mpi.Buffers.Buffer;
import dev.ferry.mpi.Message.Direction;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** The buffer of an exchange: where each view is packed, and which bytes make each message. */
final class Parcels {
  /** The widest element. */
  private static final int ALIGNMENT = 16;

  /** Views that travel to or from one peer as one message. */
  record Parcel(Direction direction, int peer, List<NdArray<?>> views) {
    long byteSize() {
      return views.stream().mapToLong(Parcels::room).reduce(0, Math::addExact);
    }
  }

  private final Stream stream;
  private final Buffer buffer;

  /** The part of the buffer that holds elements. */
  private final HostArray<Byte> elements;

  private List<Copy<?>> packs = new ArrayList<>();
  private List<Copy<?>> unpacks = new ArrayList<>();
  private final List<Supplier<Message>> messages = new ArrayList<>();

  private Parcels(Stream stream, Buffers buffers, long elementBytes, long envelopeBytes) {
    this.stream = stream;
    buffer = buffers.take(Math.addExact(elementBytes, envelopeBytes));
    HostArray<Byte> plain = HostArray.of(DataType.UINT8, buffer.slice(0, elementBytes));
    try {
      elements = elementBytes > 0 && gainsByPinning(stream.device().info()) ? pin(plain) : plain;
    } catch (RuntimeException e) {
      buffer.close();
      throw e;
    }
  }

  /** A processor packs soonest on the caller's thread, which is what plain memory gives. */
  private static boolean gainsByPinning(DeviceInfo device) {
    return device.kind() != DeviceInfo.Kind.CPU && device.supports(Capability.PIN);
  }

  private HostArray<Byte> pin(HostArray<Byte> plain) {
    return stream.device().pin(plain).named("exchange");
  }

  /** Lays out the program's own messages, each of which is one view with an envelope. */
  static Parcels withEnvelopes(World world, Stream stream, List<Parcel> parcels) {
    long envelopeAt = byteSize(parcels);
    Parcels made =
        new Parcels(stream, world.buffers, envelopeAt, (long) parcels.size() * Envelope.BYTES);
    return made.layOut(
        () -> {
          long at = 0;
          for (int k = 0; k < parcels.size(); k++) {
            Parcel parcel = parcels.get(k);
            NdArray<?> view = parcel.views().getFirst();
            MemorySegment body = made.buffer.slice(at, view.byteSize());
            Envelope envelope =
                new Envelope(
                    made.buffer.slice(envelopeAt + (long) k * Envelope.BYTES, Envelope.BYTES));
            made.messages.add(
                () -> Message.of(parcel.direction(), parcel.peer(), view, envelope, body));
            at = made.place(parcel, at);
          }
        });
  }

  /**
   * Lays out a halo, which has for each neighbour a parcel out and then a parcel in. What a rank
   * sends to itself is unpacked from where it was packed.
   */
  static Parcels forHalo(
      World world, Stream stream, List<Parcel> parcels, int tag, NdArray<?> array) {
    String name = "the halo of " + array;
    List<Parcel> stored =
        parcels.stream()
            .filter(one -> one.direction() == OUT || one.peer() != world.rank())
            .toList();
    Parcels made = new Parcels(stream, world.buffers, byteSize(stored), 0);
    return made.layOut(
        () -> {
          long at = 0;
          for (Parcel parcel : parcels) {
            if (parcel.peer() != world.rank()) {
              MemorySegment body = made.buffer.slice(at, parcel.byteSize());
              made.messages.add(
                  () -> new Message(parcel.direction(), parcel.peer(), tag, body, name));
            } else if (parcel.direction() == IN) {
              at -= parcel.byteSize();
            }
            at = made.place(parcel, at);
          }
          // Elsewhere each further copy is a call to a driver.
          if (stream.device().info().backend().equals("cpu")) {
            made.packs = Copy.inCacheOrder(made.packs, array);
            made.unpacks = Copy.inCacheOrder(made.unpacks, array);
          }
        });
  }

  private Parcels layOut(Runnable placing) {
    try {
      placing.run();
      return this;
    } catch (RuntimeException e) {
      unpin();
      release();
      throw e;
    }
  }

  /** Gives the parcel's views the bytes from {@code start}, and returns where they end. */
  private long place(Parcel parcel, long start) {
    long at = start;
    for (NdArray<?> view : parcel.views()) {
      place(view, parcel.direction(), at);
      at += room(view);
    }
    return at;
  }

  private <T> void place(NdArray<T> view, Direction direction, long at) {
    HostArray<T> packed =
        elements.subBuffer(at, view.byteSize()).reinterpret(view.type()).reshape(view.extents());
    if (direction == OUT) {
      packs.add(new Copy<>(view, packed));
    } else {
      unpacks.add(new Copy<>(packed, view));
    }
  }

  private static long room(NdArray<?> view) {
    return Math.ceilDiv(view.byteSize(), ALIGNMENT) * ALIGNMENT;
  }

  private static long byteSize(List<Parcel> parcels) {
    return parcels.stream().mapToLong(Parcel::byteSize).reduce(0, Math::addExact);
  }

  /** Packs what is sent. The gate opens after that, and so after the last round's unpacking. */
  Gate pack() {
    Staging.checkUsable(stream);
    for (Copy<?> unpack : unpacks) {
      Staging.checkWritable(unpack.target());
    }
    for (Copy<?> pack : packs) {
      pack.run(stream);
    }
    return elements instanceof HostPinnedArray<Byte> ? new Gate(stream.record()) : Gate.OPEN;
  }

  boolean hasMessages() {
    return !messages.isEmpty();
  }

  /** Returns the messages of one round. */
  List<Message> messages(Gate gate) {
    List<Message> round = new ArrayList<>(messages.size());
    for (Supplier<Message> message : messages) {
      round.add(message.get().after(gate));
    }
    return round;
  }

  void unpack() {
    for (Copy<?> unpack : unpacks) {
      unpack.run(stream);
    }
  }

  /** Waits for the device's copies, and takes the buffer from it. */
  void unpin() {
    if (elements instanceof HostPinnedArray<Byte> pinned) {
      pinned.close();
    }
  }

  /** Gives the buffer back, unless a driver that has failed may still be using it (PIN-1). */
  void release() {
    Device device = stream.device();
    if (!(elements instanceof HostPinnedArray<Byte>) || device.failure().isEmpty()) {
      buffer.close();
    } else {
      buffer.forget();
    }
  }
}

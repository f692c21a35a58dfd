package dev.ferry;

import java.util.List;

/**
 * A sequence of operations that run in order, beside the caller and beside other streams.
 *
 * <p>An array is not tied to a stream. An operation runs after every earlier one, on any stream,
 * that touches the same bytes, if either writes (ORDER-2).
 */
public interface Stream extends AutoCloseable {
  /** Returns the device that runs the operations. */
  Device device();

  /** Returns the label in messages and traces. */
  String name();

  /**
   * Copies each element of {@code source} to the same index of {@code target}, bit for bit, between
   * any kinds of memory and any views (COPY-1). Overlapping views behave as if the source were
   * first copied aside. Plain host memory and another device's arrays are finished with when the
   * call returns; this device's own arrays may be touched later.
   *
   * @throws IllegalArgumentException if the types or extents differ, {@code source} is {@code
   *     WRITE_ONLY}, or {@code target} is {@code READ_ONLY}
   */
  <T> void copy(NdArray<T> source, NdArray<T> target);

  /**
   * Sets every element of {@code target} to the exact bits of {@code value} (FILL-1).
   *
   * @throws IllegalArgumentException if {@code target} is {@code READ_ONLY}
   */
  <T> void fill(NdArray<T> target, T value);

  /**
   * Copies {@code mapped} to the matching elements of its twin (MAP-2).
   *
   * @throws IllegalStateException if {@code mapped} does not lie inside a mapped range
   */
  void toDevice(HostArray<?> mapped);

  /**
   * Copies the matching elements of its twin to {@code mapped} (MAP-2).
   *
   * @throws IllegalStateException if {@code mapped} does not lie inside a mapped range
   */
  void fromDevice(HostArray<?> mapped);

  /**
   * Runs {@code kernel}'s body once for each {@code i} in {@code [0, workItems)} (KERNEL-1). The
   * arguments follow the parameters: a contiguous view of one of this device's arrays, or a boxed
   * scalar of the declared type or one that widens to it without loss. The body indexes an array in
   * storage order, so give arrays that it pairs the same layout.
   *
   * @throws IllegalArgumentException if an argument does not suit its parameter, a written argument
   *     overlaps another without having the same bytes and type, or the body for this device is
   *     missing or does not compile
   * @throws UnsupportedOperationException if the device lacks a {@link Capability} that it needs
   */
  void launch(Kernel kernel, long workItems, Object... arguments);

  /**
   * Runs {@code action} once, before returning. What it puts on the native stream is ordered like
   * an operation that reads {@code reads} and writes {@code writes} (NATIVE-1); list an array in
   * both if it does both. An unchecked exception from the action propagates, and a checked one is
   * the cause of a {@link java.lang.reflect.UndeclaredThrowableException}.
   *
   * @throws IllegalArgumentException if a listed array is not one of this device's device or pinned
   *     arrays, or its access forbids the use
   * @throws UnsupportedOperationException if the device lacks {@link Capability#INTEROP}
   */
  void interop(
      List<? extends NdArray<?>> reads, List<? extends NdArray<?>> writes, NativeAction action);

  /** Returns an event that is done when all work called on this stream so far is (ORDER-5). */
  Event record();

  /**
   * Holds later work on this stream until {@code event} is done. It blocks the caller only for
   * another device's event. Work on Ferry's arrays is ordered without it.
   *
   * <p>It does not hold back the plain side of a copy or fill, which is touched during that call
   * (COPY-4). If a Java kernel or a native call writes plain memory, await the event instead.
   */
  void waitFor(Event event);

  /** Waits for the work called on this stream so far. */
  void synchronize();

  /**
   * Lets the work finish and releases the stream, without waiting (LIFE-4). Closing a standard
   * stream, or closing twice, does nothing.
   */
  @Override
  void close();
}

package dev.ferry;

import java.util.List;

/**
 * A sequence of operations that run in order, beside the caller and beside other streams.
 *
 * <p>An array is not tied to a stream. An operation runs after every earlier one, on any stream,
 * that touches the same bytes, if either writes ({@link dev.ferry.spec.Rules#ORDER_2 ORDER-2}).
 */
public interface Stream extends AutoCloseable {
  /** Returns the device that runs the operations. It does not wait. */
  Device device();

  /** Returns the label in messages and traces. It does not wait. */
  String name();

  /**
   * Copies each element of {@code source} to the same index of {@code target}, bit for bit, between
   * any kinds of memory and any views ({@link dev.ferry.spec.Rules#COPY_1 COPY-1}). Overlapping
   * views behave as if the source were first copied aside. Plain host memory and another device's
   * arrays are finished with when the call returns; this device's own arrays may be touched later.
   *
   * <p>Whether it waits depends on where the two sides lie:
   *
   * <ul>
   *   <li>Between this device's own device and pinned arrays, it does not wait. The exception is a
   *       copy that the host has to help with, which may wait for the stream's earlier work. That
   *       is a strided copy that the driver cannot make, an overlapping copy for which the device
   *       has no room, or a copy between two pinned arrays that is strided or finds no room on the
   *       device.
   *   <li>From plain memory, it returns when it has read the source ({@link
   *       dev.ferry.spec.Rules#COPY_4 COPY-4}). A small source is usually set aside at once. A
   *       large one may have to wait for earlier work on the stream or on the target.
   *   <li>To plain memory, it waits until the data has arrived.
   *   <li>With another device's array, it waits until the copy is complete ({@link
   *       dev.ferry.spec.Rules#COPY_5 COPY-5}).
   * </ul>
   *
   * @throws IllegalArgumentException if the types or extents differ, {@code source} is {@code
   *     WRITE_ONLY}, or {@code target} is {@code READ_ONLY}
   */
  <T> void copy(NdArray<T> source, NdArray<T> target);

  /**
   * Allocates an array like {@code source} and copies into it on this stream. It has a contiguous
   * source's layout, else it is row-major ({@link dev.ferry.spec.Rules#ARRAY_5 ARRAY-5}). It waits
   * where {@link Device#allocate(DataType, long...) allocate} or {@link #copy} would.
   *
   * @throws IllegalArgumentException if {@code source} is {@code WRITE_ONLY}
   * @throws DeviceOutOfMemoryException if the device or its limit has no room ({@link
   *     dev.ferry.spec.Rules#MEM_2 MEM-2})
   */
  <T> DeviceArray<T> copyOf(NdArray<T> source);

  /**
   * Does what {@link #copyOf(NdArray)} does, but the new array has {@code layout}. It waits where
   * {@link Device#allocate(DataType, long...) allocate} or {@link #copy} would.
   */
  <T> DeviceArray<T> copyOf(NdArray<T> source, Layout layout);

  /**
   * Sets every element of {@code target} to the exact bits of {@code value} ({@link
   * dev.ferry.spec.Rules#FILL_1 FILL-1}).
   *
   * <p>It does not wait for one of this device's own arrays, unless the host has to do the work.
   * That can happen for a pinned array, above all a strided one, and where the driver has no fill
   * for the view. Plain memory is filled during the call. For another device's array, it waits
   * until the fill is complete.
   *
   * @throws IllegalArgumentException if {@code target} is {@code READ_ONLY}
   */
  <T> void fill(NdArray<T> target, T value);

  /**
   * Copies {@code mapped} to the matching elements of its twin ({@link dev.ferry.spec.Rules#MAP_2
   * MAP-2}). It waits where {@link #copy} would.
   *
   * @throws IllegalStateException if {@code mapped} does not lie inside a mapped range
   */
  void toDevice(HostArray<?> mapped);

  /**
   * Copies the matching elements of its twin to {@code mapped} ({@link dev.ferry.spec.Rules#MAP_2
   * MAP-2}). It waits where {@link #copy} would, so always if the memory is plain.
   *
   * @throws IllegalStateException if {@code mapped} does not lie inside a mapped range
   */
  void fromDevice(HostArray<?> mapped);

  /**
   * Compiles {@code body} for this device, and runs it once for each {@code i} in {@code [0, n)},
   * in any order and without waiting. If no item touches what another writes, the result has the
   * bits of the plain Java loop ({@link dev.ferry.spec.Rules#LAMBDA_1 LAMBDA-1}).
   *
   * {@snippet :
   * stream.forEach(n, i -> y.set(i, a * x.get(i) + y.get(i)));
   * }
   *
   * <p>The body may use any views of this device's arrays, and what it reads and writes orders it.
   * The values and fields that it captures are read during this call ({@link
   * dev.ferry.spec.Rules#LAMBDA_2 LAMBDA-2}). An item that throws, or has a bad index, fails the
   * device ({@link dev.ferry.spec.Rules#LAMBDA_4 LAMBDA-4}).
   *
   * @throws IllegalArgumentException if an extent is negative; if the body is outside the subset of
   *     Java that kernels have ({@link dev.ferry.spec.Rules#LAMBDA_3 LAMBDA-3}); or if it uses
   *     another device's array, uses a view against its access, or writes a view that shares some
   *     but not all of another's bytes
   * @throws IndexOutOfBoundsException if an index is wrong for certain
   * @throws UnsupportedOperationException if the device lacks a {@link Capability} that it needs
   */
  void forEach(long n, Body1 body);

  /** Does what {@link #forEach(long, Body1)} does, over two extents. It does not wait. */
  void forEach(long m, long n, Body2 body);

  /** Does what {@link #forEach(long, Body1)} does, over three extents. It does not wait. */
  void forEach(long l, long m, long n, Body3 body);

  /**
   * Waits for the join of every item's term, and returns it, or {@code ifEmpty} if there are no
   * items. Neighbours are joined, left with right, and an odd last one is carried up, until one
   * value is left. So the result is the same on every device ({@link dev.ferry.spec.Rules#LAMBDA_5
   * LAMBDA-5}). It checks and throws as {@link #forEach(long, Body1)} does.
   *
   * @param <T> a box such as {@code Double}, or a record of primitives
   */
  <T> T reduce(long n, Term1<T> term, T ifEmpty, Combiner<T> combiner);

  /**
   * Does what {@link #reduce(long, Term1, Object, Combiner)} does, over two extents in row-major
   * order. It waits for the result.
   */
  <T> T reduce(long m, long n, Term2<T> term, T ifEmpty, Combiner<T> combiner);

  /**
   * Does what {@link #reduce(long, Term1, Object, Combiner)} does, over three extents in row-major
   * order. It waits for the result.
   */
  <T> T reduce(long l, long m, long n, Term3<T> term, T ifEmpty, Combiner<T> combiner);

  /**
   * Leaves in {@code result} what {@link #reduce(long, Term1, Object, Combiner)} would return,
   * without waiting. A later kernel can read it there.
   *
   * @throws IllegalArgumentException also if {@code result} does not have exactly one element
   */
  <T> void reduceInto(
      long n, Term1<T> term, T ifEmpty, Combiner<T> combiner, DeviceArray<T> result);

  /**
   * Does what {@link #reduceInto(long, Term1, Object, Combiner, DeviceArray)} does, over two
   * extents. It does not wait.
   */
  <T> void reduceInto(
      long m, long n, Term2<T> term, T ifEmpty, Combiner<T> combiner, DeviceArray<T> result);

  /**
   * Does what {@link #reduceInto(long, Term1, Object, Combiner, DeviceArray)} does, over three
   * extents. It does not wait.
   */
  <T> void reduceInto(
      long l,
      long m,
      long n,
      Term3<T> term,
      T ifEmpty,
      Combiner<T> combiner,
      DeviceArray<T> result);

  /**
   * Sets element {@code k} of {@code prefixes} to the join of the terms of items 0 to {@code k},
   * without waiting. That is the left fold of the aligned subtrees of {@link #reduce(long, Term1,
   * Object, Combiner)} that cover those items, largest first ({@link dev.ferry.spec.Rules#LAMBDA_5
   * LAMBDA-5}). It checks and throws as {@link #forEach(long, Body1)} does.
   *
   * @throws IllegalArgumentException also unless {@code prefixes} has rank 1 and {@code n} elements
   */
  <T> void scan(long n, Term1<T> term, Combiner<T> combiner, DeviceArray<T> prefixes);

  /**
   * Waits for the sum of every item's term, and returns it with no rounding ({@link
   * dev.ferry.spec.Rules#LAMBDA_6 LAMBDA-6}). It checks and throws as {@link #forEach(long, Body1)}
   * does.
   *
   * {@snippet :
   * double dot = stream.sum(n, i -> x.get(i) * y.get(i)).doubleValue();
   * }
   */
  ExactSum sum(long n, Term1<? extends Number> term);

  /** Does what {@link #sum(long, Term1)} does, over two extents. It waits for the result. */
  ExactSum sum(long m, long n, Term2<? extends Number> term);

  /** Does what {@link #sum(long, Term1)} does, over three extents. It waits for the result. */
  ExactSum sum(long l, long m, long n, Term3<? extends Number> term);

  /**
   * Does what {@link #copy} does, but casts each element to the target's type as Java would ({@link
   * dev.ferry.spec.Rules#LAMBDA_7 LAMBDA-7}). Unsigned types count as unsigned, the 16-bit floats
   * round to nearest even, and a real number gets an imaginary part of zero. It waits where {@link
   * #copy} would. It also waits if the device leaves the casts to the host, because it cannot do
   * them or has no room for a buffer.
   *
   * @throws IllegalArgumentException if the extents differ, {@code source} is complex and {@code
   *     target} is not, {@code source} is {@code WRITE_ONLY}, or {@code target} is {@code
   *     READ_ONLY}
   */
  void convert(NdArray<?> source, NdArray<?> target);

  /**
   * Runs {@code kernel}'s body once for each {@code i} in {@code [0, workItems)} ({@link
   * dev.ferry.spec.Rules#KERNEL_1 KERNEL-1}). The arguments follow the parameters: a contiguous
   * view of one of this device's arrays, or a boxed scalar of the declared type or one that widens
   * to it without loss. The body indexes an array in storage order, so give arrays that it pairs
   * the same layout. It does not wait.
   *
   * @throws IllegalArgumentException if an argument does not suit its parameter, a written argument
   *     overlaps another without having the same bytes and type, or the body for this device is
   *     missing or does not compile
   * @throws UnsupportedOperationException if the device lacks a {@link Capability} that it needs
   */
  void launch(Kernel kernel, long workItems, Object... arguments);

  /**
   * Does what calling the recorded operations again on this stream would, with their scalars as
   * they were at {@link Device#record} ({@link dev.ferry.spec.Rules#REPLAY_1 REPLAY-1}). It waits
   * only where one of those calls may. If it throws for a reason below, it has queued none of them
   * ({@link dev.ferry.spec.Rules#REPLAY_3 REPLAY-3}).
   *
   * @throws IllegalArgumentException if {@code recording} is another device's
   * @throws IllegalStateException if {@code recording}, one that it replays or one of its arrays is
   *     closed, or if an operation conflicts with an open loan
   */
  void replay(Recording recording);

  /**
   * Runs {@code action} once, before returning. What it puts on the native stream is ordered like
   * an operation that reads {@code reads} and writes {@code writes} ({@link
   * dev.ferry.spec.Rules#NATIVE_1 NATIVE-1}); list an array in both if it does both. An unchecked
   * exception from the action propagates, and a checked one is the cause of a {@link
   * java.lang.reflect.UndeclaredThrowableException}.
   *
   * <p>On a device that is the host, such as cpu's, it first waits for the stream's earlier work
   * and for the work on the listed arrays. On other devices it does not wait.
   *
   * @throws IllegalArgumentException if a listed array is not one of this device's device or pinned
   *     arrays, or its access forbids the use
   * @throws UnsupportedOperationException if the device lacks {@link Capability#INTEROP}
   */
  void interop(
      List<? extends NdArray<?>> reads, List<? extends NdArray<?>> writes, NativeAction action);

  /**
   * Waits for the work on {@code array} that conflicts with {@code access}, and for the events that
   * this stream waits for, and then lends its memory to another library ({@link
   * dev.ferry.spec.Rules#LOAN_1 LOAN-1}). {@code access} is what the borrower will do. Until the
   * loan is closed, an operation that would have to wait for the borrower throws {@link
   * IllegalStateException} instead ({@link dev.ferry.spec.Rules#LOAN_2 LOAN-2}).
   *
   * @throws IllegalArgumentException if {@code array} is another device's, or its own access
   *     forbids {@code access}
   * @throws IllegalStateException if this conflicts with another open loan
   * @throws UnsupportedOperationException if the device lacks {@link Capability#INTEROP}
   */
  Loan lend(DeviceArray<?> array, Access access);

  /**
   * Returns an event that is done when all work called on this stream so far is ({@link
   * dev.ferry.spec.Rules#ORDER_5 ORDER-5}). It does not wait.
   */
  Event record();

  /**
   * Holds later work on this stream until {@code event} is done. The caller itself waits only if
   * the event is another device's. Work on Ferry's arrays is ordered without it.
   *
   * <p>It does not hold back the plain side of a copy or fill, which is touched during that call
   * ({@link dev.ferry.spec.Rules#COPY_4 COPY-4}). If a Java kernel or a native call writes plain
   * memory, await the event instead.
   */
  void waitFor(Event event);

  /** Waits for the work called on this stream so far. */
  void synchronize();

  /**
   * Lets the work finish and releases the stream, without waiting ({@link
   * dev.ferry.spec.Rules#LIFE_4 LIFE-4}). Closing a standard stream, or closing twice, does
   * nothing.
   */
  @Override
  void close();
}

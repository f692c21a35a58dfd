package dev.ferry.tck.rig;

import static dev.ferry.Layout.COLUMN_MAJOR;
import static dev.ferry.Layout.ROW_MAJOR;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import dev.ferry.DataType;
import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.Layout;
import dev.ferry.NdArray;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * An array or view, with a plain Java copy of what its storage should hold.
 *
 * @param <T> the Java type of one element
 */
public final class Shadowed<T> {
  private final NdArray<T> array;
  private final Geometry geometry;
  private final String source;
  private final byte[] shadow;
  private final Shadowed<T> root;
  private final Script script;

  Shadowed(String name, NdArray<T> array, Layout layout, byte[] shadow, Script script) {
    this.script = script;
    this.array = array;
    this.shadow = shadow;
    geometry = Geometry.dense(0, layout, array.extents());
    source = name;
    root = this;
  }

  private Shadowed(Shadowed<T> parent, NdArray<T> array, Geometry geometry, String call) {
    this.array = array;
    this.geometry = geometry;
    source = parent.source + "." + call;
    shadow = parent.shadow;
    root = parent.root;
    script = parent.script;
    assertArrayEquals(geometry.extents(), array.extents(), () -> "The extents of " + source);
  }

  /** Returns the real array. */
  public NdArray<T> array() {
    return array;
  }

  /** Returns the real array, which is on the device. */
  public DeviceArray<T> onDevice() {
    return (DeviceArray<T>) array;
  }

  /** Returns the real array, which is plain or pinned. */
  public HostArray<T> host() {
    return (HostArray<T>) array;
  }

  /** Returns the real array, which is pinned. */
  public HostPinnedArray<T> pinned() {
    return (HostPinnedArray<T>) array;
  }

  /** Returns this, if its elements are of {@code type}. */
  @SuppressWarnings("unchecked") // Equal types have equal type arguments.
  public <U> Optional<Shadowed<U>> as(DataType<U> type) {
    return type == array.type() ? Optional.of((Shadowed<U>) this) : Optional.empty();
  }

  /** As {@link NdArray#subBuffer}. */
  public Shadowed<T> subBuffer(long start, long length) {
    return new Shadowed<>(
        this,
        array.subBuffer(start, length),
        geometry.subBuffer(start, length),
        "subBuffer(" + Literal.list(start, length) + ")");
  }

  /** As {@link NdArray#slice(int, long, long, long)}. */
  public Shadowed<T> slice(int axis, long from, long to, long step) {
    return new Shadowed<>(
        this,
        step == 1 ? array.slice(axis, from, to) : array.slice(axis, from, to, step),
        geometry.slice(axis, from, to, step),
        "slice(" + Literal.list(axis, from, to) + (step == 1 ? ")" : ", " + step + ")"));
  }

  /** As {@link NdArray#select}. */
  public Shadowed<T> select(int axis, long index) {
    return new Shadowed<>(
        this,
        array.select(axis, index),
        geometry.select(axis, index),
        "select(" + Literal.list(axis, index) + ")");
  }

  /** As {@link NdArray#permute}. */
  public Shadowed<T> permute(int... axes) {
    return new Shadowed<>(
        this,
        array.permute(axes),
        geometry.permute(axes),
        "permute(" + Ints.join(", ", axes) + ")");
  }

  /** As {@link NdArray#transpose}. */
  public Shadowed<T> transpose() {
    return new Shadowed<>(this, array.transpose(), geometry.transpose(), "transpose()");
  }

  /** As {@link NdArray#reshape(Layout, long...)}. */
  public Shadowed<T> reshape(Layout layout, long... extents) {
    return new Shadowed<>(
        this,
        array.reshape(layout, extents),
        geometry.reshape(layout, extents),
        "reshape(" + layout + (extents.length == 0 ? "" : ", ") + Literal.list(extents) + ")");
  }

  /** Applies steps such as "sub:3:12 reshape:F:3:4 slice:1:0:4:2 transpose", or "-" for none. */
  public Shadowed<T> view(String steps) {
    Shadowed<T> view = this;
    for (String step : Splitter.on(' ').omitEmptyStrings().split(steps)) {
      long[] n = numbersOf(step);
      view =
          switch (Splitter.on(':').splitToList(step).getFirst()) {
            case "-" -> view;
            case "sub" -> view.subBuffer(n[0], n[1]);
            case "slice" -> view.slice((int) n[0], n[1], n[2], n[3]);
            case "select" -> view.select((int) n[0], n[1]);
            case "permute" -> view.permute(Ints.toArray(Longs.asList(n)));
            case "transpose" -> view.transpose();
            case "reshape" -> view.reshape(layoutOf(step), n);
            default -> throw new IllegalArgumentException("There is no view " + step);
          };
    }
    return view;
  }

  /** Returns the layout in a step such as "F:3:4": C is row-major, F column-major. */
  public static Layout layoutOf(String step) {
    return step.contains("F") ? COLUMN_MAJOR : ROW_MAJOR;
  }

  /** Returns the numbers in a step such as "F:3:4". */
  public static long[] numbersOf(String step) {
    return Splitter.on(':')
        .splitToStream(step)
        .map(Longs::tryParse)
        .filter(Objects::nonNull)
        .mapToLong(Long::longValue)
        .toArray();
  }

  /** Returns what the elements should be, the last index running fastest. */
  public List<T> expected() {
    MemorySegment bytes = MemorySegment.ofArray(shadow);
    return Arrays.stream(geometry.places())
        .mapToObj(place -> array.type().read(bytes, (long) place * elementBytes()))
        .toList();
  }

  /** Notes that the elements should now be those of {@code from}. */
  public void expectCopyOf(Shadowed<T> from) {
    modelCopy(() -> "// a call that should make %s a copy of %s".formatted(this, from), from);
  }

  /** Notes that each element should now be {@code value}. */
  public void expectAll(T value) {
    modelFill(
        () -> "// a call that should fill %s with %s".formatted(this, Literal.of(value)), value);
  }

  /** Notes that each element should now be {@code change} of what it was. */
  public void expectEach(UnaryOperator<T> change) {
    modelEach(() -> "// a call that should change each element of " + this, change);
  }

  void modelCopy(Supplier<String> line, Shadowed<T> from) {
    script.copy(line, from.span(), span());
    int size = elementBytes();
    if (geometry.isLine() && from.geometry.isLine()) {
      System.arraycopy(
          from.shadow,
          from.geometry.first() * size,
          shadow,
          geometry.first() * size,
          geometry.length() * size);
    } else {
      expectBytes(from.gather());
    }
  }

  void modelFill(Supplier<String> line, T value) {
    script.write(line, span());
    byte[] element = new byte[elementBytes()];
    array.type().write(MemorySegment.ofArray(element), 0, value);
    if (geometry.isLine()) {
      Span.repeat(
          element, shadow, geometry.first() * element.length, geometry.length() * element.length);
      return;
    }
    for (int place : geometry.places()) {
      System.arraycopy(element, 0, shadow, place * element.length, element.length);
    }
  }

  void modelEach(Supplier<String> line, UnaryOperator<T> change) {
    script.write(line, span());
    MemorySegment bytes = MemorySegment.ofArray(shadow);
    for (int place : geometry.places()) {
      long at = (long) place * elementBytes();
      array.type().write(bytes, at, change.apply(array.type().read(bytes, at)));
    }
  }

  /** Lets {@code change} work on the bytes of a contiguous view. */
  void modelContiguous(Supplier<String> line, Consumer<MemorySegment> change) {
    script.write(line, span());
    if (array.length() > 0) {
      change.accept(MemorySegment.ofArray(shadow).asSlice(span().offset(), array.byteSize()));
    }
  }

  private Span<Shadowed<T>> span() {
    return geometry.span(root, elementBytes());
  }

  /** Closes the array that owns the storage, unless that is plain. */
  public void close() {
    if (root.array instanceof DeviceArray<T> onDevice) {
      onDevice.close();
    } else if (root.array instanceof HostPinnedArray<T> pinned) {
      pinned.close();
    }
  }

  private byte[] gather() {
    int size = elementBytes();
    int[] places = geometry.places();
    byte[] packed = new byte[places.length * size];
    for (int k = 0; k < places.length; k++) {
      System.arraycopy(shadow, places[k] * size, packed, k * size, size);
    }
    return packed;
  }

  private void expectBytes(byte[] packed) {
    int size = elementBytes();
    int[] places = geometry.places();
    for (int k = 0; k < places.length; k++) {
      System.arraycopy(packed, k * size, shadow, places[k] * size, size);
    }
  }

  private int elementBytes() {
    return array.type().byteSize();
  }

  Shadowed<T> root() {
    return root;
  }

  byte[] shadow() {
    return shadow;
  }

  /** Returns the Java expression that makes this view. */
  @Override
  public String toString() {
    return source;
  }
}

package dev.ferry.tck.rig;

import static dev.ferry.DataType.BFLOAT16;
import static dev.ferry.DataType.COMPLEX128;
import static dev.ferry.DataType.COMPLEX64;
import static dev.ferry.DataType.FLOAT16;
import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.DataType.FLOAT64;
import static dev.ferry.DataType.INT16;
import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT64;
import static dev.ferry.DataType.INT8;
import static dev.ferry.DataType.UINT8;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import dev.ferry.DataType;
import dev.ferry.Kernel;
import dev.ferry.Stream;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.ObjLongConsumer;

/** The kit's kernels. They are few, because a compilation can take a second. */
public final class Kernels {
  /** The types that any device with kernels handles. */
  public static final List<DataType<?>> NARROW_TYPES =
      List.of(INT8, UINT8, INT16, INT32, INT64, FLOAT16, BFLOAT16, FLOAT32, COMPLEX64);

  /** The types that need {@code FLOAT64_KERNELS}. */
  public static final List<DataType<?>> WIDE_TYPES = List.of(FLOAT64, COMPLEX128);

  /** Large enough that an index times it overflows 32 bits. */
  public static final long INDEX_FACTOR = 1_000_000_007;

  /** Adds {@code n} to integers. */
  public static final Kernel ADD =
      Kernel.builder("add")
          .scalar("n", INT32)
          .inOut("x", INT32)
          .c("x[i] = (int32_t) ((uint32_t) x[i] + (uint32_t) n);")
          .java((a, from, to) -> add(a.segment("x"), a.scalar("n", INT32), from, to))
          .build();

  /** {@code y += a * x}, on floats. */
  public static final Kernel AXPY =
      axpy(
          FLOAT32,
          (arguments, from, to) -> {
            float a = arguments.scalar("a", FLOAT32);
            MemorySegment x = arguments.segment("x");
            MemorySegment y = arguments.segment("y");
            for (long i = from; i < to; i++) {
              y.setAtIndex(
                  JAVA_FLOAT, i, y.getAtIndex(JAVA_FLOAT, i) + a * x.getAtIndex(JAVA_FLOAT, i));
            }
          });

  /** {@code y += a * x}, on doubles. */
  public static final Kernel WIDE_AXPY =
      axpy(
          FLOAT64,
          each(
              (a, i) ->
                  put(
                      a,
                      "y",
                      FLOAT64,
                      i,
                      at(a, "y", FLOAT64, i) + a.scalar("a", FLOAT64) * at(a, "x", FLOAT64, i))));

  /** Adds 10 to arrays of five types. Its name and last line would break careless source. */
  public static final Kernel ADD_TEN =
      Kernel.builder("add \"ten\" */ \\\n#error é")
          .inOut("b", INT8)
          .inOut("s", INT16)
          .inOut("n", INT32)
          .inOut("l", INT64)
          .inOut("f", FLOAT32)
          .c("b[i] += 10; s[i] += 10; n[i] += 10; l[i] += 10; f[i] += 10; // no line end")
          .java(
              each(
                  (a, i) -> {
                    put(a, "b", INT8, i, (byte) (at(a, "b", INT8, i) + 10));
                    put(a, "s", INT16, i, (short) (at(a, "s", INT16, i) + 10));
                    put(a, "n", INT32, i, at(a, "n", INT32, i) + 10);
                    put(a, "l", INT64, i, at(a, "l", INT64, i) + 10);
                    put(a, "f", FLOAT32, i, at(a, "f", FLOAT32, i) + 10);
                  }))
          .build();

  /** Writes a multiple of each index from {@code first} on. */
  public static final Kernel INDEX =
      Kernel.builder("index")
          .scalar("first", INT64)
          .out("x", INT64)
          .c("if (i < first) return;\nx[i - first] = i * " + INDEX_FACTOR + ";")
          .java(
              (a, from, to) -> {
                long first = a.scalar("first", INT64);
                for (long i = Math.max(from, first); i < to; i++) {
                  put(a, "x", INT64, i - first, i * INDEX_FACTOR);
                }
              })
          .build();

  /** Writes each {@link #gridValue}. */
  public static final Kernel GRID =
      Kernel.builder("grid")
          .out("x", INT32)
          .c("int32_t r = (int32_t) (i / 129), c = (int32_t) (i % 129);\nx[i] = r * r * r - c * c;")
          .java(each((a, i) -> put(a, "x", INT32, i, gridValue(i))))
          .build();

  /** Passes on an element and a scalar of each narrow type. */
  public static final Kernel NARROW_ECHO = echo(NARROW_TYPES);

  /** Passes on an element and a scalar of each wide type. */
  public static final Kernel WIDE_ECHO = echo(WIDE_TYPES);

  private Kernels() {}

  /** Launches {@link #ADD} on {@code x}, and adds in its shadow. */
  public static void add(Rig rig, Stream stream, int n, Shadowed<Integer> x) {
    long items = x.array().length();
    stream.launch(ADD, items, n, x.array());
    String name = rig.variable(stream);
    x.modelContiguous(
        () -> "%s.launch(add, %s, %s, %s); // x[i] += n".formatted(name, items, n, x),
        bytes -> add(bytes, n, 0, items));
  }

  /** Adds {@code n} to the integers {@code [from, to)} of {@code x}, as {@link #ADD} does. */
  public static void add(MemorySegment x, int n, long from, long to) {
    for (long i = from; i < to; i++) {
      x.setAtIndex(JAVA_INT_UNALIGNED, i, x.getAtIndex(JAVA_INT_UNALIGNED, i) + n);
    }
  }

  /** Returns the cube of the row less the square of the column, in a grid of 129 by 129. */
  public static int gridValue(long index) {
    int row = (int) (index / 129);
    int column = (int) (index % 129);
    return row * row * row - column * column;
  }

  private static Kernel axpy(DataType<?> type, Kernel.JavaBody body) {
    return Kernel.builder("axpy")
        .scalar("a", type)
        .in("x", type)
        .inOut("y", type)
        .c("y[i] += a * x[i];")
        .java(body)
        .build();
  }

  /** For each type, writes an input's element and then a scalar to the rows of an output. */
  private static Kernel echo(List<DataType<?>> types) {
    Kernel.Builder kernel = Kernel.builder("echo");
    StringBuilder body = new StringBuilder();
    for (DataType<?> type : types) {
      kernel.scalar("s" + type, type).in("x" + type, type).out("y" + type, type);
      boolean isComplex = type == COMPLEX64 || type == COMPLEX128;
      for (String part : isComplex ? List.of(".x", ".y") : List.of("")) {
        body.append(
            "y%1$s[2 * i]%2$s = x%1$s[i]%2$s; y%1$s[2 * i + 1]%2$s = s%1$s%2$s;%n"
                .formatted(type, part));
      }
    }
    return kernel
        .c(body.toString())
        .java(each((a, i) -> types.forEach(type -> echo(a, type, i))))
        .build();
  }

  private static <T> void echo(Kernel.Arguments a, DataType<T> type, long i) {
    put(a, "y" + type, type, 2 * i, at(a, "x" + type, type, i));
    put(a, "y" + type, type, 2 * i + 1, a.scalar("s" + type, type));
  }

  private static Kernel.JavaBody each(ObjLongConsumer<Kernel.Arguments> item) {
    return (arguments, from, to) -> {
      for (long i = from; i < to; i++) {
        item.accept(arguments, i);
      }
    };
  }

  private static <T> T at(Kernel.Arguments a, String name, DataType<T> type, long i) {
    return type.read(a.segment(name), i * type.byteSize());
  }

  private static <T> void put(Kernel.Arguments a, String name, DataType<T> type, long i, T value) {
    type.write(a.segment(name), i * type.byteSize(), value);
  }
}

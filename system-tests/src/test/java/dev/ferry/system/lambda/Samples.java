package dev.ferry.system.lambda;

import dev.ferry.Combiner;

/** Methods for kernels to call, with the instructions that {@link Instructions} leaves to javac. */
public final class Samples {
  private static int scale = 3;
  private static final Combiner<Long> DIFFERENCE = (p, q) -> p - q;

  private Samples() {}

  private interface Shape {
    int area();

    default int twice() {
      return 2 * area();
    }
  }

  record Box(int width, long height) implements Shape {
    @Override
    public int area() {
      return (int) (width * height);
    }
  }

  public static int records(int a, long b) {
    Shape shape = a < b ? new Box(a, b) : new Box(scale, a);
    return shape.twice() + ((Box) shape).width;
  }

  public static long typeTests(int a, long b) {
    Object box = new Box(a, b);
    Number number = b;
    return (box instanceof Box(int width, long height) ? width - height : 0)
        + (number instanceof Integer ? 1 : number.shortValue());
  }

  public static long staticLambda(long a, long b) {
    return DIFFERENCE.combine(a, b);
  }

  public static int switches(int a, int b) {
    int dense =
        switch (a) {
          case -2, -1 -> b;
          case 0 -> 5;
          case 1, 3 -> -b;
          default -> 9;
        };
    return switch (b) {
      case Integer.MIN_VALUE -> dense + 1;
      case 64, Integer.MAX_VALUE -> dense + 2;
      default -> dense;
    };
  }

  public static long matrix(int a, long b) {
    long[][] cells = new long[2][3];
    long[] row = cells[a & 1];
    row[Math.floorMod(b, 3)] = b;
    return cells[1][2] + cells[0][a >> 1 & 1] + row.length + new int[0].length;
  }

  public static int flags(int a, int b) {
    boolean[] seen = new boolean[4];
    mark(seen, a);
    return seen[b & 3] ? 1 : 0;
  }

  private static void mark(boolean[] seen, int at) {
    seen[at & 3] = true;
  }

  public static int throwing(int a, double b) {
    if (a == 7) {
      throw new IllegalStateException("Of " + a + ", " + b + ", " + (char) (a + 'a') + (a > b));
    }
    return a;
  }

  /** The instructions that no kernel may have. */
  public static final class Refused {
    private static final Object LOCK = new Object();
    private static int last;

    private Refused() {}

    public static int putStatic(int a) {
      last = a;
      return last;
    }

    public static int monitor(int a) {
      synchronized (LOCK) {
        return a;
      }
    }

    public static int arrayOfObjects(int a) {
      Integer[] boxes = {a, -a};
      return boxes[a & 1];
    }

    /** Whether two boxes are one object is up to the JVM, so a kernel has no answer. */
    public static int sameBox(int a, int b) {
      return (Object) Integer.valueOf(a) == Integer.valueOf(b) ? 1 : 0;
    }

    public static int otherBox(int a, int b) {
      return (Object) Integer.valueOf(a) != Integer.valueOf(b) ? 1 : 0;
    }
  }
}

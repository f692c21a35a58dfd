package dev.ferry.internal;

import dev.ferry.ComplexDouble;
import dev.ferry.ComplexFloat;
import dev.ferry.DataType;
import dev.ferry.Layout;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** Prints an array's corners, laid out by NumPy's default options (READ-2). */
final class Preview {
  private static final int THRESHOLD = 1000;
  private static final int EDGE = 3;
  private static final int LINE_WIDTH = 75;

  private final View<?, ?, ?> view;

  /** The grid of the elements that are shown, which counts them as bytes. */
  private final Shape grid;

  private final String[] cells;
  private final StringBuilder text = new StringBuilder();

  private Preview(View<?, ?, ?> view) {
    this.view = view;
    long[] shown = view.extents();
    if (view.length() > THRESHOLD) {
      Arrays.setAll(shown, axis -> Math.min(shown[axis], 2 * EDGE));
    }
    grid = Shape.dense(1, 0, Layout.ROW_MAJOR, shown);
    cells = new String[(int) grid.length()];
  }

  static String of(View<?, ?, ?> view) {
    if (view.length() == 0) {
      return "[]";
    }
    Preview preview = new Preview(view);
    preview.fetch(0, view.shape(), preview.grid);
    int width = Arrays.stream(preview.cells).mapToInt(String::length).max().orElseThrow();
    preview.print(0, 0, width);
    return preview.text.toString();
  }

  private boolean isCut(int axis) {
    return grid.extent(axis) < view.extent(axis);
  }

  /** Fills the cells at {@code places} from {@code part}, with one copy for each corner. */
  private void fetch(int axis, Shape part, Shape places) {
    if (axis == grid.rank()) {
      MemorySegment packed = MemorySegment.ofArray(new byte[(int) part.byteSize()]);
      view.pack(part, packed);
      for (long k = 0; k < part.length(); k++) {
        cells[(int) places.byteOffsetOf(k)] = format(view.type(), packed, k * part.elementBytes());
      }
    } else if (isCut(axis)) {
      long end = part.extent(axis);
      fetch(axis + 1, part.slice(axis, 0, EDGE, 1), places.slice(axis, 0, EDGE, 1));
      fetch(axis + 1, part.slice(axis, end - EDGE, end, 1), places.slice(axis, EDGE, 2 * EDGE, 1));
    } else {
      fetch(axis + 1, part, places);
    }
  }

  private static String format(DataType<?> type, MemorySegment bytes, long byteOffset) {
    return switch (type.read(bytes, byteOffset)) {
      case Byte v when type == DataType.UINT8 -> Integer.toString(Byte.toUnsignedInt(v));
      case Short v when type == DataType.UINT16 -> Integer.toString(Short.toUnsignedInt(v));
      case Integer v when type == DataType.UINT32 -> Integer.toUnsignedString(v);
      case Long v when type == DataType.UINT64 -> Long.toUnsignedString(v);
      case Short v when type == DataType.FLOAT16 -> Float.toString(Float.float16ToFloat(v));
      case Short v when type == DataType.BFLOAT16 -> Float.toString(Float.intBitsToFloat(v << 16));
      case ComplexFloat v -> complex(Float.toString(v.re()), Float.toString(v.im()));
      case ComplexDouble v -> complex(Double.toString(v.re()), Double.toString(v.im()));
      case Object v -> v.toString();
    };
  }

  private static String complex(String re, String im) {
    return re + (im.startsWith("-") ? "" : "+") + im + "j";
  }

  private void print(int axis, long place, int width) {
    if (axis == grid.rank()) {
      text.repeat(' ', width - cells[(int) place].length()).append(cells[(int) place]);
      return;
    }
    text.append('[');
    for (int index = 0; index < grid.extent(axis); index++) {
      if (index == EDGE && isCut(axis)) {
        separate(axis, "...".length());
        text.append("...");
      }
      if (index > 0) {
        separate(axis, width);
      }
      print(axis + 1, place + index * grid.stride(axis), width);
    }
    text.append(']');
  }

  /** Starts the next entry of an axis. A row is wrapped so that all its brackets would fit. */
  private void separate(int axis, int width) {
    int breaks = grid.rank() - 1 - axis;
    int column = text.length() - text.lastIndexOf("\n") - 1;
    if (breaks == 0 && column + 1 + width + grid.rank() <= LINE_WIDTH) {
      text.append(' ');
    } else {
      text.repeat('\n', Math.max(1, breaks)).repeat(' ', axis + 1);
    }
  }
}

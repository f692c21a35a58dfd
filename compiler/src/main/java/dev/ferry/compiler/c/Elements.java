package dev.ferry.compiler.c;

import java.util.List;

/** One item for each work item. A GPU has no divider, so the host gives it reciprocals. */
record Elements(List<Integer> axes) implements Geometry {
  @Override
  public String around(String item, Scalars scalars) {
    StringBuilder text = new StringBuilder("int64_t at%s = i;\n".formatted(axes.getLast()));
    for (int place = axes.size() - 1; place > 0; place--) {
      int axis = axes.get(place);
      text.append(
          """
          int64_t at%1$s = at%2$s >> 31 != 0 ? at%2$s / %3$s
              : (int64_t) ((uint64_t) (uint32_t) at%2$s * (uint32_t) %4$s >> (int32_t) (%4$s >> 32));
          at%2$s -= at%1$s * %3$s;
          """
              .formatted(
                  axes.get(place - 1),
                  axis,
                  scalars.extent(axis),
                  scalars.add("reciprocal" + axis, launch -> reciprocal(launch.words()[axis]))));
    }
    return text + item;
  }

  /** Returns a shift, above a 32-bit factor, that together divide any number below 2^31 exactly. */
  private static long reciprocal(long divisor) {
    if (divisor >> 31 != 0) {
      return 0;
    }
    long shift = 31L + Long.SIZE - Long.numberOfLeadingZeros(divisor - 1);
    return shift << 32 | Math.ceilDiv(1L << shift, divisor);
  }

  @Override
  public long workItems(Launch launch) {
    return launch.items();
  }
}

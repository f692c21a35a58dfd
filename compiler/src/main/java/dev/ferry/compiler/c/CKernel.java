package dev.ferry.compiler.c;

import dev.ferry.Capability;
import dev.ferry.DataType;
import dev.ferry.Kernel;
import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.Fault;
import dev.ferry.compiler.ir.Program;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * A printed program, and what a launch must give it. The kernel's parameters are, in order: the
 * {@link #arrays()}; a {@link FaultRecord} if it {@link #canFail()}; the first {@link
 * #passedScalars()} scalars, as INT64; and an INT64 array of the other scalars, if there are any.
 */
public final class CKernel {
  /** The most parameters that a {@link Kernel} may have. */
  public static final int MAX_PARAMETERS = 32;

  private final List<ArraySlot> arrays;
  private final List<Fault> faults;
  private final Geometry geometry;
  private final List<ToLongFunction<Launch>> scalars;
  private final boolean canFail;
  private final Capability needs;
  private final int passedScalars;
  private final Kernel kernel;

  CKernel(
      Program program,
      String code,
      Geometry geometry,
      Scalars scalars,
      boolean canFail,
      Capability needs) {
    arrays = program.accesses().all();
    faults = program.faults();
    this.geometry = geometry;
    this.scalars = scalars.values();
    this.canFail = canFail;
    this.needs = needs;
    int room = MAX_PARAMETERS - arrays.size() - (canFail ? 1 : 0);
    passedScalars = scalarCount() <= room ? scalarCount() : room - 1;
    kernel = build(program, code, scalars.names());
  }

  private Kernel build(Program program, String code, List<String> names) {
    Kernel.Builder builder = Kernel.builder(program.name());
    for (ArraySlot array : arrays) {
      if (program.accesses().written().contains(array)) {
        builder.inOut(array.toString(), partOf(array));
      } else {
        builder.in(array.toString(), partOf(array));
      }
    }
    StringBuilder start = new StringBuilder();
    if (canFail) {
      builder.inOut("record", DataType.INT32);
      start.append(
          "JAVA_GLOBAL uint32_t *%s = (JAVA_GLOBAL uint32_t *) record;\n"
              .formatted(FaultRecord.NAME));
    }
    names.subList(0, passedScalars).forEach(name -> builder.scalar(name, DataType.INT64));
    if (passedScalars < names.size()) {
      builder.in("stored", DataType.INT64);
    }
    for (int index = passedScalars; index < names.size(); index++) {
      start.append("int64_t %s = stored[%s];\n".formatted(names.get(index), index - passedScalars));
    }
    String body = "{\n" + start + code + "}\n";
    return builder.c("\n" + Macros.neededBy(body) + body).build();
  }

  private static DataType<?> partOf(ArraySlot array) {
    return switch (array.element()) {
      case BYTE -> DataType.INT8;
      case SHORT -> DataType.INT16;
      case INT -> DataType.INT32;
      case LONG -> DataType.INT64;
      case FLOAT, COMPLEX_FLOAT -> DataType.FLOAT32;
      case DOUBLE, COMPLEX_DOUBLE -> DataType.FLOAT64;
    };
  }

  /** Returns the kernel, which has a C body alone. */
  public Kernel kernel() {
    return kernel;
  }

  /** Returns FLOAT64_KERNELS if it works with doubles, and otherwise KERNELS. */
  public Capability needs() {
    return needs;
  }

  /** Returns the arrays that it touches. Each parameter starts at its array's first element. */
  public List<ArraySlot> arrays() {
    return arrays;
  }

  /** Returns whether it may write to a {@link FaultRecord}. */
  public boolean canFail() {
    return canFail;
  }

  /** Returns the fault that a {@link FaultRecord} knows by this number. */
  public Fault fault(int number) {
    return faults.get(number);
  }

  /** Returns how many scalars it needs. */
  public int scalarCount() {
    return scalars.size();
  }

  /** Returns how many of them are parameters of their own. */
  public int passedScalars() {
    return passedScalars;
  }

  /** Returns one scalar of a launch. */
  public long scalar(int index, Launch launch) {
    return scalars.get(index).applyAsLong(launch);
  }

  /** Returns the number of work items for a launch of at least one item. */
  public long workItems(Launch launch) {
    return geometry.workItems(launch);
  }
}

package dev.ferry.compiler.c;

import dev.ferry.Capability;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Instruction.StartItem;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.Type;
import java.util.ArrayList;
import java.util.List;

/** Prints a program as a kernel: the walk over a work item's items, around the code of one. */
public final class CPrinter {
  private final Program program;
  private final Style style;
  private final Frame frame;
  private final List<Function> callersFirst = new ArrayList<>();

  private CPrinter(Program program, Style style) {
    this.program = program;
    this.style = style;
    frame = new Frame(program, style);
    callersFirst.add(program.entry());
    callersFirst.addAll(program.functions().reversed());
  }

  /** Returns the kernel, which does not keep {@code program} alive. */
  public static CKernel print(Program program, Style style) {
    return new CPrinter(program, style).print();
  }

  private CKernel print() {
    Geometry geometry = geometry(Geometry.axesOf(program));
    String code = geometry.around(item(), frame.scalars());
    return new CKernel(
        program,
        code,
        geometry,
        frame.scalars(),
        frame.loopsMayBeCut() || !program.faults().isEmpty(),
        frame.usesDouble() ? Capability.FLOAT64_KERNELS : Capability.KERNELS);
  }

  private Geometry geometry(List<Integer> axes) {
    if (style == Style.RUNS) {
      return Runs.of(program, axes);
    }
    return style == Style.ELEMENTS && Quartets.suit(program)
        ? Quartets.of(program, axes, frame)
        : new Elements(axes);
  }

  private String item() {
    StringBuilder code = new StringBuilder();
    for (int axis = 0; axis < program.rank(); axis++) {
      code.append("%s = at%s;\n".formatted(program.entry().parameters().get(axis), axis));
    }
    if (!program.faults().isEmpty() || startsItems()) {
      frame.declare(Type.LONG, "fault");
      frame.declare(Type.LONG, "item");
      code.append("item = ").append(rowMajorNumber()).append(";\n");
    }
    callersFirst.forEach(function -> code.append(Statements.of(function, frame)));
    if (!program.faults().isEmpty()) {
      code.append("failed:\n").append(FaultRecord.noteFault(frame.faultValues(), frame.scalars()));
      if (style == Style.RUNS && program.fastAxis() == program.rank() - 1 && !startsItems()) {
        code.append("return; /* The rest of the run are higher items. */\n");
      }
    }
    code.append("end: ;\n")
        .append(frame.loopsMayBeCut() ? FaultRecord.noteCutLoops(frame.scalars()) : "");
    return "{\n" + frame.takeDeclarations() + code + "}\n";
  }

  private String rowMajorNumber() {
    String number = "at0";
    for (int axis = 1; axis < program.rank(); axis++) {
      number = "(%s) * %s + at%s".formatted(number, frame.scalars().extent(axis), axis);
    }
    return number;
  }

  private boolean startsItems() {
    return program.entry().instructions().stream().anyMatch(StartItem.class::isInstance);
  }
}

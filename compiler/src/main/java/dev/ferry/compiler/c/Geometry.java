package dev.ferry.compiler.c;

import dev.ferry.compiler.ir.Program;
import java.util.ArrayList;
import java.util.List;

/** Which items a work item does. Its C sets the coordinates {@code at0} to {@code at2}. */
sealed interface Geometry permits Elements, Quartets, Runs {
  /** Returns C that runs the block {@code item} for each of the items of work item {@code i}. */
  String around(String item, Scalars scalars);

  /** Returns how many work items a launch needs. */
  long workItems(Launch launch);

  /** Returns the axes in the order that items are walked in: the fast one is last. */
  static List<Integer> axesOf(Program program) {
    List<Integer> axes = new ArrayList<>();
    for (int axis = 0; axis < program.rank(); axis++) {
      if (axis != program.fastAxis()) {
        axes.add(axis);
      }
    }
    axes.add(program.fastAxis());
    return List.copyOf(axes);
  }
}

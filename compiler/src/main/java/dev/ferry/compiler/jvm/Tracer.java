package dev.ferry.compiler.jvm;

import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.Instruction.Line;
import org.jspecify.annotations.Nullable;

/** Is told of each access of a traced program before it happens, workspaces apart. */
public interface Tracer {
  /** What an access does. */
  enum Kind {
    READ,
    WRITE,
    ADD
  }

  /** One instruction that touches an array, and the line that it comes from if that is known. */
  record Site(ArraySlot array, Kind kind, @Nullable Line line) {}

  /** Says that the accesses that follow are this one of the user's items'. */
  void start(long item);

  /** Says that one part of an element is about to be touched. What it throws ends the sweep. */
  void touch(long address, Site site);
}

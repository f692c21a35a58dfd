package dev.ferry.compiler.ir;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Instructions that run one after another, and an exit. A finished function's never change. */
public final class BasicBlock {
  private final List<Variable> parameters;
  private final List<Instruction> instructions = new ArrayList<>();
  private final List<BasicBlock> predecessors = new ArrayList<>();
  private @Nullable Exit exit;
  private int index = -1;

  BasicBlock(List<Variable> parameters) {
    this.parameters = parameters;
  }

  /** Returns the variables that each jump to this block sets. */
  public List<Variable> parameters() {
    return parameters;
  }

  /** Returns the instructions. */
  public List<Instruction> instructions() {
    return instructions;
  }

  /** Returns how it ends. */
  public Exit exit() {
    return requireNonNull(exit);
  }

  /** Returns the blocks that lead here, in the function's order. */
  public List<BasicBlock> predecessors() {
    return predecessors;
  }

  /** Returns its place in {@link Function#blocks()}. */
  public int index() {
    return index;
  }

  /** Returns whether a jump leads back to it. */
  public boolean isLoopHeader() {
    return !predecessors.isEmpty() && predecessors.getLast().index >= index;
  }

  void end(Exit exit) {
    this.exit = exit;
  }

  void place(int index) {
    this.index = index;
  }

  @Override
  public String toString() {
    return "block" + index;
  }
}

package dev.ferry.compiler.ir;

import java.util.List;

/** How a block ends. */
public sealed interface Exit {
  /** Returns the values that it reads. */
  List<Value> operands();

  /** Returns the blocks that may run next. */
  default List<BasicBlock> successors() {
    return List.of();
  }

  /** Goes on at {@code target}, whose parameters all take their values at the same moment. */
  record Jump(BasicBlock target, List<Value> operands) implements Exit {
    @Override
    public List<BasicBlock> successors() {
      return List.of(target);
    }
  }

  /** Goes on at one of two blocks. Neither has parameters, or any other predecessor. */
  record Branch(Value condition, BasicBlock ifTrue, BasicBlock ifFalse) implements Exit {
    @Override
    public List<Value> operands() {
      return List.of(condition);
    }

    @Override
    public List<BasicBlock> successors() {
      return List.of(ifTrue, ifFalse);
    }
  }

  /** Ends the function with its results. */
  record Return(List<Value> operands) implements Exit {}

  /** Ends the item, and fails the launch. The operands are the numbers in the message. */
  record Fail(Fault fault, List<Value> operands) implements Exit {}
}

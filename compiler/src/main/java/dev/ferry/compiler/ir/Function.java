package dev.ferry.compiler.ir;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Blocks that take numbers and return numbers. It is immutable, and made by a {@link Builder}. */
public final class Function {
  private final String name;
  private final List<Type> results;
  private final List<BasicBlock> blocks;
  private final List<Instruction> instructions;
  private final int variableCount;

  Function(String name, List<Type> results, BasicBlock entry, int variableCount) {
    this.name = name;
    this.results = results;
    this.variableCount = variableCount;
    blocks = ReversePostorder.of(entry, block -> block.exit().successors());
    List<Instruction> all = new ArrayList<>();
    for (int i = 0; i < blocks.size(); i++) {
      BasicBlock block = blocks.get(i);
      block.place(i);
      all.addAll(block.instructions());
      for (BasicBlock next : block.exit().successors()) {
        next.predecessors().add(block);
      }
    }
    instructions = List.copyOf(all);
  }

  private Function(String name, Function code) {
    this.name = name;
    results = code.results;
    blocks = code.blocks;
    instructions = code.instructions;
    variableCount = code.variableCount;
  }

  /** Returns the same code with another label. */
  public Function named(String label) {
    return new Function(label, this);
  }

  /** Returns a label for people. It is the user's text, and need not be unique. */
  public String name() {
    return name;
  }

  /** Returns the parameters, which are those of the first block. No jump leads to that block. */
  public List<Variable> parameters() {
    return blocks.getFirst().parameters();
  }

  /** Returns the types of the results. */
  public List<Type> results() {
    return results;
  }

  /** Returns the blocks in reverse postorder, so that only a loop jumps backwards. */
  public List<BasicBlock> blocks() {
    return blocks;
  }

  /** Returns the instructions of all the blocks. */
  public List<Instruction> instructions() {
    return instructions;
  }

  /** Returns a number above the id of every variable. */
  public int variableCount() {
    return variableCount;
  }

  /** Returns the number of instructions and exits. Two parameters count as one, a line as none. */
  public int size() {
    int size = 0;
    for (BasicBlock block : blocks) {
      size += 1 + block.parameters().size() / 2;
    }
    for (Instruction instruction : instructions) {
      size += instruction instanceof Instruction.Line ? 0 : 1;
    }
    return size;
  }

  /** Returns false if every way through it fails or goes on for ever. */
  public boolean mayReturn() {
    for (BasicBlock block : blocks) {
      if (block.exit() instanceof Exit.Return) {
        return true;
      }
    }
    return false;
  }

  /** Returns whether it has a loop, or calls a function that has one. */
  public boolean hasLoops() {
    boolean found = hasOwnLoops();
    for (Function callee : callees()) {
      found |= callee.hasOwnLoops();
    }
    return found;
  }

  private boolean hasOwnLoops() {
    for (BasicBlock block : blocks) {
      if (block.isLoopHeader()) {
        return true;
      }
    }
    return false;
  }

  /** Returns every way in which it, or a function that it calls, can fail. */
  public List<Fault> faults() {
    Set<Fault> found = new LinkedHashSet<>();
    addFaults(found);
    for (Function callee : callees()) {
      callee.addFaults(found);
    }
    return List.copyOf(found);
  }

  private void addFaults(Set<Fault> found) {
    for (BasicBlock block : blocks) {
      for (Instruction instruction : block.instructions()) {
        if (instruction instanceof Instruction.Check check) {
          found.add(check.fault());
        }
      }
      if (block.exit() instanceof Exit.Fail fail) {
        found.add(fail.fault());
      }
    }
  }

  /** Returns the local arrays that it uses. */
  public List<LocalArray> localArrays() {
    Set<LocalArray> arrays = new LinkedHashSet<>();
    for (Instruction instruction : instructions) {
      if (instruction instanceof Instruction.Clear clear) {
        arrays.add(clear.array());
      } else if (instruction instanceof Instruction.LoadLocal load) {
        arrays.add(load.array());
      } else if (instruction instanceof Instruction.StoreLocal store) {
        arrays.add(store.array());
      }
    }
    return List.copyOf(arrays);
  }

  /** Returns the inputs that are operands. The strides of the arrays that it touches are not. */
  public List<Input> inputs() {
    List<Value> operands = new ArrayList<>();
    for (BasicBlock block : blocks) {
      for (Instruction instruction : block.instructions()) {
        operands.addAll(instruction.operands());
      }
      operands.addAll(block.exit().operands());
    }
    Set<Input> inputs = new LinkedHashSet<>();
    for (Value operand : operands) {
      if (operand instanceof Input input) {
        inputs.add(input);
      }
    }
    return List.copyOf(inputs);
  }

  /** Returns the functions that it calls, directly or not, each after those that it calls. */
  public List<Function> callees() {
    Set<Function> found = new LinkedHashSet<>();
    addCallees(found);
    return List.copyOf(found);
  }

  private void addCallees(Set<Function> found) {
    for (Instruction instruction : instructions) {
      if (instruction instanceof Instruction.Call call && !found.contains(call.callee())) {
        call.callee().addCallees(found);
        found.add(call.callee());
      }
    }
  }

  @Override
  public String toString() {
    return Listing.of(this);
  }
}

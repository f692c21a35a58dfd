package dev.ferry.compiler.front;

import dev.ferry.compiler.front.Operand.Primitive;
import dev.ferry.compiler.front.Operand.Unset;
import dev.ferry.compiler.ir.Value;
import java.lang.classfile.Opcode;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;

/** The locals and the stack of one method. A long or a double is one entry on the stack. */
final class Frame {
  private final List<Operand> entries;

  /** A frame with these locals, and after them these entries on its stack. */
  Frame(List<Operand> entries) {
    this.entries = new ArrayList<>(entries);
  }

  static Frame ofArguments(List<Operand> arguments, int locals) {
    Frame frame = new Frame(Collections.nCopies(locals, new Unset()));
    int slot = 0;
    for (Operand argument : arguments) {
      frame.setLocal(slot, argument);
      slot += slotsOf(argument);
    }
    return frame;
  }

  /** Returns the locals and then the stack, with the locals in {@code dead} unset. */
  List<Operand> without(BitSet dead) {
    List<Operand> copy = new ArrayList<>(entries);
    for (int slot = dead.nextSetBit(0); slot >= 0; slot = dead.nextSetBit(slot + 1)) {
      copy.set(slot, new Unset());
    }
    return copy;
  }

  Operand local(int slot) {
    return entries.get(slot);
  }

  void setLocal(int slot, Operand operand) {
    entries.set(slot, operand);
  }

  void push(Operand operand) {
    entries.add(operand);
  }

  void push(Value value) {
    push(new Primitive(value));
  }

  Operand pop() {
    return entries.removeLast();
  }

  /** Pops {@code count} entries, and returns them in the order they were pushed. */
  List<Operand> pop(int count) {
    List<Operand> top = entries.subList(entries.size() - count, entries.size());
    List<Operand> popped = List.copyOf(top);
    top.clear();
    return popped;
  }

  Value popValue() {
    return ((Primitive) pop()).value();
  }

  void replace(Operand old, Operand replacement) {
    Collections.replaceAll(entries, old, replacement);
  }

  /** Does one of the instructions that drop, copy or swap the top of the stack. */
  void rearrange(Opcode opcode) {
    switch (opcode) {
      case POP -> popSlots(1);
      case POP2 -> popSlots(2);
      case DUP -> copyBelow(1, 0);
      case DUP_X1 -> copyBelow(1, 1);
      case DUP_X2 -> copyBelow(1, 2);
      case DUP2 -> copyBelow(2, 0);
      case DUP2_X1 -> copyBelow(2, 1);
      case DUP2_X2 -> copyBelow(2, 2);
      default -> entries.addAll(pop(2).reversed());
    }
  }

  private void copyBelow(int copiedSlots, int passedSlots) {
    List<Operand> copied = popSlots(copiedSlots);
    List<Operand> passed = popSlots(passedSlots);
    entries.addAll(copied);
    entries.addAll(passed);
    entries.addAll(copied);
  }

  private List<Operand> popSlots(int slots) {
    List<Operand> popped = new ArrayList<>();
    for (int left = slots; left > 0; left -= slotsOf(popped.getFirst())) {
      popped.addFirst(pop());
    }
    return popped;
  }

  private static int slotsOf(Operand operand) {
    return operand instanceof Primitive(Value value) && value.type().byteSize() == 8 ? 2 : 1;
  }
}

package dev.ferry.compiler.front;

import dev.ferry.DataType;
import dev.ferry.compiler.front.Operand.DeviceData;
import dev.ferry.compiler.front.Operand.LocalData;
import dev.ferry.compiler.front.Operand.Primitive;
import dev.ferry.compiler.front.Operand.Unset;
import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.Builder;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Instruction.AtomicAdd;
import dev.ferry.compiler.ir.Instruction.Store;
import dev.ferry.compiler.ir.Operator;
import dev.ferry.compiler.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/** What a kernel can do with one device array. */
final class DeviceArrays {
  private final Translation translation;
  private final Builder code;
  private final DeviceData array;
  private final ArraySlot slot;

  DeviceArrays(Translation translation, DeviceData array) {
    this.translation = translation;
    this.array = array;
    code = translation.code();
    slot = array.slot();
  }

  Operand call(Callee callee, List<Operand> arguments) {
    return switch (callee.name()) {
      case "get" -> get(indicesIn(arguments));
      case "set" -> set(indicesIn(arguments.subList(0, arguments.size() - 1)), arguments.getLast());
      case "atomicAdd" -> atomicAdd(indicesIn(arguments.subList(0, 1)), arguments.getLast());
      case "rank" -> new Primitive(Constant.of(slot.rank()));
      case "extent" -> ofAxis(arguments.getFirst(), slot::extent);
      case "stride" -> ofAxis(arguments.getFirst(), slot::stride);
      case "length" -> new Primitive(lengthTimes(1));
      case "byteSize" -> new Primitive(lengthTimes(array.type().byteSize()));
      default ->
          throw translation.refuse(
              "call " + callee.name() + " on a DeviceArray",
              "Make views before the kernel. In it, use get, set, atomicAdd, extent and length");
    };
  }

  /** Returns the indices of an access, which are numbers or one array of them, and checks them. */
  private List<Value> indicesIn(List<Operand> arguments) {
    List<Value> indices = new ArrayList<>();
    for (Operand argument : arguments) {
      if (argument instanceof Primitive(Value index)) {
        indices.add(index);
      } else if (argument instanceof LocalData list) {
        for (int i = 0; i < list.lengths().getFirst(); i++) {
          Value place = code.compute(Operator.ADD, list.offset(), Constant.of(i));
          indices.add(code.load(list.array(), place));
        }
      } else {
        throw translation.refuse(
            "take its indices from an array that was not made for the call", "List the indices");
      }
    }
    if (indices.size() != slot.rank()) {
      throw translation.refuse(
          "give %s %s to an array of rank %s"
              .formatted(indices.size(), indices.size() == 1 ? "index" : "indices", slot.rank()),
          "Give one index for each axis, or reshape the array before the kernel");
    }
    return indices;
  }

  private void check(List<Value> indices) {
    for (int axis = 0; axis < slot.rank(); axis++) {
      translation.faults().checkIndex(array, axis, indices.get(axis));
    }
  }

  private Operand get(List<Value> indices) {
    check(indices);
    List<Value> parts = new ArrayList<>();
    for (int part = 0; part < slot.element().parts(); part++) {
      parts.add(code.load(slot, indices, part));
    }
    if (array.type() == DataType.BOOL) {
      Value isZero = code.compute(Operator.EQUAL, parts.getFirst(), Constant.of(0));
      parts.set(0, code.compute(Operator.SELECT, isZero, Constant.of(0), Constant.of(1)));
    }
    return ValueShape.of(array.type()).operand(parts.iterator());
  }

  private Operand set(List<Value> indices, Operand value) {
    List<Value> parts = ValueShape.of(array.type()).numbersOf(value, translation);
    check(indices);
    for (int part = 0; part < parts.size(); part++) {
      code.add(new Store(slot, indices, part, parts.get(part)));
    }
    return new Unset();
  }

  private Operand atomicAdd(List<Value> indices, Operand value) {
    if (array.type() != DataType.INT32 && array.type() != DataType.INT64) {
      throw translation.refuse(
          "use atomicAdd on an array of " + array.type(),
          "Use INT32 or INT64. To add floating values in one fixed way, use sum or reduce");
    }
    Value addend = ValueShape.of(array.type()).numbersOf(value, translation).getFirst();
    check(indices);
    code.add(new AtomicAdd(slot, indices.getFirst(), addend));
    return new Unset();
  }

  private Operand ofAxis(Operand argument, IntFunction<Value> property) {
    Value axis = ((Primitive) argument).value();
    translation.faults().checkAxis(array, axis);
    Value result = Constant.of(0L);
    for (int each = 0; each < slot.rank(); each++) {
      Value isIt = code.compute(Operator.EQUAL, axis, Constant.of(each));
      result = code.compute(Operator.SELECT, isIt, property.apply(each), result);
    }
    return new Primitive(result);
  }

  private Value lengthTimes(long factor) {
    Value product = Constant.of(factor);
    for (int axis = 0; axis < slot.rank(); axis++) {
      product = code.compute(Operator.MULTIPLY, product, slot.extent(axis));
    }
    return product;
  }
}

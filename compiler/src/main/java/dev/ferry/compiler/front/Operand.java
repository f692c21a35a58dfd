package dev.ferry.compiler.front;

import dev.ferry.DataType;
import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.LocalArray;
import dev.ferry.compiler.ir.Table;
import dev.ferry.compiler.ir.Value;
import java.lang.classfile.TypeKind;
import java.lang.constant.MethodTypeDesc;
import java.util.ArrayList;
import java.util.List;

/** What the front end knows of a value in a JVM local or on the JVM's stack. */
sealed interface Operand {
  /** Returns the operands that it is made of. */
  default List<Operand> parts() {
    return List.of();
  }

  /** Returns the same kind of thing, made of other parts. */
  default Operand withParts(List<Operand> parts) {
    return this;
  }

  /** Nothing that may be used: a dead local, or the result of a {@code void} method. */
  record Unset() implements Operand {}

  /** A number. */
  record Primitive(Value value) implements Operand {}

  /** The null reference. */
  record Null() implements Operand {}

  /** An {@code Integer}, a {@code Double} or the like. */
  record Box(TypeKind kind, Value value) implements Operand {
    @Override
    public List<Operand> parts() {
      return List.of(new Primitive(value));
    }

    @Override
    public Operand withParts(List<Operand> parts) {
      return new Box(kind, ((Primitive) parts.getFirst()).value());
    }
  }

  /** An object whose constructor has not run, known by the place of its {@code new}. */
  record Fresh(Class<?> type, int place) implements Operand {}

  /** A record that the kernel made. Its parts are its components. */
  record Composite(Class<?> type, List<Operand> parts) implements Operand {
    @Override
    public Operand withParts(List<Operand> parts) {
      return new Composite(type, parts);
    }
  }

  /** A lambda or a method reference. Its parts are what it captured. */
  record Closure(Class<?> face, String method, Callee callee, List<Operand> parts)
      implements Operand {
    @Override
    public Operand withParts(List<Operand> parts) {
      return new Closure(face, method, callee, parts);
    }
  }

  /** An object from outside the kernel, which each launch reads afresh from this source. */
  record Outside(int source, Class<?> type) implements Operand {}

  /** A device array. */
  record DeviceData(int source, DataType<?> type, ArraySlot slot) implements Operand {}

  /** A local array, or a row of one that starts at {@code offset} and has these lengths. */
  record LocalData(LocalArray array, TypeKind kind, List<Integer> lengths, Value offset)
      implements Operand {
    @Override
    public List<Operand> parts() {
      return List.of(new Primitive(offset));
    }

    @Override
    public Operand withParts(List<Operand> parts) {
      return new LocalData(array, kind, lengths, ((Primitive) parts.getFirst()).value());
    }
  }

  /** One of the JDK's arrays of constants. */
  record TableData(Table table) implements Operand {}

  /** A string, of use only in a message: the literal text, and then the text of each part. */
  record Text(String literal, List<Operand> parts, boolean isBuilder) implements Operand {
    static Text of(String literal) {
      return new Text(literal, List.of(), false);
    }

    @Override
    public Operand withParts(List<Operand> parts) {
      return new Text(literal, parts, isBuilder);
    }
  }

  /** An exception. Its parts are its constructor's arguments, with numbers in boxes. */
  record Thrown(Class<?> type, MethodTypeDesc constructor, List<Operand> parts) implements Operand {
    @Override
    public Operand withParts(List<Operand> parts) {
      return new Thrown(type, constructor, parts);
    }
  }

  /** One of several references, depending on the way that the item came. */
  record Choice(Value selector, List<Operand> alternatives) implements Operand {
    @Override
    public List<Operand> parts() {
      List<Operand> parts = new ArrayList<>(alternatives);
      parts.addFirst(new Primitive(selector));
      return parts;
    }

    @Override
    public Operand withParts(List<Operand> parts) {
      return new Choice(((Primitive) parts.getFirst()).value(), parts.subList(1, parts.size()));
    }
  }

  /** The array in which JaCoCo notes coverage. Writes to it are dropped. */
  record Probes() implements Operand {}
}

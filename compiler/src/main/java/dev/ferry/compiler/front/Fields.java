package dev.ferry.compiler.front;

import dev.ferry.compiler.front.Operand.Box;
import dev.ferry.compiler.front.Operand.Composite;
import dev.ferry.compiler.front.Operand.Null;
import dev.ferry.compiler.front.Operand.Outside;
import dev.ferry.compiler.front.Operand.Primitive;
import dev.ferry.compiler.ir.Constant;
import java.lang.classfile.TypeKind;
import java.lang.reflect.Field;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;

/** Reads the fields of boxes, of records, and of whatever lies outside the kernel. */
final class Fields {
  private final Translation translation;

  Fields(Translation translation) {
    this.translation = translation;
  }

  /** Returns a record whose constructor has not yet set any component. */
  static Composite blank(Class<?> type) {
    List<Operand> parts = new ArrayList<>();
    for (RecordComponent component : type.getRecordComponents()) {
      TypeKind kind = TypeKind.from(component.getType());
      parts.add(
          kind == TypeKind.REFERENCE
              ? new Null()
              : new Primitive(Constant.zero(Boxes.typeOf(kind))));
    }
    return new Composite(type, parts);
  }

  static Operand with(Composite record, String name, Operand value) {
    List<Operand> parts = new ArrayList<>(record.parts());
    parts.set(indexOf(record.type(), name), value);
    return record.withParts(parts);
  }

  private static int indexOf(Class<?> record, String name) {
    RecordComponent[] components = record.getRecordComponents();
    int index = 0;
    while (!components[index].getName().equals(name)) {
      index++;
    }
    return index;
  }

  /** Reads a field of an object. */
  Operand read(Operand object, Class<?> owner, String name) {
    return translation.dereference(
        object,
        each -> {
          if (each instanceof Box box) {
            return new Primitive(box.value());
          } else if (each instanceof Composite record) {
            return record.parts().get(indexOf(record.type(), name));
          } else if (each instanceof Outside outside && !ClassFiles.isJdk(owner)) {
            return translation.captures().member(outside.source(), accessible(owner, name));
          }
          throw refuse(owner, name);
        });
  }

  /** Reads a static field. */
  Operand read(Class<?> owner, String name) {
    if (name.equals("$assertionsDisabled")) {
      boolean enabled = !ClassFiles.isJdk(owner) && owner.desiredAssertionStatus();
      return new Primitive(Constant.of(enabled ? 0 : 1));
    } else if (owner == Boolean.class && !name.equals("TYPE")) {
      return new Box(TypeKind.BOOLEAN, Constant.of(name.equals("TRUE") ? 1 : 0));
    } else if (name.startsWith("$SwitchMap$") || (owner.isEnum() && name.equals("$VALUES"))) {
      throw translation.refuseEnum();
    } else if (!ClassFiles.isJdk(owner)) {
      return translation.captures().member(Source.NO_PARENT, accessible(owner, name));
    } else if (Library.isStrictMaths(owner)
        && Initializers.valueOf(translation.classes().model(owner), name) instanceof Operand it) {
      return it;
    }
    throw refuse(owner, name);
  }

  private Field accessible(Class<?> owner, String name) {
    Field field = Reflection.field(owner, name);
    if (field == null) {
      throw refuse(owner, name);
    }
    if (!field.trySetAccessible()) {
      throw translation.refuse(
          "read %s.%s, because its module does not open it".formatted(owner.getSimpleName(), name),
          "Copy it to a local variable before the kernel, or add 'opens %s;' to module %s"
              .formatted(owner.getPackageName(), owner.getModule().getName()));
    }
    return field;
  }

  private Refusal refuse(Class<?> owner, String name) {
    return translation.refuse(
        "use " + owner.getSimpleName() + "." + name,
        owner == System.class
            ? "Write what you want to see to a DeviceArray, and print that after the kernel"
            : "Copy the numbers that you need to local variables before the kernel");
  }
}

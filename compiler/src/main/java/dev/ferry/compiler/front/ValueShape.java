package dev.ferry.compiler.front;

import static java.util.Objects.requireNonNull;

import dev.ferry.DataType;
import dev.ferry.compiler.front.Operand.Box;
import dev.ferry.compiler.front.Operand.Composite;
import dev.ferry.compiler.front.Operand.Primitive;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Element;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import java.lang.classfile.TypeKind;
import java.lang.ref.WeakReference;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.PrimitiveIterator;

/** How a box, or a record of primitives, boxes and such records, is held as a list of numbers. */
public final class ValueShape {
  private static final int MAX_NUMBERS = 32;

  private final WeakReference<Class<?>> type;

  /** What a box or a primitive holds. It is REFERENCE for a record. */
  private final TypeKind kind;

  private final List<ValueShape> components = new ArrayList<>();
  private final List<Type> types = new ArrayList<>();

  private ValueShape(Class<?> type) {
    this.type = new WeakReference<>(type);
    kind = type.isPrimitive() ? TypeKind.from(type) : Boxes.contentOf(type);
    if (kind != TypeKind.REFERENCE) {
      types.add(Boxes.typeOf(kind));
      return;
    }
    for (RecordComponent component : type.getRecordComponents()) {
      components.add(new ValueShape(component.getType()));
      types.addAll(components.getLast().types);
    }
  }

  static ValueShape of(DataType<?> type) {
    return new ValueShape(type.javaType());
  }

  /** Returns the shape of the values of a class, or refuses the kernel that returns them. */
  static ValueShape of(Class<?> type, Translation translation) {
    if (count(type, 0) > MAX_NUMBERS) {
      throw translation.refuse(
          "reduce values of " + type.getSimpleName(),
          "Return a box such as Double, or a record of at most " + MAX_NUMBERS + " primitives");
    }
    return new ValueShape(type);
  }

  /** Returns how many numbers a value has, or too many if it is not made of numbers. */
  private static int count(Class<?> type, int depth) {
    if (type.isPrimitive() || Boxes.contentOf(type) != TypeKind.REFERENCE) {
      return 1;
    }
    if (!type.isRecord() || depth == MAX_NUMBERS) {
      return MAX_NUMBERS + 1;
    }
    int count = 0;
    for (RecordComponent component : type.getRecordComponents()) {
      count += count > MAX_NUMBERS ? 0 : count(component.getType(), depth + 1);
    }
    return count;
  }

  /** Returns how the elements of a type are stored. */
  public static Element elementOf(DataType<?> type) {
    return switch (Boxes.contentOf(type.javaType())) {
      case BOOLEAN, BYTE -> Element.BYTE;
      case SHORT -> Element.SHORT;
      case INT -> Element.INT;
      case LONG -> Element.LONG;
      case FLOAT -> Element.FLOAT;
      case DOUBLE -> Element.DOUBLE;
      default -> type == DataType.COMPLEX64 ? Element.COMPLEX_FLOAT : Element.COMPLEX_DOUBLE;
    };
  }

  /** Returns the class of the values. The lambda that returns them keeps it alive. */
  public Class<?> javaType() {
    return requireNonNull(type.get());
  }

  /** Returns the type of each number. */
  public List<Type> types() {
    return types;
  }

  /** Returns the Java value whose numbers have these words. */
  public Object make(PrimitiveIterator.OfLong words) {
    if (kind != TypeKind.REFERENCE) {
      return Boxes.box(kind, words.nextLong());
    }
    Class<?>[] parameters = new Class<?>[components.size()];
    Object[] arguments = new Object[components.size()];
    for (int i = 0; i < arguments.length; i++) {
      parameters[i] = components.get(i).javaType();
      arguments[i] = components.get(i).make(words);
    }
    return Reflection.construct(javaType(), parameters, arguments);
  }

  /** Returns the operand that is made of these numbers. */
  Operand operand(Iterator<Value> numbers) {
    if (kind != TypeKind.REFERENCE) {
      Value number = numbers.next();
      return javaType().isPrimitive() ? new Primitive(number) : new Box(kind, number);
    }
    List<Operand> parts = new ArrayList<>();
    for (ValueShape component : components) {
      parts.add(component.operand(numbers));
    }
    return new Composite(javaType(), parts);
  }

  /** Returns the numbers of an operand, or zeros where no item gets that far. */
  List<Value> numbersOf(Operand operand, Translation translation) {
    List<Value> numbers = new ArrayList<>();
    addNumbers(plain(operand, translation), numbers);
    if (translation.code().current() == null) {
      return types.stream().<Value>map(Constant::zero).toList();
    }
    return numbers;
  }

  /** Returns the same value with no choice, null or outside object in it. */
  private Operand plain(Operand operand, Translation translation) {
    if (operand instanceof Primitive) {
      return operand;
    }
    return translation.dereference(
        operand,
        each -> {
          Class<?> given = requireNonNull(References.classOf(each));
          if (given != javaType()) {
            throw translation.refuse(
                "use a %s where it needs a %s"
                    .formatted(given.getSimpleName(), javaType().getSimpleName()),
                "Give every value the same class");
          }
          if (each instanceof Box) {
            return each;
          }
          List<Operand> parts = new ArrayList<>();
          for (RecordComponent component : given.getRecordComponents()) {
            Operand part = new Fields(translation).read(each, given, component.getName());
            parts.add(components.get(parts.size()).plain(part, translation));
          }
          return new Composite(given, parts);
        });
  }

  private static void addNumbers(Operand operand, List<Value> numbers) {
    if (operand instanceof Primitive(Value number)) {
      numbers.add(number);
    }
    for (Operand part : operand.parts()) {
      addNumbers(part, numbers);
    }
  }
}

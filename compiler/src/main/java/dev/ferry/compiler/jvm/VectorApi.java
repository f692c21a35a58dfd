package dev.ferry.compiler.jvm;

import static dev.ferry.compiler.jvm.Names.SEGMENT;
import static java.lang.constant.ConstantDescs.CD_Class;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_boolean;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.CD_void;

import dev.ferry.compiler.ir.Element;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.nio.ByteOrder;
import java.util.Locale;
import java.util.Optional;

/**
 * Prints calls of the Vector API, for vectors of one number of lanes. It knows the API by name
 * alone, so that Ferry builds and runs without its module. Operands are on the stack.
 */
final class VectorApi {
  private static final String MODULE = "jdk.incubator.vector";
  private static final ClassDesc VECTOR = named("Vector");
  private static final ClassDesc MASK = named("VectorMask");
  private static final ClassDesc SPECIES = named("VectorSpecies");
  private static final ClassDesc OPERATORS = named("VectorOperators");
  private static final ClassDesc ORDER = Names.of(ByteOrder.class);

  private final CodeBuilder code;
  private final PrintedClass printed;
  private final int lanes;

  VectorApi(CodeBuilder code, PrintedClass printed, int lanes) {
    this.code = code;
    this.printed = printed;
    this.lanes = lanes;
  }

  /** Lets printed code use the API, and returns the size of a vector; or 0 if it is not there. */
  static int link() {
    Optional<Module> module = ModuleLayer.boot().findModule(MODULE);
    if (module.isEmpty()) {
      return 0;
    }
    VectorApi.class.getModule().addReads(module.get());
    try {
      Class<?> shapes = Class.forName(MODULE + ".VectorShape");
      Object shape = shapes.getMethod("preferredShape").invoke(null);
      int bits = (int) shapes.getMethod("vectorBitSize").invoke(shape);
      return Integer.highestOneBit(Math.min(bits, 512)) / Byte.SIZE;
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("The Vector API is not that of Java 25", e);
    }
  }

  private static ClassDesc named(String name) {
    return ClassDesc.of(MODULE, name);
  }

  private static String nameOf(TypeKind kind) {
    String name = kind.upperBound().displayName();
    return name.substring(0, 1).toUpperCase(Locale.ROOT).concat(name.substring(1));
  }

  private static ClassDesc vectorOf(TypeKind kind) {
    return named(nameOf(kind).concat("Vector"));
  }

  private static TypeKind storedKind(Element element) {
    return switch (element) {
      case BYTE -> TypeKind.BYTE;
      case SHORT -> TypeKind.SHORT;
      default -> Names.kind(element.type());
    };
  }

  /** Pushes the species of a kind's vectors, which comes before a number to broadcast. */
  void species(TypeKind kind) {
    int bits =
        switch (kind) {
          case BYTE -> Byte.SIZE;
          case SHORT -> Short.SIZE;
          default -> Integer.SIZE * kind.slotSize();
        };
    code.getstatic(vectorOf(kind), "SPECIES_".concat(Integer.toString(lanes * bits)), SPECIES);
  }

  /** Pushes an operator, which comes after its first operand. */
  void operator(String name) {
    String type =
        switch (name) {
          case "NEG", "ABS", "SQRT" -> "Unary";
          case "ADD", "MUL", "MIN", "MAX", "AND", "OR", "XOR" -> "Associative";
          case "EQ", "LT", "LE", "ULT" -> "Comparison";
          case "FMA" -> "Ternary";
          default -> "Binary";
        };
    code.getstatic(OPERATORS, name, OPERATORS.nested(type));
  }

  void lanewise(TypeKind kind, int arity) {
    ClassDesc vector = vectorOf(kind);
    MethodTypeDesc type =
        switch (arity) {
          case 1 -> MethodTypeDesc.of(vector, OPERATORS.nested("Unary"));
          case 2 -> MethodTypeDesc.of(vector, OPERATORS.nested("Binary"), VECTOR);
          default -> MethodTypeDesc.of(vector, OPERATORS.nested("Ternary"), VECTOR, VECTOR);
        };
    code.invokevirtual(vector, "lanewise", type);
  }

  /** Applies a binary operator to a vector and an int. */
  void lanewiseWithInt(TypeKind kind) {
    ClassDesc vector = vectorOf(kind);
    code.conversion(TypeKind.INT, kind);
    code.invokevirtual(
        vector,
        "lanewise",
        MethodTypeDesc.of(vector, OPERATORS.nested("Binary"), kind.upperBound()));
  }

  void compare(TypeKind kind) {
    code.invokevirtual(
        vectorOf(kind), "compare", MethodTypeDesc.of(MASK, OPERATORS.nested("Comparison"), VECTOR));
  }

  /** Takes the vectors for false and for true, and a mask. */
  void blend(TypeKind kind) {
    code.invokevirtual(vectorOf(kind), "blend", MethodTypeDesc.of(vectorOf(kind), VECTOR, MASK));
  }

  void broadcast(TypeKind kind) {
    ClassDesc vector = vectorOf(kind);
    code.invokestatic(vector, "broadcast", MethodTypeDesc.of(vector, SPECIES, kind.upperBound()));
  }

  /** Adds to each lane its index times {@code slope}. */
  void addIndex(TypeKind kind, int slope) {
    ClassDesc vector = vectorOf(kind);
    code.loadConstant(slope).invokevirtual(vector, "addIndex", MethodTypeDesc.of(vector, CD_int));
  }

  void convert(TypeKind from, TypeKind to) {
    if (from != to) {
      ClassDesc conversion = OPERATORS.nested("Conversion");
      String name = String.join("2", from.name().substring(0, 1), to.name().substring(0, 1));
      code.getstatic(OPERATORS, name, conversion);
      species(to);
      code.iconst_0()
          .invokevirtual(
              VECTOR, "convertShape", MethodTypeDesc.of(VECTOR, conversion, SPECIES, CD_int))
          .checkcast(vectorOf(to));
    }
  }

  void reinterpret(TypeKind to) {
    String name = String.join("", "reinterpretAs", nameOf(to), "s");
    code.invokevirtual(VECTOR, name, MethodTypeDesc.of(vectorOf(to)));
  }

  /** Casts a vector to its exact class, which the JIT must know to keep it in a register. */
  void pinVector(TypeKind kind) {
    pin(kind, "vectorType", vectorOf(kind));
  }

  void pinMask(TypeKind kind) {
    pin(kind, "maskType", MASK);
  }

  private void pin(TypeKind kind, String exactClass, ClassDesc declared) {
    species(kind);
    code.invokeinterface(SPECIES, exactClass, MethodTypeDesc.of(CD_Class))
        .swap()
        .invokevirtual(CD_Class, "cast", MethodTypeDesc.of(CD_Object, CD_Object))
        .checkcast(declared);
  }

  /** Takes a species and a boolean. */
  void maskAll() {
    code.invokeinterface(SPECIES, "maskAll", MethodTypeDesc.of(MASK, CD_boolean));
  }

  void convertMask(TypeKind from, TypeKind to) {
    if (from != to) {
      species(to);
      code.invokevirtual(MASK, "cast", MethodTypeDesc.of(MASK, SPECIES));
    }
  }

  /** Calls {@code not}, or {@code and}, {@code or} or {@code xor}. */
  void combineMasks(String name, int arity) {
    code.invokevirtual(
        MASK, name, arity == 1 ? MethodTypeDesc.of(MASK) : MethodTypeDesc.of(MASK, MASK));
  }

  /** Calls {@code allTrue} or {@code anyTrue}. */
  void testMask(String name) {
    code.invokevirtual(MASK, name, MethodTypeDesc.of(CD_boolean));
  }

  /** Pushes what comes before the address of a {@link #get}. */
  void beginGet(Element element) {
    species(storedKind(element));
    printed.loadMemory(code);
  }

  void get(Element element) {
    ClassDesc vector = vectorOf(storedKind(element));
    printed.load(code, ByteOrder.nativeOrder(), ORDER);
    code.invokestatic(
        vector, "fromMemorySegment", MethodTypeDesc.of(vector, SPECIES, SEGMENT, CD_long, ORDER));
    convert(storedKind(element), Names.kind(element.type()));
  }

  /** Takes a vector, and pushes what comes before the address of a {@link #set}. */
  void beginSet(Element element) {
    convert(Names.kind(element.type()), storedKind(element));
    printed.loadMemory(code);
  }

  void set(Element element) {
    printed.load(code, ByteOrder.nativeOrder(), ORDER);
    code.invokevirtual(
        vectorOf(storedKind(element)),
        "intoMemorySegment",
        MethodTypeDesc.of(CD_void, SEGMENT, CD_long, ORDER));
  }
}

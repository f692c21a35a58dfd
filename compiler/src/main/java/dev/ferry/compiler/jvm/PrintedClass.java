package dev.ferry.compiler.jvm;

import static dev.ferry.compiler.jvm.Names.LOOPS;
import static dev.ferry.compiler.jvm.Names.PRINTED;
import static java.lang.classfile.ClassFile.ACC_FINAL;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.CD_Class;
import static java.lang.constant.ConstantDescs.CD_MethodHandles;
import static java.lang.constant.ConstantDescs.CD_MethodHandles_Lookup;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_String;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.CLASS_INIT_NAME;
import static java.lang.constant.ConstantDescs.DEFAULT_NAME;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.Attributes;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** A subclass of {@link Loops} that is being printed, and the objects that are its constants. */
final class PrintedClass {
  /** HotSpot only interprets a method that has more bytes than this. */
  static final int MAX_METHOD_BYTES = 8000;

  private static final MethodTypeDesc CONSTRUCTOR = MethodTypeDesc.of(CD_void, CD_int, CD_int);

  final MemorySegment memory;

  private final List<Method> methods = new ArrayList<>();
  private final List<Object> constants = new ArrayList<>();
  private final List<ClassDesc> constantTypes = new ArrayList<>();

  /** A method, whose body may be asked to print itself several times. */
  record Method(String name, MethodTypeDesc type, int flags, Consumer<CodeBuilder> body) {
    /** Returns whether HotSpot would compile it. */
    boolean isCompilable() {
      byte[] bytes;
      try {
        bytes =
            ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS)
                .build(PRINTED, trial -> trial.withMethodBody(name, type, flags, body));
      } catch (IllegalArgumentException tooLongForAnyMethod) {
        return false;
      }
      return ClassFile.of()
              .parse(bytes)
              .methods()
              .getFirst()
              .findAttribute(Attributes.code())
              .orElseThrow()
              .codeLength()
          <= MAX_METHOD_BYTES;
    }
  }

  PrintedClass(MemorySegment memory) {
    this.memory = memory;
  }

  void add(Method method) {
    methods.add(method);
  }

  /** Pushes the segment whose offsets are addresses. */
  void loadMemory(CodeBuilder code) {
    load(code, memory, Names.SEGMENT);
  }

  /** Pushes an object from a static final field, which the JIT takes as a constant. */
  void load(CodeBuilder code, Object constant, ClassDesc type) {
    int index = constants.indexOf(constant);
    if (index < 0) {
      index = constants.size();
      constants.add(constant);
      constantTypes.add(type);
    }
    code.getstatic(PRINTED, fieldName(index), type);
  }

  private static String fieldName(int index) {
    return "constant".concat(Integer.toString(index));
  }

  byte[] toBytes() {
    return ClassFile.of().build(PRINTED, this::print);
  }

  private void print(ClassBuilder printed) {
    printed.withFlags(ACC_FINAL).withSuperclass(LOOPS);
    for (Method method : methods) {
      printed.withMethodBody(method.name(), method.type(), method.flags(), method.body());
    }
    for (int i = 0; i < constants.size(); i++) {
      printed.withField(fieldName(i), constantTypes.get(i), ACC_STATIC | ACC_FINAL);
    }
    printed.withMethodBody(CLASS_INIT_NAME, MTD_void, ACC_STATIC, this::printInitializer);
    printed.withMethodBody(
        INIT_NAME,
        CONSTRUCTOR,
        0,
        code ->
            code.aload(0).iload(1).iload(2).invokespecial(LOOPS, INIT_NAME, CONSTRUCTOR).return_());
  }

  private void printInitializer(CodeBuilder code) {
    code.invokestatic(CD_MethodHandles, "lookup", MethodTypeDesc.of(CD_MethodHandles_Lookup))
        .loadConstant(DEFAULT_NAME)
        .loadConstant(CD_Object)
        .invokestatic(
            CD_MethodHandles,
            "classData",
            MethodTypeDesc.of(CD_Object, CD_MethodHandles_Lookup, CD_String, CD_Class))
        .checkcast(CD_Object.arrayType());
    for (int i = 0; i < constants.size(); i++) {
      ClassDesc type = constantTypes.get(i);
      code.dup().loadConstant(i).aaload().checkcast(type).putstatic(PRINTED, fieldName(i), type);
    }
    code.pop().return_();
  }

  /** Loads it as a hidden class, which is unloaded once the result is out of reach. */
  Loops define(int height, int width) {
    byte[] bytes = toBytes();
    try {
      return (Loops)
          MethodHandles.lookup()
              .defineHiddenClassWithClassData(bytes, constants.toArray(), true)
              .lookupClass()
              .getDeclaredConstructor(int.class, int.class)
              .newInstance(height, width);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("A printed class could not be loaded", e);
    }
  }
}

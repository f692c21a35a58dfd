package dev.ferry.system.lambda;

import static java.lang.classfile.TypeKind.INT;
import static java.lang.classfile.TypeKind.LONG;
import static java.lang.classfile.TypeKind.REFERENCE;
import static java.lang.constant.ConstantDescs.CD_Integer;
import static java.lang.constant.ConstantDescs.CD_int;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.attribute.SourceFileAttribute;
import java.lang.classfile.instruction.ArrayLoadInstruction;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.ConvertInstruction;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.OperatorInstruction;
import java.lang.classfile.instruction.StackInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * Writes a class with a static method around each instruction that works on numbers, those that
 * javac never emits included. {@link Samples} has the instructions that work on objects.
 */
final class Instructions {
  static final String CLASS_NAME = "OneEach";

  private final ClassBuilder type;

  private Instructions(ClassBuilder type) {
    this.type = type;
  }

  static byte[] classFile() {
    return ClassFile.of()
        .build(
            ClassDesc.of(CLASS_NAME),
            type -> {
              type.withFlags(ClassFile.ACC_PUBLIC).with(SourceFileAttribute.of("OneEach.java"));
              Arrays.stream(Opcode.values()).forEach(new Instructions(type)::add);
            });
  }

  private void add(Opcode op) {
    switch (op.kind()) {
      case OPERATOR -> operator(op);
      case CONVERT -> {
        ConvertInstruction cast = ConvertInstruction.of(op);
        method(op.name(), cast.toType().asLoadable(), code -> code.with(cast), cast.fromType());
      }
      case CONSTANT -> constant(op);
      case LOAD -> local(op);
      case INCREMENT -> {
        int slot = op.isWide() ? 300 : 2;
        int step = op.isWide() ? -32_000 : -100;
        method(op.name(), INT, code -> code.istore(slot).iinc(slot, step).iload(slot), INT);
      }
      case BRANCH -> branch(op);
      case STACK -> stack(op);
      case ARRAY_LOAD -> array(op);
      case NOP -> method(op.name(), INT, CodeBuilder::nop, INT);
      default -> {}
    }
  }

  /** Adds a method that pushes its operands, runs {@code body}, and returns what that leaves. */
  private void method(
      String name, TypeKind result, Consumer<CodeBuilder> body, TypeKind... operands) {
    List<ClassDesc> parameters = Arrays.stream(operands).map(TypeKind::upperBound).toList();
    type.withMethodBody(
        name,
        MethodTypeDesc.of(result.upperBound(), parameters),
        ClassFile.ACC_PUBLIC | ClassFile.ACC_STATIC,
        code -> {
          code.lineNumber(1);
          for (int k = 0; k < operands.length; k++) {
            code.loadLocal(operands[k], code.parameterSlot(k));
          }
          body.accept(code);
          code.return_(result);
        });
  }

  private void operator(Opcode op) {
    OperatorInstruction instruction = OperatorInstruction.of(op);
    TypeKind kind = instruction.typeKind();
    String name = op.name();
    if (name.endsWith("NEG")) {
      method(name, kind, code -> code.with(instruction), kind);
    } else if (op != Opcode.ARRAYLENGTH) {
      TypeKind result = name.contains("CMP") ? INT : kind;
      method(name, result, code -> code.with(instruction), kind, name.contains("SH") ? INT : kind);
    }
  }

  private void constant(Opcode op) {
    switch (op) {
      case ACONST_NULL -> method(op.name(), INT, code -> code.aconst_null().pop(), INT);
      case BIPUSH -> method(op.name(), INT, code -> code.bipush(-128));
      case SIPUSH -> method(op.name(), INT, code -> code.sipush(-32_768));
      case LDC -> method(op.name(), TypeKind.FLOAT, code -> code.ldc(-Float.MIN_VALUE));
      case LDC_W ->
          method(
              op.name(),
              INT,
              code ->
                  code.with(ConstantInstruction.ofLoad(op, code.constantPool().intEntry(1 << 31))));
      case LDC2_W -> method(op.name(), LONG, code -> code.ldc(Long.MIN_VALUE));
      default -> {
        ConstantInstruction instruction = ConstantInstruction.ofIntrinsic(op);
        method(op.name(), instruction.typeKind(), code -> code.with(instruction));
      }
    }
  }

  /** Stores the second operand with the store that matches {@code op}, and loads it back. */
  private void local(Opcode op) {
    char last = op.name().charAt(op.name().length() - 1);
    int slot = op.isWide() ? 300 : Character.isDigit(last) ? last - '0' : 9;
    LoadInstruction load = LoadInstruction.of(op, slot);
    StoreInstruction store =
        StoreInstruction.of(Opcode.valueOf(op.name().replace("LOAD", "STORE")), slot);
    if (load.typeKind() == REFERENCE) {
      method(op.name(), INT, code -> unbox(box(code).with(store).with(load)), INT, INT);
    } else {
      TypeKind kind = load.typeKind();
      method(op.name(), kind, code -> code.with(store).with(load), kind, kind);
    }
  }

  private static CodeBuilder box(CodeBuilder code) {
    return code.invokestatic(CD_Integer, "valueOf", MethodTypeDesc.of(CD_Integer, CD_int));
  }

  private static void unbox(CodeBuilder code) {
    code.invokevirtual(CD_Integer, "intValue", MethodTypeDesc.of(CD_int));
  }

  private void branch(Opcode op) {
    String name = op.name();
    if (name.startsWith("GOTO")) {
      method(
          name,
          INT,
          code -> {
            Label back = code.newLabel();
            Label ahead = code.newLabel();
            code.branch(op, ahead).labelBinding(back).ineg().ireturn();
            code.labelBinding(ahead).iconst_3().iadd().dup();
            Label end = code.newLabel();
            code.ifge(end).branch(op, back).labelBinding(end);
          },
          INT);
    } else if (name.startsWith("IF_ICMP")) {
      method(name, INT, code -> taken(code, op), INT, INT);
    } else if (name.endsWith("NULL")) {
      method(name, INT, code -> taken(box(code), op), INT);
    } else if (!name.startsWith("IF_ACMP")) {
      method(name, INT, code -> taken(code, op), INT);
    }
  }

  private static void taken(CodeBuilder code, Opcode op) {
    Label taken = code.newLabel();
    code.branch(op, taken).bipush(7).ireturn().labelBinding(taken).bipush(9);
  }

  /** Shuffles ints, and longs where the instruction takes them, and hashes what is left. */
  private void stack(Opcode op) {
    StackInstruction shuffle = StackInstruction.of(op);
    String name = op.name();
    int words = name.startsWith("SWAP") ? 0 : name.matches("(DUP|POP)2.*") ? 2 : 1;
    int left = 4 + (name.startsWith("POP") ? -words : words);
    method(
        name,
        INT,
        code -> {
          code.sipush(1_009).with(shuffle);
          for (int k = 1; k < left; k++) {
            code.bipush(31).imul().iadd();
          }
        },
        INT,
        INT,
        INT);
    switch (op) {
      case POP2 -> method(name + "_LONG", LONG, CodeBuilder::pop2, LONG, LONG);
      case DUP2 -> method(name + "_LONG", LONG, code -> code.dup2().lmul().lsub(), LONG, LONG);
      case DUP2_X2 -> method(name + "_LONG", LONG, c -> c.dup2_x2().lsub().lmul(), LONG, LONG);
      case DUP2_X1 -> method(name + "_LONG", LONG, c -> c.dup2_x1().l2i().isub().lshl(), INT, LONG);
      case DUP_X2 -> method(name + "_LONG", INT, c -> c.dup_x2().lshl().l2i().isub(), LONG, INT);
      default -> {}
    }
  }

  /** Stores the first operand in a new array at one index, and loads from another. */
  private void array(Opcode op) {
    TypeKind element = ArrayLoadInstruction.of(op).typeKind();
    if (element != REFERENCE) {
      TypeKind kind = element.asLoadable();
      method(
          op.name(),
          kind,
          code -> {
            code.iconst_2().newarray(element).dup().dup().arraylength().iconst_1().isub();
            code.iload(code.parameterSlot(1)).iand().loadLocal(kind, 0).arrayStore(element);
            code.iload(code.parameterSlot(2)).iconst_1().iand().arrayLoad(element);
          },
          kind,
          INT,
          INT);
    }
  }
}

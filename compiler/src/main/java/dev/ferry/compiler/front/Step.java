package dev.ferry.compiler.front;

import dev.ferry.compiler.front.Callee.Dispatch;
import dev.ferry.compiler.front.Operand.Composite;
import dev.ferry.compiler.front.Operand.Fresh;
import dev.ferry.compiler.front.Operand.Null;
import dev.ferry.compiler.front.Operand.Primitive;
import dev.ferry.compiler.front.Operand.Probes;
import dev.ferry.compiler.front.Operand.Text;
import dev.ferry.compiler.ir.Builder;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Operator;
import dev.ferry.compiler.ir.Value;
import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.ConvertInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.IncrementInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.NewMultiArrayInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.classfile.instruction.NewPrimitiveArrayInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.lang.classfile.instruction.TypeCheckInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.DynamicConstantDesc;
import java.util.List;

/** What each instruction that goes on to the next one does to a frame. */
final class Step {
  private final Translation translation;
  private final Builder code;
  private final MethodCode method;
  private final Frame frame;
  private final Numbers numbers;
  private final LocalArrays arrays;
  private final References references;

  Step(Translation translation, MethodCode method, Frame frame) {
    this.translation = translation;
    this.method = method;
    this.frame = frame;
    code = translation.code();
    numbers = new Numbers(translation);
    arrays = new LocalArrays(translation);
    references = new References(translation);
  }

  /** Executes the instruction at {@code place} in the method. Its kind spares a type switch. */
  void execute(Instruction instruction, int place) {
    switch (instruction.opcode().kind()) {
      case NOP -> {}
      case LOAD -> frame.push(frame.local(((LoadInstruction) instruction).slot()));
      case STORE -> frame.setLocal(((StoreInstruction) instruction).slot(), keep(frame.pop()));
      case INCREMENT -> increment((IncrementInstruction) instruction);
      case CONSTANT -> frame.push(constant((ConstantInstruction) instruction));
      case STACK -> frame.rearrange(instruction.opcode());
      case OPERATOR -> operate(instruction.opcode());
      case CONVERT ->
          frame.push(numbers.cast(frame.popValue(), ((ConvertInstruction) instruction).toType()));
      case NEW_PRIMITIVE_ARRAY ->
          frame.push(
              arrays.make(((NewPrimitiveArrayInstruction) instruction).typeKind(), frame.pop(1)));
      case NEW_MULTI_ARRAY -> {
        NewMultiArrayInstruction made = (NewMultiArrayInstruction) instruction;
        ClassDesc element = made.arrayType().asSymbol();
        for (int i = 0; i < made.dimensions(); i++) {
          element = element.componentType();
        }
        frame.push(arrays.make(TypeKind.from(element), frame.pop(made.dimensions())));
      }
      case NEW_REF_ARRAY -> frame.push(arrays.make(TypeKind.REFERENCE, frame.pop(1)));
      case ARRAY_LOAD -> {
        Value index = frame.popValue();
        frame.push(arrays.load(frame.pop(), index));
      }
      case ARRAY_STORE -> {
        Operand value = frame.pop();
        Value index = frame.popValue();
        arrays.store(frame.pop(), index, value);
      }
      case NEW_OBJECT -> {
        Class<?> type = load(((NewObjectInstruction) instruction).className().asSymbol());
        references.checkCanMake(type);
        frame.push(new Fresh(type, place));
      }
      case TYPE_CHECK -> checkType((TypeCheckInstruction) instruction);
      case FIELD_ACCESS -> access((FieldInstruction) instruction);
      case INVOKE -> invoke((InvokeInstruction) instruction);
      case INVOKE_DYNAMIC -> {
        InvokeDynamicInstruction call = (InvokeDynamicInstruction) instruction;
        List<Operand> arguments = frame.pop(call.typeSymbol().parameterCount());
        frame.push(new Bootstraps(translation, method.owner()).call(call, arguments));
      }
      case THROW_EXCEPTION -> translation.faults().raise(frame.pop());
      case MONITOR -> throw translation.refuseLocking();
      default -> throw translation.refuse("use " + instruction.opcode(), "Use a newer compiler");
    }
  }

  /** Pops what a branch tests, and returns whether it jumps. */
  Value condition(BranchInstruction branch) {
    Opcode test = branch.opcode();
    if (MethodCode.isGoto(branch)) {
      return Constant.of(true);
    } else if (test == Opcode.IFNULL || test == Opcode.IFNONNULL) {
      Value isNull = references.test(frame.pop(), type -> type == null);
      return test == Opcode.IFNULL ? isNull : code.compute(Operator.NOT, isNull);
    } else if (test == Opcode.IF_ACMPEQ || test == Opcode.IF_ACMPNE) {
      throw translation.refuse(
          "compare objects with == or !=",
          "Compare numbers: unbox a box first, and capture an enum's ordinal() or a boolean");
    }
    Value right = Numbers.testsOneInt(test) ? Constant.of(0) : frame.popValue();
    return numbers.test(Opcode.LCMP, test, frame.popValue(), right);
  }

  private Class<?> load(ClassDesc name) {
    return translation.classes().load(name, method.owner());
  }

  /** Each {@code append} gives a new operand, so a builder is of use only in one chain of calls. */
  private Operand keep(Operand operand) {
    if (operand instanceof Text text && text.isBuilder()) {
      throw translation.refuseText();
    }
    return operand;
  }

  private void increment(IncrementInstruction increment) {
    Value old = ((Primitive) frame.local(increment.slot())).value();
    Value sum = code.compute(Operator.ADD, old, Constant.of(increment.constant()));
    frame.setLocal(increment.slot(), new Primitive(sum));
  }

  private Operand constant(ConstantInstruction instruction) {
    ConstantDesc value = instruction.constantValue();
    if (instruction.opcode() == Opcode.ACONST_NULL) {
      return new Null();
    } else if (value instanceof Number) {
      return new Primitive(Boxes.constant(value));
    } else if (value instanceof String text) {
      return Text.of(text);
    } else if (value instanceof DynamicConstantDesc<?> it
        && it.constantName().equals("$jacocoData")) {
      return new Probes();
    }
    throw translation.refuse("use a class as a value", "Work with numbers and records");
  }

  private void operate(Opcode opcode) {
    if (opcode == Opcode.ARRAYLENGTH) {
      frame.push(arrays.length(frame.pop()));
    } else if (opcode.name().endsWith("NEG")) {
      frame.push(code.compute(Operator.NEGATE, frame.popValue()));
    } else {
      Value right = frame.popValue();
      frame.push(numbers.operate(opcode, frame.popValue(), right));
    }
  }

  private void checkType(TypeCheckInstruction check) {
    Class<?> wanted = load(check.type().asSymbol());
    Operand operand = frame.pop();
    if (check.opcode() == Opcode.CHECKCAST) {
      frame.push(references.cast(operand, wanted));
    } else {
      Value is = references.test(operand, type -> type != null && wanted.isAssignableFrom(type));
      frame.push(code.compute(Operator.SELECT, is, Constant.of(1), Constant.of(0)));
    }
  }

  private void access(FieldInstruction field) {
    Class<?> owner = load(field.owner().asSymbol());
    String name = field.name().stringValue();
    Fields fields = new Fields(translation);
    if (field.opcode() == Opcode.GETSTATIC) {
      frame.push(fields.read(owner, name));
    } else if (field.opcode() == Opcode.GETFIELD) {
      frame.push(fields.read(frame.pop(), owner, name));
    } else if (field.opcode() == Opcode.PUTFIELD && method.isConstructor() && owner.isRecord()) {
      Operand value = frame.pop(2).getLast();
      frame.setLocal(0, Fields.with((Composite) frame.local(0), name, value));
    } else {
      throw translation.refuse(
          "write the field " + owner.getSimpleName() + "." + name,
          "Write to a DeviceArray, or return the value from reduce or sum");
    }
  }

  private void invoke(InvokeInstruction call) {
    Class<?> owner = load(call.owner().asSymbol());
    String name = call.name().stringValue();
    Dispatch dispatch =
        switch (call.opcode()) {
          case INVOKESTATIC -> Dispatch.STATIC;
          case INVOKESPECIAL -> Dispatch.SPECIAL;
          default -> Dispatch.VIRTUAL;
        };
    Callee callee = new Callee(dispatch, owner, name, call.typeSymbol());
    List<Operand> arguments = frame.pop(callee.argumentKinds().size());
    Calls calls = new Calls(translation);
    if (!name.equals(ConstantDescs.INIT_NAME)) {
      Operand result = calls.call(callee, arguments);
      if (callee.resultKind() != TypeKind.VOID) {
        frame.push(result);
      }
    } else if (owner != Record.class) {
      Callee constructor = new Callee(Dispatch.NEW, owner, name, call.typeSymbol());
      Operand made = calls.call(constructor, arguments.subList(1, arguments.size()));
      if (arguments.getFirst() instanceof Fresh fresh) {
        frame.replace(fresh, made);
      } else {
        frame.setLocal(0, made);
      }
    }
  }
}

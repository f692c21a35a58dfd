package dev.ferry.compiler.front;

import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandleInfo;
import java.util.ArrayList;
import java.util.List;

/** A method as a call names it, and how the call finds its code. */
record Callee(Dispatch dispatch, Class<?> owner, String name, MethodTypeDesc type) {
  /** How the code is found. */
  enum Dispatch {
    STATIC,
    /** By the receiver's class. */
    VIRTUAL,
    /** In the class that is named, for a receiver. */
    SPECIAL,
    /** A constructor, for an object that the call makes. */
    NEW
  }

  /** Returns the callee of a method handle of this kind. */
  static Callee ofHandle(int referenceKind, Class<?> owner, String name, MethodTypeDesc type) {
    Dispatch dispatch =
        switch (referenceKind) {
          case MethodHandleInfo.REF_invokeStatic -> Dispatch.STATIC;
          case MethodHandleInfo.REF_invokeSpecial -> Dispatch.SPECIAL;
          case MethodHandleInfo.REF_newInvokeSpecial -> Dispatch.NEW;
          default -> Dispatch.VIRTUAL;
        };
    return new Callee(dispatch, owner, name, type);
  }

  /** Returns the type of each argument, with the receiver's first. */
  List<TypeKind> argumentKinds() {
    List<TypeKind> kinds = new ArrayList<>();
    if (dispatch == Dispatch.VIRTUAL || dispatch == Dispatch.SPECIAL) {
      kinds.add(TypeKind.REFERENCE);
    }
    for (ClassDesc parameter : type.parameterList()) {
      kinds.add(TypeKind.from(parameter));
    }
    return kinds;
  }

  TypeKind resultKind() {
    return dispatch == Dispatch.NEW ? TypeKind.REFERENCE : TypeKind.from(type.returnType());
  }

  @Override
  public String toString() {
    return owner.getSimpleName() + "." + name;
  }
}

package dev.ferry.tck.rules;

import dev.ferry.Capability;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Marks a test, and names the rule of the specification that it checks. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@interface Rule {
  /** Returns the rule's id. */
  String value();

  /** Returns the capabilities without which the test is not applicable. */
  Capability[] needs() default {};

  /** Returns whether the test needs gigabytes or runs long. */
  boolean thorough() default false;
}

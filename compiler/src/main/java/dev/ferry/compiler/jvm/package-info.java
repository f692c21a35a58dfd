/**
 * Prints a program as JVM bytecode, and runs it on native memory. {@link HostProgram} is the way
 * in. It starts no threads: its caller shares out the tiles of a {@link Sweep}.
 */
@NullMarked
package dev.ferry.compiler.jvm;

import org.jspecify.annotations.NullMarked;

package dev.ferry.compiler.fold;

import dev.ferry.compiler.ir.Program;

/**
 * One launch of a program.
 *
 * @param words its inputs
 * @param weight how many of the user's items each of its items does the work of
 */
@SuppressWarnings("ArrayRecordComponent")
public record Launch(Program program, long[] words, long weight) {}

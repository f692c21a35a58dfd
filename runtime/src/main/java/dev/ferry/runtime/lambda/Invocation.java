package dev.ferry.runtime.lambda;

import dev.ferry.DeviceException;
import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.Fault;
import dev.ferry.runtime.memory.Block;

/** What one launch of a program works on. Nothing in it changes once it is issued. */
interface Invocation {
  /** Returns the program's inputs by index, of which the first are the launch's extents. */
  long[] words();

  /** Returns the block that holds an array. An empty array has a block too. */
  Block block(ArraySlot array);

  /** Returns where in its block the array's first element starts. */
  long byteOffset(ArraySlot array);

  /** Returns the label of an array. */
  String name(ArraySlot array);

  /** Returns how many of the user's items one item of the launch does the work of. */
  long weight();

  /** Returns the coordinates of one of the user's items, for a message. */
  String describe(long item);

  /** Returns the device's failure for the lowest of the user's items that failed (LAMBDA-4). */
  DeviceException failure(Fault fault, long item, long[] values);
}

package dev.ferry.runtime.transfer;

import dev.ferry.runtime.memory.Block;
import org.jspecify.annotations.Nullable;

/**
 * The memory through which held copies are gathered. The slots are given back before those are
 * sent, but count as busy until one of them has finished, and no fence comes between them.
 *
 * @param staging pinned memory, of which the host may write {@code byteSize} bytes at {@code
 *     offset}
 * @param scratch at least as much device memory, if there is a kernel to use it
 */
record Room(Block staging, long offset, long byteSize, @Nullable Block scratch) {}

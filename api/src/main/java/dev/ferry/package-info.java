/**
 * Typed arrays that move between the JVM and accelerators. Start at {@link dev.ferry.Ferry#open()}.
 *
 * <p>A program has one result: operations take effect as if run one at a time, in the order they
 * were called, on whatever streams and backend. Names such as {@link dev.ferry.spec.Rules#COPY_3
 * COPY-3} are links to the {@linkplain dev.ferry.spec.Rules rules of the specification}.
 *
 * <p>Each method says whether it <i>waits</i>, which means that it holds up the caller until work
 * on a device has finished. A call that does not wait can still take time, for these reasons:
 *
 * <ul>
 *   <li>It compiles a kernel at its first use, or does a copy on the caller's thread.
 *   <li>Its stream already holds about 16,000 unfinished commands, and has to catch up first.
 *   <li>Memory is short, so Ferry waits until it can reuse that of closed arrays ({@link
 *       dev.ferry.spec.Rules#MEM_2 MEM-2}).
 *   <li>It has to follow a call that another thread is still making, on the same stream or bytes.
 *   <li>The driver takes its time, as some do when they allocate, free or pin memory.
 * </ul>
 *
 * <p>Every object may be used from any thread. A null argument throws {@link NullPointerException}.
 * An operation on something closed throws {@link IllegalStateException}, and one on a failed device
 * {@link dev.ferry.DeviceException}; methods that only describe an object keep working.
 *
 * <p>Only Ferry implements the interfaces here, apart from the functional ones. They may gain
 * methods, and the enums may gain constants.
 */
@NullMarked
package dev.ferry;

import org.jspecify.annotations.NullMarked;

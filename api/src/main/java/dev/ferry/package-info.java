/**
 * Typed arrays that move between the JVM and accelerators. Start at {@link dev.ferry.Ferry#open()}.
 *
 * <p>A program has one result: operations take effect as if run one at a time, in the order they
 * were called, on whatever streams and backend. Names such as COPY-3 are rules of the
 * specification.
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

/**
 * What a backend implements: a {@link dev.ferry.spi.Backend} opens a {@link dev.ferry.spi.Driver},
 * which makes {@link dev.ferry.spi.Memory} and {@link dev.ferry.spi.CommandQueue}s, which make
 * {@link dev.ferry.spi.Marker}s. Default methods are optional.
 *
 * <p>Ferry checks, orders, pools and stages. A driver sees only legal, non-empty, non-overlapping
 * requests, in bytes, and each of its objects is closed once. Calls come from any thread, virtual
 * ones too.
 *
 * <p>Only {@link dev.ferry.spi.Marker#await} has to wait for the device, and so does {@link
 * dev.ferry.spi.CommandQueue#close} after a failure. A method that queues a command should return
 * without waiting for it, or Ferry's callers will wait where the API says that they do not.
 *
 * <p>Any exception from a driver fails the device ({@link dev.ferry.spec.Rules#ERROR_2 ERROR-2}),
 * apart from those that a method here names. Throw {@link dev.ferry.DeviceException} with the
 * native call and its status.
 *
 * <p>This package grows only by default methods and the types that they use. A new kind of kernel
 * argument, graph node, parameter role or element type reaches only a driver that declares a new
 * {@link dev.ferry.Capability} for it, so a switch over today's is complete.
 */
@NullMarked
package dev.ferry.spi;

import org.jspecify.annotations.NullMarked;

/**
 * Arrays to and from files and other libraries.
 *
 * <p>{@link dev.ferry.interchange.Npy}, {@link dev.ferry.interchange.Npz} and {@link
 * dev.ferry.interchange.Safetensors} share these rules:
 *
 * <ul>
 *   <li>A read or a write is ordered like a series of copies on its stream, and is finished with
 *       the file when it returns. It moves the elements in pieces, so its host memory is bounded at
 *       any size. No other thread may write the arrays during the call.
 *   <li>An interrupt may end a read or a write with an {@link java.io.IOException}.
 *   <li>A file that is damaged, or holds what Ferry has no type for, gives an {@link
 *       java.io.IOException} that names the file and the cause. A read that fails leaves no new
 *       array open, but may have written to the arrays that it was given.
 *   <li>A write replaces the file whole or not at all, so a reader gets the old file or the new
 *       one.
 * </ul>
 */
@NullMarked
package dev.ferry.interchange;

import org.jspecify.annotations.NullMarked;

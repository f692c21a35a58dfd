/**
 * Arrays between the processes, or ranks, of an MPI job. {@link dev.ferry.mpi.Mpi#run} is the way
 * in.
 *
 * <ul>
 *   <li>Any device, pinned or plain view can be sent or received. It is read or written as an
 *       ordinary copy on the given stream, so no stream ever waits for the network.
 *   <li>A <em>collective</em> is a call that every rank makes, in the same order and with matching
 *       arguments. If they differ, every rank throws {@link dev.ferry.mpi.MpiException} and no view
 *       is written.
 *   <li>A bad argument throws at once, as elsewhere in Ferry, and nothing is sent. The stream of a
 *       recording is one, since a replay cannot send.
 *   <li>Any thread may make any call. An interrupt ends no wait. A long wait is logged with its
 *       peer and view, and {@code -Dferry.mpi.timeout} makes it abort the job.
 * </ul>
 */
@NullMarked
package dev.ferry.mpi;

import org.jspecify.annotations.NullMarked;

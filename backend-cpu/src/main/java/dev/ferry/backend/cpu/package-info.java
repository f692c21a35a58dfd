/** The host's processor as a device, with memory of its own and queues that run beside callers. */
@NullMarked
package dev.ferry.backend.cpu;

import org.jspecify.annotations.NullMarked;

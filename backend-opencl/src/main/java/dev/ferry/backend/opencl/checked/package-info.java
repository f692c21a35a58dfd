/** OpenCL calls that throw. No status code leaves this package. */
@NullMarked
package dev.ferry.backend.opencl.checked;

import org.jspecify.annotations.NullMarked;

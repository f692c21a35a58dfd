/** View arithmetic, and the link to the runtime. It is not API, and may change in any release. */
@NullMarked
package dev.ferry.internal;

import org.jspecify.annotations.NullMarked;

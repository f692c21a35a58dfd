/** The five types that every backend has, with none of their optional methods. */
@NullMarked
package org.example.toy;

import org.jspecify.annotations.NullMarked;

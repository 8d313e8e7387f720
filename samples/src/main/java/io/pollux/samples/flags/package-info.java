/** The flags that several samples share. */
@NullMarked
package io.pollux.samples.flags;

import org.jspecify.annotations.NullMarked;

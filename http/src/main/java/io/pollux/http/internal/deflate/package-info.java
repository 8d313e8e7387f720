/** The JDK's zlib, with its native memory counted and freed. */
@NullMarked
package io.pollux.http.internal.deflate;

import org.jspecify.annotations.NullMarked;

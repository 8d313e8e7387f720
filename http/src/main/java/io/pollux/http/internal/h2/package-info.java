/** HTTP/2 (RFC 9113): its connections at either end, and a frame decoder that does no I/O. */
@NullMarked
package io.pollux.http.internal.h2;

import org.jspecify.annotations.NullMarked;

/** HTTP/1.1: its connections at either end, and parsers that do no I/O. */
@NullMarked
package io.pollux.http.internal.h1;

import org.jspecify.annotations.NullMarked;

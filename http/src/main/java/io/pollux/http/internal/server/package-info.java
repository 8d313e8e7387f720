/** The server's side of each request: its exchange, the call of its handler, and its response. */
@NullMarked
package io.pollux.http.internal.server;

import org.jspecify.annotations.NullMarked;

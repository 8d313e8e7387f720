/** The client's side of each request: its call, its exchanges, and the pools that they use. */
@NullMarked
package io.pollux.http.internal.client;

import org.jspecify.annotations.NullMarked;

/** The implementations of requests and responses, which servers and clients share. */
@NullMarked
package io.pollux.http.internal.message;

import org.jspecify.annotations.NullMarked;

/**
 * A server and a client of HTTP/1.1 and HTTP/2, with the same {@link io.pollux.http.Request},
 * {@link io.pollux.http.Response} and {@link io.pollux.http.Body} on both sides. Unless its
 * documentation says otherwise, every method is for any thread.
 */
@NullMarked
package io.pollux.http;

import org.jspecify.annotations.NullMarked;

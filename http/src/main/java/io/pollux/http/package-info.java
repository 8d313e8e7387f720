/**
 * An HTTP/1.1 server and client, with the same {@link io.pollux.http.Request}, {@link
 * io.pollux.http.Response} and {@link io.pollux.http.Body} on both sides. Unless its documentation
 * says otherwise, every method is for any thread.
 */
@NullMarked
package io.pollux.http;

import org.jspecify.annotations.NullMarked;

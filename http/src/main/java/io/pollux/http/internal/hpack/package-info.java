/** The field blocks of HTTP/2: HPACK (RFC 7541), and the heads that they carry. It does no I/O. */
@NullMarked
package io.pollux.http.internal.hpack;

import org.jspecify.annotations.NullMarked;

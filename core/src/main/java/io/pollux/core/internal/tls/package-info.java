/**
 * TLS as a layer of a socket, and its two engines: the JDK's and OpenSSL's. The engines do no I/O.
 */
package io.pollux.core.internal.tls;

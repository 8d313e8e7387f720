/**
 * The TLS engines, the JDK's and OpenSSL's, and the keys and certificates that they use. It does no
 * network I/O.
 */
package io.pollux.core.internal.tls;

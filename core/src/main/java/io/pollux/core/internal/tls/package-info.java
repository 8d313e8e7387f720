/** Reads keys and certificates, and chooses among them. It does no network I/O. */
package io.pollux.core.internal.tls;

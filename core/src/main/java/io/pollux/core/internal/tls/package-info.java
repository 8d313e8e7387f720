/**
 * Reads keys and certificates, chooses among them, and checks their names. It does no network I/O.
 */
package io.pollux.core.internal.tls;

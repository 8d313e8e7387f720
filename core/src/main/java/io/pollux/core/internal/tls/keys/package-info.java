/**
 * Keys, certificates, trust and host names, and their PEM and DER forms. It does no network I/O.
 */
package io.pollux.core.internal.tls.keys;

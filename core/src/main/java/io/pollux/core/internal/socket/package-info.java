/**
 * Stream sockets. Bytes come in by {@code Receiver} to a socket's {@code Inbound}, and go out from
 * its {@code Outbound} by {@code Sender}. Confined to one loop unless it says "Any thread".
 */
package io.pollux.core.internal.socket;

/** UDP sockets, which receive and send many datagrams per system call. */
package io.pollux.core.internal.datagram;

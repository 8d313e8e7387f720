/**
 * The two ways to make a turn's socket calls, behind {@link io.pollux.core.internal.io.SocketIo},
 * and what stream and datagram sockets share.
 */
package io.pollux.core.internal.io;

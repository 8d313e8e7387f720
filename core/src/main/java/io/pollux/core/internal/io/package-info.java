/**
 * The two ways to make a turn's socket calls, behind {@link io.pollux.core.internal.io.SocketIo}.
 */
package io.pollux.core.internal.io;

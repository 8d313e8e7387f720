/** The frames of WebSocket, its compression and the life of one connection: RFC 6455 and 7692. */
@NullMarked
package io.pollux.http.internal.websocket;

import org.jspecify.annotations.NullMarked;

/**
 * WebSocket servers and clients. Start at {@link io.pollux.http.websocket.WebSockets}. Every method
 * is for any thread.
 */
@NullMarked
package io.pollux.http.websocket;

import org.jspecify.annotations.NullMarked;

/**
 * The loop itself: its turn, epoll dispatch, timers and task queue. It knows nothing of sockets.
 * Everything is confined to the loop's owner unless it says "Any thread".
 */
package io.pollux.core.internal.poller;

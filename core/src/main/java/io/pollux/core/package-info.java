/**
 * The event loop and what runs on it.
 *
 * <p>Every {@link io.pollux.core.Handle} belongs to one {@link io.pollux.core.EventLoop}, and its
 * callbacks run on that loop's thread, one at a time. A method marked "Any thread" can be called
 * from anywhere. The others throw {@link IllegalStateException} on any thread but the loop's.
 */
package io.pollux.core;

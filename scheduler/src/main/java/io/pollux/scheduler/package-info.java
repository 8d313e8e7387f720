/**
 * Servers and clients for any protocol of requests and replies, from one {@link
 * io.pollux.scheduler.Codec}. Unless its documentation says otherwise, every method here is for any
 * thread, and a builder is for one thread at a time.
 */
package io.pollux.scheduler;

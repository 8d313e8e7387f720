package io.pollux.scheduler;

/** How far a request had come. */
public enum Phase {
  /** It was waiting for a free connection. */
  QUEUE,
  /** The target's name was being looked up. */
  NAME,
  /** A connection was being made. */
  CONNECT,
  /** A new connection was in its TLS handshake or its login. */
  HANDSHAKE,
  /** It was being written. */
  SEND,
  /** It had been written, and its reply had not all come. */
  REPLY
}

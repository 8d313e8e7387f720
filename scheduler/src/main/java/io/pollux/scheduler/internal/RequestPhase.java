package io.pollux.scheduler.internal;

/** How far a client's request has come. The public {@code Phase} has the same constants. */
public enum RequestPhase {
  QUEUE,
  NAME,
  CONNECT,
  HANDSHAKE,
  SEND,
  REPLY
}

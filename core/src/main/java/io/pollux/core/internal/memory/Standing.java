package io.pollux.core.internal.memory;

/** What is known of a holder's peer. The first kind is ended first. */
enum Standing {
  /** It has moved nothing for long. */
  STALLED,

  /** It began to hold when memory was short, and has not had time to show that it moves. */
  UNKNOWN,

  /** It has kept moving, or began while there was room. */
  TRUSTED
}

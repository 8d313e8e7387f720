package io.pollux.core.internal.socket;

/** The ways in which a stream socket can end. */
public enum CloseKind {
  FINISHED(false),
  ABORTED(true),
  IO_FAILED(true),
  HANDLER_FAILED(true),
  TLS_FAILED(false),
  TLS_TRUNCATED(false),
  HANDSHAKE_TIMEOUT(false),
  IDLE_TIMEOUT(false),
  STALL_TIMEOUT(true),
  CLOSE_TIMEOUT(false),
  INPUT_LIMIT(true),
  OUTPUT_LIMIT(true),
  MEMORY_BUDGET(true),
  LOOP_STOPPED(false);

  /** Whether the peer sees a reset even when no output is lost. */
  final boolean resets;

  CloseKind(boolean resets) {
    this.resets = resets;
  }
}

package io.pollux.http.internal.h2;

import io.pollux.core.internal.control.MemoryAccount;
import io.pollux.http.internal.stream.BodyBuffer;

/**
 * How much the peer may send on one stream. Credit returns as the reader takes bytes, and the
 * window doubles while it is what holds a fast reader back.
 */
final class ReceiveWindow {
  static final int INITIAL_BYTES = BodyBuffer.WINDOW_BYTES;

  /** What all the windows of a connection may grow by, between them. */
  static final int GROWTH_BYTES_MAX = 16 * 1024 * 1024;

  private final Http2Session session;
  private int size = INITIAL_BYTES;
  private int credit = INITIAL_BYTES;
  private int unconsumedBytes;
  private long grantedNanos = System.nanoTime();

  ReceiveWindow(Http2Session session) {
    this.session = session;
  }

  /** Returns false if the peer had no credit for the frame. */
  boolean onFrame(int frameBytes, int dataBytes) {
    credit -= frameBytes;
    unconsumedBytes += dataBytes;
    return credit >= 0;
  }

  void onConsumed(int bytes) {
    unconsumedBytes -= bytes;
  }

  /** Returns whether the peer is short of credit because the reader is behind. */
  boolean isFull() {
    return unconsumedBytes > 0 && credit < Frames.PAYLOAD_BYTES_MAX;
  }

  /** Returns the credit to give now, if that is worth a frame, and counts it as given. */
  int grant(MemoryAccount account) {
    int allowed = account.window(size);
    if (allowed - credit - unconsumedBytes < allowed / 2) {
      return 0;
    }
    long now = System.nanoTime();
    // Half of it has gone in under two round trips, so the link could carry more.
    if (allowed == size && now - grantedNanos < 2 * session.roundTripNanos) {
      // Credit cannot be taken back, so the budget must have room for all that it may bring.
      int mostBytes = (int) Math.min(GROWTH_BYTES_MAX, account.budgetBytes() / 8);
      int growth = Math.min(size, mostBytes - session.grownBytes);
      session.grownBytes += growth;
      size += growth;
      allowed = size;
    }
    grantedNanos = now;
    int granted = allowed - credit - unconsumedBytes;
    credit += granted;
    return granted;
  }

  void close() {
    session.grownBytes -= size - INITIAL_BYTES;
  }
}

package io.pollux.http;

import io.pollux.core.EventLoop;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A body in memory. */
final class WholeBody extends Body {
  static final WholeBody EMPTY = new WholeBody(new byte[0], Headers.NONE);

  /** A longer body goes in pieces, so that a slow reader is not kept a copy of all of it. */
  private static final int PIECE_BYTES = 64 * 1024;

  /** One body that is larger than a loop's whole budget must still get through. */
  private static final int CLAIM_BYTES_MAX = 4 * 1024 * 1024;

  private final byte[] bytes;
  private final Headers trailers;
  private boolean claimed;
  private boolean standsForStream;

  /** Takes {@code bytes}. */
  WholeBody(byte[] bytes, Headers trailers) {
    this.bytes = bytes;
    this.trailers = trailers;
  }

  /** Trailers can follow only chunks, so with them the length is not declared. */
  @Override
  long declaredLength() {
    return trailers.isEmpty() ? bytes.length : UNKNOWN_LENGTH;
  }

  @Override
  public long length() {
    return bytes.length;
  }

  @Override
  public byte[] bytes() {
    requireMayRead();
    return bytes.clone();
  }

  @Override
  public InputStream stream() {
    requireMayRead();
    return new ByteArrayInputStream(bytes);
  }

  @Override
  public Headers trailers() {
    return trailers;
  }

  @Override
  byte @Nullable [] inline() {
    return bytes.length <= PIECE_BYTES && trailers.isEmpty() ? bytes : null;
  }

  @Override
  Conduit open() {
    Conduit conduit = new Conduit(bytes.length);
    feed(conduit, 0);
    return conduit;
  }

  /** One that is sent again is being kept by somebody anyway. */
  @Override
  synchronized int claimHeldBytes() {
    int held = claimed ? 0 : Math.min(bytes.length, CLAIM_BYTES_MAX);
    claimed = true;
    return held;
  }

  private void feed(Conduit conduit, int from) {
    int to = from + Math.min(PIECE_BYTES, bytes.length - from);
    if (!conduit.add(Arrays.copyOfRange(bytes, from, to))) {
      return;
    }
    if (to == bytes.length) {
      conduit.end(trailers);
    } else {
      conduit.whenRoom(() -> feed(conduit, to));
    }
  }

  /** It has not left the loop yet. */
  @Override
  Body asArrivedEarly() {
    standsForStream = true;
    return this;
  }

  private void requireMayRead() {
    if (standsForStream && EventLoop.inCallback()) {
      throw Conduit.wouldHang();
    }
  }
}

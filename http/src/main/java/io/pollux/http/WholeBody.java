package io.pollux.http;

import io.pollux.core.EventLoop;
import io.pollux.http.internal.stream.BlockedThread;
import io.pollux.http.internal.stream.BodyArray;
import io.pollux.http.internal.stream.BodyBuffer;
import io.pollux.http.internal.stream.BodySource;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A body in memory. */
final class WholeBody extends Body {
  static final WholeBody EMPTY = new WholeBody(new byte[0]);

  /** A longer body goes in pieces, so that a slow reader is not kept a copy of all of it. */
  private static final int PIECE_BYTES = BodyBuffer.PIECE_BYTES_MAX;

  private final byte[] bytes;
  private final Headers trailers;
  private final boolean standsForStream;
  private @Nullable BodyArray source;
  private boolean wasReply;

  /** Takes {@code bytes}. */
  WholeBody(byte[] bytes) {
    this(bytes, Headers.NONE, false);
  }

  /** One that {@code standsForStream} refuses to be read on a loop, as that would. */
  WholeBody(byte[] bytes, Headers trailers, boolean standsForStream) {
    this.bytes = bytes;
    this.trailers = trailers;
    this.standsForStream = standsForStream;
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
  BodyBuffer open() {
    BodyBuffer buffer = new BodyBuffer(bytes.length, null);
    feed(buffer, 0);
    return buffer;
  }

  @Override
  synchronized BodySource source() {
    if (source == null) {
      source = new BodyArray(bytes, trailers.fields);
    }
    return source;
  }

  /** Returns true the first time. A body that is sent again takes no more memory. */
  synchronized boolean markAsReply() {
    boolean first = !wasReply;
    wasReply = true;
    return first;
  }

  private void feed(BodyBuffer buffer, int from) {
    int to = from + Math.min(PIECE_BYTES, bytes.length - from);
    if (!buffer.add(Arrays.copyOfRange(bytes, from, to))) {
      return;
    }
    if (to == bytes.length) {
      buffer.end(trailers.fields);
    } else {
      buffer.whenRoom(() -> feed(buffer, to));
    }
  }

  private void requireMayRead() {
    if (standsForStream && EventLoop.inCallback()) {
      throw BlockedThread.wouldHang();
    }
  }
}

package io.pollux.http.internal.h2;

import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Threshold;
import org.jspecify.annotations.Nullable;

/** The life of one stream, at either end. */
@Name("io.pollux.Http2Stream")
@Label("HTTP/2 Stream")
@Category("Pollux")
@Threshold("20 ms")
@StackTrace(false)
final class StreamEvent extends Event {
  @Label("Connection")
  @Nullable String connection;

  @Label("Stream")
  int id;

  @Label("Bytes Received")
  @DataAmount
  long receivedBytes;

  @Label("Bytes Sent")
  @DataAmount
  long sentBytes;

  @Label("Cause")
  @Nullable String cause;

  /** Returns null unless a recording wants it. */
  static @Nullable StreamEvent start() {
    StreamEvent event = new StreamEvent();
    event.begin();
    return event.isEnabled() ? event : null;
  }

  void finish(Http2Stream<?> stream, @Nullable Throwable why) {
    end();
    if (shouldCommit()) {
      connection = stream.session.connection.toString();
      id = stream.id;
      receivedBytes = stream.receivedBytes;
      sentBytes = stream.sentBytes();
      cause = why == null ? null : why.getMessage();
      commit();
    }
  }
}

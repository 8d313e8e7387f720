package io.pollux.http.internal.h2;

import io.pollux.core.Connection;
import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import org.jspecify.annotations.Nullable;

/** An RST_STREAM, sent or received. */
@Name("io.pollux.Http2Reset")
@Label("HTTP/2 Stream Reset")
@Category("Pollux")
@StackTrace(false)
final class ResetEvent extends Event {
  @Label("Connection")
  @Nullable String connection;

  @Label("Stream")
  int id;

  @Label("Code")
  @Nullable String code;

  @Label("By Peer")
  boolean byPeer;

  static void record(Connection on, int id, int code, boolean byPeer) {
    ResetEvent event = new ResetEvent();
    if (event.isEnabled()) {
      event.connection = on.toString();
      event.id = id;
      event.code = ErrorCode.name(code);
      event.byPeer = byPeer;
      event.commit();
    }
  }
}

package io.pollux.core.internal.jfr;

import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import org.jspecify.annotations.Nullable;

/** The end of a stream socket. */
@Name("io.pollux.Close")
@Label("Connection Close")
@Category("Pollux")
@StackTrace(false)
public final class CloseEvent extends Event {
  @Label("Connection")
  @Nullable String connection;

  @Label("Reason")
  @Nullable String reason;

  @Label("Cause")
  @Nullable String cause;

  public static void record(Object socket, Enum<?> kind, @Nullable Throwable cause) {
    CloseEvent event = new CloseEvent();
    if (event.isEnabled()) {
      event.connection = socket.toString();
      event.reason = kind.name();
      event.cause = cause == null ? null : cause.toString();
      event.commit();
    }
  }
}

package io.pollux.core.internal.stream;

import jdk.jfr.FlightRecorder;
import org.jspecify.annotations.Nullable;

/**
 * Counts a loop's stream sockets, and how they have ended. Other threads may see the counts late.
 */
public final class Census {
  private final long[] endings = new long[Ending.values().length];
  private int open;

  void onOpened() {
    open++;
  }

  @SuppressWarnings("EnumOrdinal") // the index never leaves this class
  void onEnded(StreamSocket socket, Ending ending, @Nullable Throwable cause) {
    open--;
    endings[ending.ordinal()]++;
    if (FlightRecorder.isInitialized()) {
      CloseEvent.record(socket, ending, cause);
    }
  }

  public int open() {
    return open;
  }

  @SuppressWarnings("EnumOrdinal")
  public long ended(Ending ending) {
    return endings[ending.ordinal()];
  }
}

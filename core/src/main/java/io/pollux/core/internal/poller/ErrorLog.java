package io.pollux.core.internal.poller;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Logs each different error once in a period of ten seconds, and at its end how many repeats were
 * left out. For any thread.
 */
public final class ErrorLog implements BiConsumer<String, Throwable> {
  private static final int PLACES_MAX = 256;

  /** A peer can choose what a message says, and must not be able to flood the log that way. */
  private static final int MESSAGES_PER_PLACE_MAX = 5;

  private static final int CAUSES_MAX = 8;

  /** Repeats differ by their addresses, ids and times. */
  private static final Pattern NUMBERS = Pattern.compile("[0-9]+");

  private final Sink sink;

  /** The places of this period, by their hashes; key 0 stands for all that found no room. */
  private final Map<Integer, Place> places = new LinkedHashMap<>();

  private boolean inPeriod;

  /** Where entries go, and when a period ends. */
  interface Sink {
    void write(String text, @Nullable Throwable cause);

    /** Runs {@code end} on another thread in ten seconds, or sooner if the JVM exits. */
    void beginPeriod(Runnable end);

    /** Returns whether the process may be gone before a period could end. */
    boolean isExiting();
  }

  private static final class Place {
    final Set<Integer> messages = new HashSet<>();
    long leftOut;
    String lastLeftOut = "";
  }

  /** Logs warnings to the logger {@code io.pollux}, which is looked up only then. */
  public ErrorLog() {
    this(new SystemLog());
  }

  ErrorLog(Sink sink) {
    this.sink = sink;
  }

  @Override
  public void accept(String what, Throwable cause) {
    int place = 1;
    int message = withoutNumbers(what);
    Throwable link = cause;
    for (int i = 0; link != null && i < CAUSES_MAX; i++, link = link.getCause()) {
      // The whole stack, since a driver's or a library's own frames are alike for all its callers.
      place = 31 * place + link.getClass().hashCode() + Arrays.hashCode(link.getStackTrace());
      message = 31 * message + withoutNumbers(String.valueOf(link.getMessage()));
    }
    if (admit(place, message)) {
      sink.write(what, cause);
      beginPeriodIfNone(); // last, since it takes a thread, and the error may be that there is none
    } else {
      leaveOut(place, what + ": " + cause);
    }
  }

  /** Counts an error that its source has held back. */
  void leaveOut(String what) {
    leaveOut(withoutNumbers(what), what);
  }

  private void leaveOut(int key, String text) {
    synchronized (this) {
      Place place = place(key);
      place.leftOut++;
      place.lastLeftOut = text;
    }
    beginPeriodIfNone();
    if (sink.isExiting()) {
      logCounts();
    }
  }

  private synchronized boolean admit(int key, int message) {
    Set<Integer> messages = place(key).messages;
    return messages.size() < MESSAGES_PER_PLACE_MAX && messages.add(message);
  }

  private synchronized void beginPeriodIfNone() {
    if (!inPeriod) {
      sink.beginPeriod(() -> takeCounts(true).forEach(text -> sink.write(text, null)));
      inPeriod = true;
    }
  }

  private Place place(int key) {
    return places.computeIfAbsent(
        places.size() < PLACES_MAX || places.containsKey(key) ? key : 0, _ -> new Place());
  }

  /** Logs now how many errors have been left out so far. */
  public void logCounts() {
    takeCounts(false).forEach(text -> sink.write(text, null));
  }

  private synchronized List<String> takeCounts(boolean endsPeriod) {
    List<String> counts = new ArrayList<>();
    for (Place place : places.values()) {
      if (place.leftOut > 0) {
        counts.add(
            place.leftOut + " more left out of the log, the last being: " + place.lastLeftOut);
        place.leftOut = 0;
      }
    }
    if (endsPeriod) {
      places.clear();
      inPeriod = false;
    }
    return counts;
  }

  private static int withoutNumbers(String text) {
    return NUMBERS.matcher(text).replaceAll("").hashCode();
  }
}

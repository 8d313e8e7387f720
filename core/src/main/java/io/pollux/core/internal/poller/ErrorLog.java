package io.pollux.core.internal.poller;

import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** Logs errors, and of those thrown from one place only one in ten seconds. For any thread. */
public final class ErrorLog implements BiConsumer<String, Throwable> {
  /** Further places share one entry. */
  private static final int PLACES_MAX = 256;

  private final BiConsumer<String, Throwable> log;
  private final LongSupplier clock;
  private final Map<String, Place> places = new HashMap<>();

  private static final class Place {
    final Throttle throttle = new Throttle();
    long omitted;
  }

  /** Logs warnings to the logger {@code io.pollux}, which is looked up only then. */
  public ErrorLog() {
    this(
        (what, cause) ->
            System.getLogger("io.pollux").log(System.Logger.Level.WARNING, what, cause),
        Clock::now);
  }

  ErrorLog(BiConsumer<String, Throwable> log, LongSupplier clock) {
    this.log = log;
    this.clock = clock;
  }

  @Override
  public void accept(String what, Throwable cause) {
    long omitted = admit(placeOf(cause));
    if (omitted >= 0) {
      log.accept(
          omitted == 0 ? what : what + " (after " + omitted + " like it that were not logged)",
          cause);
    }
  }

  /** Returns how many were left out before this one, or -1 if it is left out too. */
  private synchronized long admit(String key) {
    Place place =
        places.computeIfAbsent(
            places.size() < PLACES_MAX || places.containsKey(key) ? key : "", _ -> new Place());
    long omitted = place.omitted;
    boolean allowed = place.throttle.allows(clock.getAsLong());
    place.omitted = allowed ? 0 : omitted + 1;
    return allowed ? omitted : -1;
  }

  /**
   * Messages differ by their addresses, and the JDK's own frames are alike for different faults.
   */
  private static String placeOf(Throwable cause) {
    return cause.getClass().getName()
        + Stream.of(cause.getStackTrace())
            .filter(
                frame ->
                    !frame.getClassName().startsWith("java.")
                        && !frame.getClassName().startsWith("jdk."))
            .limit(2)
            .toList();
  }
}

package io.pollux.core.internal.tls.keys;

import java.util.function.Function;
import java.util.function.LongSupplier;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/**
 * The sessions of one side, which are replaced whenever a {@link Period} is over. Resuming checks
 * no certificate, and neither engine lets one session be withdrawn, so all of them end together and
 * each peer makes one full handshake. Safe for any thread.
 *
 * @param <T> what holds the sessions of one period, and the keys of their tickets
 */
public final class Periods<T> {
  private final @Nullable X509ExtendedTrustManager trust;
  private final Function<Period, T> begin;
  private final LongSupplier clockMillis;
  private Period period;
  private T sessions;

  /** The trust is null for a server that checks no client. */
  public Periods(
      @Nullable X509ExtendedTrustManager trust,
      Function<Period, T> begin,
      LongSupplier clockMillis) {
    this.trust = trust;
    this.begin = begin;
    this.clockMillis = clockMillis;
    period = new Period(trust, clockMillis.getAsLong());
    sessions = begin.apply(period);
  }

  /** Returns what a handshake that begins now must use. */
  public synchronized T current() {
    long nowMillis = clockMillis.getAsLong();
    if (!period.includes(nowMillis)) {
      Period next = new Period(trust, nowMillis);
      sessions = begin.apply(next);
      period = next;
    }
    return sessions;
  }
}

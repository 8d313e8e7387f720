package io.pollux.core.internal.tls.keys;

import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/**
 * A time in which every peer that was accepted would be accepted again, so that its session may be
 * resumed. It lasts a day, or until an accepted certificate expires, or a trusted one begins or
 * ends. Safe for any thread.
 */
public final class Period {
  private static final long LENGTH_MAX_MILLIS = Duration.ofDays(1).toMillis();

  /** Judges the peers of this period. */
  public final @Nullable X509ExtendedTrustManager trust;

  private final long firstMillis;
  private final AtomicLong lastMillis;

  Period(@Nullable X509ExtendedTrustManager all, long nowMillis) {
    firstMillis = nowMillis;
    lastMillis = new AtomicLong(nowMillis + LENGTH_MAX_MILLIS);
    trust = all == null ? null : new DatedTrust(all, nowMillis, this::endWith);
    if (all != null) {
      X509Certificate[] trusted = all.getAcceptedIssuers();
      endWith(trusted);
      for (X509Certificate certificate : trusted) {
        endAfter(certificate.getNotBefore().toInstant().toEpochMilli() - 1);
      }
    }
  }

  /** A clock that is set back ends it too. */
  boolean includes(long nowMillis) {
    return firstMillis <= nowMillis && nowMillis <= lastMillis.get();
  }

  private void endWith(X509Certificate[] certificates) {
    for (X509Certificate certificate : certificates) {
      endAfter(certificate.getNotAfter().toInstant().toEpochMilli());
    }
  }

  /**
   * An earlier date changes nothing: a chain may carry an expired certificate that it can spare.
   */
  private void endAfter(long millis) {
    if (millis >= firstMillis) {
      lastMillis.accumulateAndGet(millis, Math::min);
    }
  }
}

package io.pollux.linux.openssl;

import java.io.Serial;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.LongStream;
import javax.net.ssl.SSLException;

/** What OpenSSL's error queue has said. */
public final class SslError extends SSLException {
  @Serial private static final long serialVersionUID = 1;

  // <openssl/err.h>, <openssl/ssl.h>
  private static final int ERR_LIB_SSL = 20;
  private static final int SSL_AD_REASON_OFFSET = 1000;

  /** The alert that the peer has sent, or a negative number. */
  public final int alert;

  private SslError(String message, int alert) {
    super(message);
    this.alert = alert;
  }

  /** Empties the queue. That is the system thread's, so nothing may block since the failed call. */
  static SslError take() {
    long[] codes =
        LongStream.generate(Libssl.ERR_get_error::call).takeWhile(code -> code != 0).toArray();
    int alert = -1;
    Set<String> reasons = new LinkedHashSet<>();
    for (long code : codes) {
      if (code >>> 23 == ERR_LIB_SSL) {
        alert = Math.max(alert, (int) (code & 0x3ffff) - SSL_AD_REASON_OFFSET);
      }
      reasons.add(Libssl.string(Libssl.ERR_reason_error_string.call(code)));
    }
    reasons.remove("");
    return new SslError(
        reasons.isEmpty() ? "OpenSSL gave no reason" : String.join(": ", reasons), alert);
  }

  /** For the result of a function that gives zero or less for a failure. */
  static void check(long result) throws SslError {
    if ((int) result <= 0) {
      throw take();
    }
  }

  static long checkPointer(long pointer) throws SslError {
    if (pointer == 0) {
      throw take();
    }
    return pointer;
  }
}

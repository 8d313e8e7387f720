package io.pollux.http.internal.h2;

import io.pollux.core.Connection;
import io.pollux.core.internal.control.Alpn;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;

/** Offers HTTP/2 before HTTP/1.1. */
public enum Http2Alpn implements Alpn {
  OFFER;

  private static final String H2 = "h2";
  private static final String HTTP_1_1 = "http/1.1";

  /** Browsers refuse HTTP/2 without forward secrecy and AEAD: RFC 9113, section 9.2.2. */
  private static final Pattern SUITABLE =
      Pattern.compile("TLS_((EC)?DHE_\\w+_WITH_)?(AES_\\d+_[GC]CM|CHACHA20).*");

  public static boolean isChosen(Connection connection) {
    return connection.applicationProtocol().equals(H2);
  }

  @Override
  public List<String> protocols() {
    return List.of(H2, HTTP_1_1);
  }

  @Override
  public String choose(Collection<String> asked, String cipherSuite) {
    if (asked.contains(H2) && SUITABLE.matcher(cipherSuite).matches()) {
      return H2;
    }
    return asked.contains(HTTP_1_1) ? HTTP_1_1 : "";
  }
}

package io.pollux.core.internal.control;

import java.util.Collection;
import java.util.List;

/**
 * The protocols that a handshake offers, unless the user's TLS settings have a list of their own.
 */
public interface Alpn {
  /** Returns their names, the preferred one first. */
  List<String> protocols();

  /**
   * Returns a server's choice under this cipher suite. With the empty string it goes on without
   * ALPN.
   */
  String choose(Collection<String> asked, String cipherSuite);
}

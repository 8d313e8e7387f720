package io.pollux.core.internal.control;

import java.util.List;

/**
 * The protocols that a handshake offers, unless the user's TLS settings have a list of their own.
 */
public interface Alpn {
  /** Returns their names, the preferred one first. */
  List<String> protocols();

  /** Returns whether a server may choose this protocol under this cipher suite. */
  boolean suits(String protocol, String cipherSuite);
}

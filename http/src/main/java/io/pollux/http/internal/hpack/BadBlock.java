package io.pollux.http.internal.hpack;

import java.io.Serial;
import java.net.ProtocolException;

/** A field block that cannot be decoded, after which no other of its connection can. */
public final class BadBlock extends ProtocolException {
  @Serial private static final long serialVersionUID = 1;

  BadBlock(String message) {
    super(message);
  }
}

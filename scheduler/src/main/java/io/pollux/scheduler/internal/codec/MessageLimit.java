package io.pollux.scheduler.internal.codec;

import java.net.ProtocolException;

/** The check of a message's size, which the built-in codecs share. */
final class MessageLimit {
  private MessageLimit() {}

  static void requireWithin(long size, int maxBytes) throws ProtocolException {
    if (size > maxBytes) {
      throw new ProtocolException(
          "a message of " + size + " bytes or more is over the limit of " + maxBytes);
    }
  }
}

package io.pollux.stress;

import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.Listener;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** Two connected ends on one loop. The far end keeps what it hears. */
final class Wire {
  private static final ThreadLocal<Listener> LISTENERS = ThreadLocal.withInitial(Wire::listen);
  private static final ThreadLocal<StringBuilder> HEARD =
      ThreadLocal.withInitial(StringBuilder::new);

  private Wire() {}

  /** Connects on the calling actor's loop. */
  static Connection open(ConnectionHandler handler) {
    var connected = Race.loop().connect(LISTENERS.get().address(), _ -> handler);
    while (!connected.isDone()) {
      Race.loop().runOnce();
    }
    return connected.join();
  }

  /** Runs the loop until the far ends have heard {@code length} characters, and takes them. */
  static String hear(int length) {
    StringBuilder heard = HEARD.get();
    while (heard.length() < length) {
      Race.loop().runOnce();
    }
    String text = heard.toString();
    heard.setLength(0);
    return text;
  }

  private static Listener listen() {
    try {
      return Race.loop()
          .listen(
              new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
              _ -> input -> HEARD.get().append(input.readString(input.available())));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

package io.pollux.core.internal.datagram;

import java.io.IOException;

/** What a datagram socket tells the layer above. Calls never nest, and must not throw. */
public interface DatagramEvents {
  /** The loop's window shows the content, and {@link DatagramReceiver} knows the rest. */
  void onDatagram();

  void onError(IOException error);

  void onShutdown();

  /** The last call. */
  void onClosed();
}

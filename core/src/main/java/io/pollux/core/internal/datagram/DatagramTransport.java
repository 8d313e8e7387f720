package io.pollux.core.internal.datagram;

import io.pollux.core.internal.buffer.Window;
import io.pollux.core.internal.poller.Loop;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * What the datagram sockets of one loop share. Its memory is mapped when the first one needs it.
 */
public final class DatagramTransport {
  final Loop loop;
  private final Window window;
  private @Nullable Parts parts;

  record Parts(AddressCache addresses, DatagramSender sender, DatagramReceiver receiver) {}

  public DatagramTransport(Loop loop, Window window) {
    this.loop = loop;
    this.window = window;
  }

  Parts parts() throws IOException {
    if (parts == null) {
      AddressCache addresses = new AddressCache();
      DatagramSender sender = new DatagramSender(loop);
      parts = new Parts(addresses, sender, new DatagramReceiver(loop, window, addresses, sender));
    }
    return parts;
  }
}

package io.pollux.core.internal.tls;

import io.pollux.linux.openssl.MemoryBios;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * The native buffers that OpenSSL's connections on one loop use in turn. A loop that has none makes
 * none.
 */
public final class SharedBios {
  private @Nullable MemoryBios bios;

  MemoryBios get() throws SSLException {
    if (bios == null) {
      bios = new MemoryBios();
    }
    return bios;
  }

  public void close() {
    if (bios != null) {
      bios.close();
    }
  }
}

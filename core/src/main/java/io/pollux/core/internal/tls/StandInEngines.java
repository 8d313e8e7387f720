package io.pollux.core.internal.tls;

import io.pollux.core.internal.control.Alpn;
import io.pollux.core.internal.tls.keys.HostName;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Gives OpenSSL's engine to the clients that the JDK's would refuse for the name that they ask for.
 * The hello cannot be mended, since both sides sign it, and the JDK's only switch would take SNI
 * from every server in the process. OpenSSL is not loaded until such a client comes.
 */
public final class StandInEngines implements TlsHandshake.Factory {
  private final TlsHandshake.Factory usual;
  private final Supplier<OpenSslContext> contexts;
  private TlsHandshake.@Nullable Factory standIn;

  public StandInEngines(TlsHandshake.Factory usual, Supplier<OpenSslContext> contexts) {
    this.usual = usual;
    this.contexts = contexts;
  }

  @Override
  public TlsHandshake create(String name, @Nullable Alpn alpn, SharedBios shared)
      throws SSLException {
    return (HostName.isRefusedByJdk(name) ? standIn() : usual).create(name, alpn, shared);
  }

  private synchronized TlsHandshake.Factory standIn() {
    if (standIn == null) {
      try {
        standIn = contexts.get()::server;
      } catch (RuntimeException _) {
        standIn = usual; // OpenSSL is missing or cannot honour a setting, and the refusal names the
        // switch
      }
    }
    return standIn;
  }
}

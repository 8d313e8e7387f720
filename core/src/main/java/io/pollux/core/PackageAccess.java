package io.pollux.core;

import io.pollux.core.internal.control.Alpn;
import io.pollux.core.internal.control.ConnectionControl;
import io.pollux.core.internal.control.CoreAccess;
import io.pollux.core.internal.socket.SocketControl;
import io.pollux.core.internal.tls.PeerAlert;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The {@link CoreAccess} to this package. */
final class PackageAccess extends CoreAccess {
  @Override
  protected ConnectionControl control(Connection connection) {
    return new SocketControl(connection.socket);
  }

  @Override
  public CompletableFuture<Void> startTls(
      Connection connection, ClientTls tls, @Nullable Alpn alpn, boolean canRedial) {
    return connection.startTls(tls, alpn, canRedial);
  }

  @Override
  public boolean isNameRefusal(Throwable failure) {
    return PeerAlert.isNameRefusal(failure);
  }

  @Override
  public @Nullable Tls tlsOf(ConnectionOptions options) {
    return options.tls;
  }

  @Override
  public ConnectionOptions withoutTls(ConnectionOptions options) {
    return options.withoutTls();
  }
}
